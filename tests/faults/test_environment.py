import subprocess
import sys
from pathlib import Path

import pytest

from rig.installation import Installation


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://ada:swordfish@127.0.0.1/news"),
        ("DATABASE_URL", "postgres://ada:swordfish#1@127.0.0.1/news"),
        ("REDIS_URL", "127.0.0.1:6379"),
        ("REDIS_URL", "redis://:swordfish@127.0.0.1:port/0"),
        ("WHYSHELF_BASE_URL", "news.example.org"),
        ("WHYSHELF_BASE_URL", "https://example.org/news"),
        ("WHYSHELF_FETCH_NETWORKS", "private"),
        ("WHYSHELF_RETENTION_DAYS", "90d"),
        ("WHYSHELF_RETENTION_DAYS", "-1"),
        ("WHYSHELF_EXPLAINER", "lime"),
        ("WHYSHELF_DATA_DIR", "/dev/null/data"),
    ],
)
def test_a_malformed_variable_gets_one_line_without_its_password(tmp_path, name, value):
    done = Installation(tmp_path, **{name: value}).attempt("shelf")
    assert done.returncode == 1 and done.stderr.startswith(f"{name} must be ")
    assert done.stderr.count("\n") == 1 and "swordfish" not in done.stderr


def test_a_worker_without_redis_says_so(tmp_path):
    with Installation(tmp_path).celery("worker") as worker:
        assert worker.wait(60) == 1 and "needs REDIS_URL" in worker.log.read_text()


def test_a_file_in_the_working_folder_is_not_imported(whyshelf, tmp_path):
    (tmp_path / "readability.py").write_text("raise SystemExit('imported')")
    command = [Path(sys.executable).with_name("whyshelf"), "shell", "-c", "import reader.celery, readability"]
    subprocess.run(command, cwd=tmp_path, env=whyshelf.env, check=True)
