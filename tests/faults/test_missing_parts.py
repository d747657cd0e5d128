"""Systems that have no build of a dependency, or an old SQLite."""

import os

import pytest

from rig.installation import Installation, eventually
from tests.visitor import Visitor

WITHOUT_BUILDS = """
import sys
sys.modules["onnxruntime"] = sys.modules["psycopg_binary"] = None
sys.modules["psycopg.pq.pq_ctypes"] = None  # which loads the system's libpq
"""


def installation(folder, start_up, **env):
    """Its Python runs `start_up` first."""
    (folder / "sitecustomize.py").write_text(start_up)
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    return Installation(folder / "home", PYTHONPATH=path, **env)


def test_without_either_build_it_serves_on_sqlite_and_says_why_similarity_is_off(tmp_path, site):
    whyshelf = installation(tmp_path, WITHOUT_BUILDS, WHYSHELF_SIMILARITY_MODEL="", HF_ENDPOINT=site.base)
    with whyshelf.serving("--demo") as server:
        visitor = Visitor(server, name="")
        assert visitor.cards(server.welcome().removeprefix(server.base))
        assert "It needs onnxruntime" in visitor.page("/profile/")
        eventually(lambda: "Similarity is off" in server.log.read_text())
    assert not site.requests


def test_without_a_client_library_a_postgresql_address_gets_one_line(tmp_path):
    address = "postgres://ada:swordfish@%2Fdev%2Fnull/news"
    done = installation(tmp_path, WITHOUT_BUILDS, DATABASE_URL=address).attempt("migrate")
    assert done.returncode == 1 and "Install libpq" in done.stderr
    assert done.stderr.count("\n") == 1 and "swordfish" not in done.stderr


@pytest.mark.parametrize("version", [(3, 34, 1), (3, 22, 0)])
def test_an_old_sqlite_is_refused_before_anything_is_migrated(tmp_path, version):
    number = ".".join(map(str, version))
    old = f"import sqlite3; sqlite3.sqlite_version_info, sqlite3.sqlite_version = {version}, {number!r}"
    done = installation(tmp_path, old).attempt("migrate")
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert "needs SQLite 3.35" in done.stderr and number in done.stderr
    assert not list(tmp_path.rglob("*.sqlite3"))
