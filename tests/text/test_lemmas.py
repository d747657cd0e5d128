import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from reader.text import lemmas
from reader.text.lemmas import dictionary

opened = dictionary.__wrapped__  # as by a new process


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / name)
    return tmp_path / "whyshelf"


def test_a_dictionary_is_kept_and_read_back_whole(folder):
    first = opened("en")
    [file] = folder.glob("*/*")
    written = file.stat().st_mtime_ns
    assert list(opened("en")) == list(first) and opened("en")["mice"] == "mouse"
    assert file.stat().st_mtime_ns == written


@pytest.mark.parametrize("length", [0, 1000])
def test_a_file_that_was_cut_short_is_made_again(folder, length):
    opened("en")
    [file] = folder.glob("*/*")
    file.write_bytes(file.read_bytes()[:length])
    assert opened("en")["mice"] == "mouse" and file.stat().st_size > length


def test_a_folder_that_cannot_be_written_only_costs_time(folder):
    folder.touch()
    assert opened("en")["mice"] == "mouse"


@pytest.mark.parametrize("planted", [b"\x80\x09", pickle.dumps(7), b"cos\nmkdir\n(Vplanted\ntR."])
def test_a_file_that_is_no_dictionary_runs_nothing_and_is_made_again(folder, monkeypatch, planted):
    opened("en")
    [file] = folder.glob("*/*")
    file.write_bytes(planted)
    monkeypatch.chdir(folder)
    assert opened("en")["mice"] == "mouse" and file.stat().st_size > len(planted)
    assert not (folder / "planted").exists()


def test_a_dictionary_that_several_want_at_once_is_unpacked_once(folder, monkeypatch):
    unpacked, unpack = [], lemmas._unpack
    monkeypatch.setattr(lemmas, "_unpack", lambda language: unpacked.append(language) or unpack(language))
    with ThreadPoolExecutor(3) as threads:
        assert [each["mice"] for each in threads.map(opened, ["en"] * 3)] == ["mouse"] * 3
    assert unpacked == ["en"]
