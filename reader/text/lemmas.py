"""simplemma's dictionaries, kept on disk once they have been opened.

simplemma unpacks and indexes a dictionary in every process, which takes up to a second a language. Reading
the result back takes a few hundredths. `python -m reader.text.lemmas` opens them all in advance.
"""

import fcntl
import pickle
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import platformdirs


@lru_cache(maxsize=8)  # about 10 MB each
def dictionary(language: str) -> Mapping[str, str]:
    """Word forms and their lemmas. Streamed, since a dict takes several times the memory."""
    import simplemma

    path = platformdirs.user_cache_path("whyshelf") / f"simplemma-{simplemma.__version__}" / language
    lemmas = _read(path)
    if not lemmas:
        with suppress(OSError):  # a full or read-only disk only costs time
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with path.open("ab") as file:
                fcntl.flock(file, fcntl.LOCK_EX)  # another process may be unpacking it
                if not (lemmas := _read(path)):
                    lemmas = _unpack(language)
                    file.truncate(0)
                    pickle.dump(lemmas, file)
    return lemmas or _unpack(language)


def _unpack(language: str) -> Mapping[str, str]:
    from simplemma.strategies.dictionaries import StreamDictionaryFactory

    return StreamDictionaryFactory().get_dictionary(language)


def _read(path: Path) -> Mapping[str, str] | None:
    """None if the file is missing, unfinished or anything but a dictionary."""
    with suppress(Exception), path.open("rb") as file:  # a damaged pickle can raise any error
        if isinstance(lemmas := _DictionaryReader(file).load(), Mapping):
            return lemmas
    return None


class _DictionaryReader(pickle.Unpickler):
    """Builds only plain data and simplemma's mappings, so that a planted file cannot run a program."""

    def find_class(self, module: str, name: str) -> type:
        if module.startswith("simplemma.") and name.isidentifier():
            found = super().find_class(module, name)
            if isinstance(found, type) and issubclass(found, Mapping):
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is not a dictionary")


if __name__ == "__main__":
    from reader.text.nouns import CONJUGATIONS

    for code in "en", *CONJUGATIONS:
        dictionary(code)
