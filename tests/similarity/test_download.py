"""Downloading the model, with the real client, from a stand-in hub that serves the real files."""

import hashlib
import json
import shutil
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

from reader.errors import Refusal
from reader.similarity import model
from rig.installation import Installation

NAME, WEIGHTS = "someone/model", model.WEIGHTS[0]


class Hub:
    def __init__(self, site, source):
        self.files = {name: (source / name).read_bytes() for name in (model.TOKENIZER, WEIGHTS)}
        self.downloads, self.midway = [], None
        listing = [{"type": "file", "path": name, "size": 1, "oid": "0" * 40} for name in self.files]
        site.pages = self
        self.listing = json.dumps(listing).encode()

    def get(self, path, missing):
        """The site's page for a path."""
        if path.startswith(f"/api/models/{NAME}/tree/") and self.files:
            return 200, {}, self.listing
        name = path.removeprefix(f"/{NAME}/resolve/main/")
        return (lambda handler: self.send(handler, name)) if name in self.files else missing

    def send(self, handler, name):
        body = self.files[name]
        handler.send_response(200)
        handler.send_header("X-Repo-Commit", "1" * 40)
        handler.send_header("ETag", hashlib.sha256(body).hexdigest())
        handler.send_header("Content-Length", str(len(body)))
        handler.end_headers()
        if handler.command == "GET":
            self.downloads.append(name)
            with suppress(OSError):
                if name == WEIGHTS and self.midway:
                    handler.wfile.write(body[: len(body) // 4])
                    self.midway()
                else:
                    handler.wfile.write(body)


@pytest.fixture
def hub(sentence_model, site, settings, tmp_path, monkeypatch):
    [source] = (settings.DATA_DIR / "models").glob("*MiniLM*")
    settings.DATA_DIR = tmp_path / "data"
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", site.base)
    address = site.base + "/{repo_id}/resolve/{revision}/{filename}"  # made from ENDPOINT on import
    monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", address)
    yield Hub(site, source)
    model.load.cache_clear()


@pytest.fixture
def folder(hub, settings):
    return settings.DATA_DIR / "models/someone--model"


def load(name=NAME):
    """As a new process would."""
    model.load.cache_clear()
    return model.load(name)


def cut_short(path):
    path.write_bytes(path.read_bytes()[:1000])


def zero_a_block(path):
    """Such weights still load, and give wrong vectors."""
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 4)
        file.write(bytes(4096))


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        (WEIGHTS, cut_short),
        (WEIGHTS, zero_a_block),
        (model.TOKENIZER, cut_short),
        (model.TOKENIZER, lambda path: path.unlink()),
    ],
)
def test_a_damaged_model_is_downloaded_again_once(hub, folder, sentence_model, name, spoil):
    load()
    spoil(folder / name)
    assert load().digest == load().digest == sentence_model.digest
    assert hub.downloads.count(name) == 2


def test_a_model_without_checksums_is_downloaded_again_only_if_it_does_not_load(hub, folder, sentence_model):
    (folder / WEIGHTS).parent.mkdir(parents=True)
    for name, body in hub.files.items():
        (folder / name).write_bytes(body)
    assert load() and not hub.downloads
    cut_short(folder / WEIGHTS)
    assert load().digest == sentence_model.digest


def test_a_model_that_arrived_damaged_is_asked_for_again(hub, sentence_model):
    whole, hub.files[WEIGHTS] = hub.files[WEIGHTS], b"<html>Please sign in</html>"
    with pytest.raises(Refusal, match="not a usable"):
        load()
    hub.files[WEIGHTS] = whole
    assert load().digest == sentence_model.digest


def test_a_download_that_is_cut_off_fails_and_the_next_succeeds(hub, sentence_model):
    hub.midway = lambda: hub.files.clear()
    files = dict(hub.files)
    with pytest.raises(Refusal, match="could not be downloaded"):
        load()
    hub.files, hub.midway = files, None
    assert load().digest == sentence_model.digest


def test_a_download_that_is_killed_leaves_nothing_behind(hub, site, folder, tmp_path, sentence_model):
    reached, over = threading.Event(), threading.Event()
    hub.midway = lambda: reached.set() or over.wait(60)
    env = Installation(tmp_path, HF_ENDPOINT=site.base).env | {"DJANGO_SETTINGS_MODULE": "reader.settings"}
    script = f"from reader.similarity import model; model.load({NAME!r})"
    with subprocess.Popen([sys.executable, "-c", script], env=env) as process:
        try:
            assert reached.wait(60)
        finally:
            process.kill()
    hub.midway = None
    over.set()
    assert load().digest == sentence_model.digest
    assert not list(folder.rglob("*.incomplete"))


@pytest.mark.parametrize("inside", [True, False])
def test_a_folder_that_the_user_named_is_left_as_it_is(hub, folder, tmp_path, inside):
    load()
    mine = folder if inside else shutil.copytree(folder, tmp_path / "mine")
    cut_short(mine / WEIGHTS)
    with pytest.raises(Refusal, match="not a usable"):
        load(str(mine))
    assert (mine / WEIGHTS).stat().st_size == 1000
