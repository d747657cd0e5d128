import platform
import re
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from rig.installation import Installation
from tests.visitor import Visitor

PROJECT = Path(__file__).parent.parent
PYPROJECT = tomllib.loads((PROJECT / "pyproject.toml").read_text())
DEPENDENCIES = PYPROJECT["tool"]["hatch"]["metadata"]["hooks"]["custom"]["dependencies"]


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
    assert whyshelf.run("--version").strip() == PYPROJECT["project"]["version"]
    with whyshelf.serving("--demo") as server:
        visitor = Visitor(server, name="")
        shelf = visitor.page(server.welcome().removeprefix(server.base))
        assets = re.findall(r'"(/static/[^"]+)"', shelf + visitor.page("/admin/"))
        assert len(assets) > 5 and all(visitor.page(path) for path in assets)
        assert visitor.less("freshness").ok
        visitor.await_reasons()  # which only the Celery task stores


def test_every_dependency_is_pinned():
    pins = re.findall(r"^(\S+)==(\S+)", (PROJECT / "requirements.txt").read_text(), re.MULTILINE)
    for requirement in map(Requirement, DEPENDENCIES):
        versions = [version for name, version in pins if name == canonicalize_name(requirement.name)]
        assert list(requirement.specifier.filter(versions)), "run `make pin`"


DEBIAN = "#1 SMP PREEMPT_DYNAMIC Debian 6.1.76-1 (2024-02-01)"


@pytest.mark.parametrize(
    ("system", "machine", "kernel", "python", "expected"),
    [
        ("linux", "x86_64", DEBIAN, "3.11", {"onnxruntime", "psycopg"}),
        ("linux", "aarch64", DEBIAN, "3.14", {"onnxruntime", "psycopg"}),
        ("darwin", "arm64", "Darwin Kernel Version 23.6.0: Mon Jul 29", "3.13", {"onnxruntime", "psycopg"}),
        ("darwin", "arm64", "Darwin Kernel Version 22.6.0: Wed Jul  5", "3.13", {"psycopg"}),
        ("darwin", "x86_64", "Darwin Kernel Version 23.6.0: Mon Jul 29", "3.13", {"psycopg"}),
        ("linux", "x86_64", "#1-Alpine SMP PREEMPT_DYNAMIC", "3.12", {"psycopg"}),
        ("linux", "x86_64", DEBIAN, "3.15", {"psycopg"}),
        ("linux", "armv7l", DEBIAN, "3.11", set()),
    ],
)
def test_optional_builds_are_asked_for_only_where_they_exist(system, machine, kernel, python, expected):
    there = {"sys_platform": system, "platform_machine": machine, "platform_version": kernel}
    there |= {"python_version": python, "python_full_version": f"{python}.0"}
    for lines in (DEPENDENCIES, (PROJECT / "requirements.txt").read_text().splitlines()):
        names = asked_for(lines, there)
        assert {
            name.removesuffix("-binary") for name in names & {"onnxruntime", "psycopg-binary"}
        } == expected
        assert {"tzdata", "psycopg"} <= names


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="this system has no glibc to hide")
@pytest.mark.parametrize("glibc", [True, False])
def test_a_checkout_asks_for_onnxruntime_only_where_its_builds_run(tmp_path, glibc):
    """A `_manylinux` module is how a system says that it cannot use them (PEP 600)."""
    (tmp_path / "_manylinux.py").write_text(f"def manylinux_compatible(*tag): return {glibc}")
    command = [sys.executable, "-m", "hatchling", "metadata", "dependencies"]
    asked = subprocess.check_output(command, cwd=PROJECT, env={"PYTHONPATH": str(tmp_path)}, text=True)
    assert "tzdata" in asked and ("onnxruntime" in asked) == glibc


def asked_for(lines, there):
    asked = [each for each in map(Requirement, lines) if not each.marker or each.marker.evaluate(there)]
    return {"-".join([each.name, *each.extras]) for each in asked}


def test_the_image_is_given_all_that_the_wheel_is_built_from():
    wheel = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]
    given = re.findall(r"^!(.+)", (PROJECT / "deploy/Dockerfile.dockerignore").read_text(), re.MULTILINE)
    for source in [
        *wheel["packages"],
        *wheel["force-include"],
        PYPROJECT["project"]["readme"],
        "hatch_build.py",
    ]:
        assert any(Path(source).is_relative_to(each) for each in given), source
