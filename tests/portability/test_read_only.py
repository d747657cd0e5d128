"""Getting data out of a folder that cannot be written to."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from rig.installation import Installation
from rig.servers import program

DATABASE = "whyshelf.sqlite3"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("original")).with_owner().folder / "data"


@pytest.fixture
def whyshelf(tmp_path):
    installation = Installation(tmp_path / "read only?")
    if os.geteuid() == 0:  # root would ignore the modes
        installation.command[:0] = [program("setpriv"), "--bounding-set=-all", "--inh-caps=-all"]
    return installation


def change_time_zone(folder):
    """Until the connection is closed, the change is only in the -wal file."""
    writer = sqlite3.connect(folder / DATABASE, isolation_level=None)
    writer.execute("UPDATE reader_user SET time_zone = 'Asia/Tokyo'")
    return writer


def lock(folder):
    for file in folder.iterdir():
        file.chmod(0o400)
    folder.chmod(0o500)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def assert_everything_comes_out(whyshelf):
    assert "Asia/Tokyo" in whyshelf.run("export")
    assert "<opml" in whyshelf.run("export_opml")
    whyshelf.run("backup", "copy")
    assert sorted(file.name for file in whyshelf.folder.iterdir()) == ["copy", "data"]
    with closing(sqlite3.connect(whyshelf.folder / "copy")) as copy:
        assert copy.execute("SELECT time_zone FROM reader_user").fetchall() == [("Asia/Tokyo",)]


@pytest.mark.parametrize(
    "beside", [[], ["secret_key"], [f"{DATABASE}-wal"], [f"{DATABASE}-wal", f"{DATABASE}-shm"]], ids=str
)
def test_a_snapshot_gives_its_latest_change_and_is_left_as_it_was(original, whyshelf, tmp_path, beside):
    live, data = shutil.copytree(original, tmp_path / "live"), whyshelf.folder / "data"
    data.mkdir()
    with closing(change_time_zone(live)) as writer:
        if f"{DATABASE}-wal" not in beside:
            writer.close()
        for name in DATABASE, *beside:
            shutil.copy(live / name, data)
    lock(data)
    before = contents(data)
    assert_everything_comes_out(whyshelf)
    assert contents(data) == before


def test_so_does_a_folder_that_another_process_is_writing_to(original, whyshelf):
    data = shutil.copytree(original, whyshelf.folder / "data")
    with closing(change_time_zone(data)) as writer:
        lock(data)
        writer.execute("BEGIN")
        writer.execute("UPDATE reader_user SET time_zone = 'not committed'")
        assert_everything_comes_out(whyshelf)


def test_an_unreadable_wal_file_stops_the_export(original, whyshelf):
    data = shutil.copytree(original, whyshelf.folder / "data")
    with closing(change_time_zone(data)):
        lock(data)
        (data / f"{DATABASE}-wal").chmod(0)
        done = whyshelf.attempt("export")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1) and "-wal" in done.stderr
