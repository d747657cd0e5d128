"""The sentence model: finding it, downloading it, and turning an article into a vector."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from django.conf import settings

from reader.errors import Refusal

DEFAULT = "Xenova/all-MiniLM-L6-v2"  # docs/ranking.md says why
TOKENIZER = "tokenizer.json"
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")  # best first
CHECKSUMS = "SHA256SUMS"  # of the files as they were downloaded
TOKENS, CHARACTERS = 64, 1000
THREADS = 2  # one runs the model while the other waits for the interpreter's lock
HAS_RUNTIME = find_spec("onnxruntime") is not None  # pyproject.toml asks for it only where it has a build
NO_RUNTIME = (
    "Similarity is off, so articles get no subjects and no similar articles. "
    "It needs onnxruntime, which is not installed: some systems and versions of Python have no build of it."
)

# Both libraries report to their makers unless these are set before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")


class Model:
    """Token vectors from an ONNX encoder, averaged."""

    def __init__(self, tokenizer_file: Path, weights: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(tokenizer_file)
        tokenizer.padding, tokenizer.truncation = None, Truncation(TOKENS)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # more would spin between its small steps
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        self.digest = _sha256(weights)
        self.width = len(self.embed("A first try", ""))

    def embed(self, title: str, summary: str) -> np.ndarray:
        """Signed bytes. Articles go one at a time, since a quantised model's output varies with its batch."""
        ids = np.array([self._tokenizer.encode(f"{title}\n{summary}"[:CHARACTERS]).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        vector = output.reshape(-1, output.shape[-1]).mean(axis=0)
        # Texts without one word that the model knows would all seem alike, so they get zeros.
        understood = any(map(str.isalpha, self._tokenizer.decode(ids[0], skip_special_tokens=True)))
        return np.rint(vector * (127 * understood / np.abs(vector).max(initial=1e-9))).astype(np.int8)

    def embed_all(self, articles: Iterable[tuple[str, str]]) -> Iterator[np.ndarray]:
        """Of titles and summaries, in their order. Dropping the iterator cancels the rest."""
        with ThreadPoolExecutor(THREADS, "model") as pool:
            yield from pool.map(lambda article: self.embed(*article), articles)


def chosen() -> str | None:
    """The model that the settings name, or None if it is off."""
    return None if why_off() else settings.SIMILARITY_MODEL.strip() or DEFAULT


def why_off() -> str:
    """Empty if it is on."""
    if settings.SIMILARITY_MODEL.strip().lower() == "off":
        return "Similarity is off, because WHYSHELF_SIMILARITY_MODEL is set to off."
    return "" if HAS_RUNTIME else NO_RUNTIME


@lru_cache(1)
def load(name: str) -> Model:
    try:
        import onnxruntime  # noqa: F401
    except ImportError as error:  # or sound files would be taken for damaged ones, and downloaded again
        raise Refusal(f"onnxruntime cannot be loaded ({_cause(error)}).") from error
    folder = Path(name).expanduser()
    if folder.is_dir():  # the user's own, which is only ever read
        return _open(folder)
    if name.startswith((".", "~")) or folder.is_absolute():
        raise Refusal(f"There is no folder {name}.")
    folder = settings.DATA_DIR / "models" / name.replace("/", "--")
    with suppress(Refusal, OSError):
        if _unchanged(folder):
            return _open(folder)
    _download(name, folder)
    return _open(folder)


def _open(folder: Path) -> Model:
    if not (weights := _weights(folder)) or not (folder / TOKENIZER).is_file():
        raise Refusal(f"The folder {folder} needs a {TOKENIZER} and a model.onnx.")
    try:
        return Model(folder / TOKENIZER, weights)
    except Exception as error:  # onnxruntime's errors have no narrower base
        raise Refusal(f"The files in {folder} are not a usable sentence model ({_cause(error)}).") from error


def _weights(folder: Path) -> Path | None:
    return next((folder / file for file in WEIGHTS if (folder / file).is_file()), None)


def _unchanged(folder: Path) -> bool:
    """Damaged weights may still load. Without checksums, loading is the only test."""
    return not (folder / CHECKSUMS).exists() or (folder / CHECKSUMS).read_bytes() == _checksums(folder)


def _checksums(folder: Path) -> bytes:
    files = [file for file in (TOKENIZER, *WEIGHTS) if (folder / file).is_file()]
    return "".join(f"{_sha256(folder / file)}  {file}\n" for file in files).encode()


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _download(name: str, folder: Path) -> None:
    """The client replaces a file only once the new one is whole."""
    from huggingface_hub import HfApi

    hub = HfApi()
    try:
        files = hub.list_repo_files(name)
        if weights := next((file for file in WEIGHTS if file in files), None):
            for file in (TOKENIZER, weights):
                # Forced, or the client would trust the damaged file, or a copy in its own cache.
                hub.hf_hub_download(name, file, local_dir=folder, force_download=True)
            (folder / CHECKSUMS).write_bytes(_checksums(folder))
            shutil.rmtree(folder / ".cache", ignore_errors=True)  # where a killed download leaves its part
    except Exception as error:  # the client lets its HTTP library's errors through
        raise Refusal(f"{name} could not be downloaded ({_cause(error)}).") from error
    if not weights:
        raise Refusal(f"{name} has no ONNX weights.")


def _cause(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")[:200] or type(error).__name__
