import pytest

from reader.text.lemmas import dictionary

opened = dictionary.__wrapped__  # as by a new process


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / name)
    return tmp_path / "whyshelf"


def test_a_dictionary_is_kept_and_read_back_whole(folder):
    first = opened("en")
    [file] = folder.glob("*/*")
    written = file.stat().st_ino
    assert list(opened("en")) == list(first) and opened("en")["mice"] == "mouse"
    assert file.stat().st_ino == written


@pytest.mark.parametrize("length", [0, 1000])
def test_a_file_that_was_cut_short_is_made_again(folder, length):
    opened("en")
    [file] = folder.glob("*/*")
    file.write_bytes(file.read_bytes()[:length])
    assert opened("en")["mice"] == "mouse" and file.stat().st_size > length


def test_a_folder_that_cannot_be_written_only_costs_time(folder):
    folder.touch()
    assert opened("en")["mice"] == "mouse"
