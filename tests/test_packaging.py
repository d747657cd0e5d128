import re
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from rig.installation import Installation
from tests.visitor import Visitor

PROJECT = Path(__file__).parent.parent


def install_wheel(folder):
    """A new environment that borrows this one's libraries, but cannot see the checkout."""
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-twheel", "-d", folder], cwd=PROJECT, check=True
    )
    venv.create(folder)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    subprocess.run([*pip, "install", "--no-deps", "--no-index", *folder.glob("*.whl")], check=True)
    (next(folder.glob("lib/*/site-packages")) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return Installation(folder / "home", [str(folder / "bin/whyshelf")], PYTHONPATH="")


def test_the_wheel_serves_the_demo_and_runs_a_real_task(tmp_path):
    whyshelf = install_wheel(tmp_path)
    assert str(tmp_path) in whyshelf.run("shell", "-c", "import reader; print(reader.__file__)")
    with whyshelf.serving("--demo") as server:
        visitor = Visitor(server, name="")
        shelf = visitor.page(server.welcome().removeprefix(server.base))
        assets = re.findall(r'"(/static/[^"]+)"', shelf + visitor.page("/admin/"))
        assert len(assets) > 5 and all(visitor.page(path) for path in assets)
        assert visitor.less("freshness").ok
        visitor.await_reasons()  # which only the Celery task stores


def test_every_dependency_is_pinned():
    wanted = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"]
    pins = dict(re.findall(r"^(\S+)==(\S+)", (PROJECT / "requirements.txt").read_text(), re.MULTILINE))
    for requirement in map(Requirement, wanted):
        assert pins.get(canonicalize_name(requirement.name), "0") in requirement.specifier, "run `make pin`"
