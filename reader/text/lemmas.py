"""simplemma's dictionaries, kept on disk once they have been opened.

simplemma unpacks and indexes a dictionary in every process, which takes up to two seconds a language.
Reading the result back takes a few hundredths. `python -m reader.text.lemmas` opens them all in advance.
"""

import pickle
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs


@lru_cache(maxsize=4)  # up to 20 MB each
def dictionary(language: str) -> Mapping[str, str]:
    """Word forms and their lemmas. Streamed, since a dict takes several times the memory."""
    import simplemma
    from simplemma.strategies.dictionaries import StreamDictionaryFactory

    path = platformdirs.user_cache_path("whyshelf") / f"simplemma-{simplemma.__version__}" / language
    with suppress(OSError, EOFError, pickle.UnpicklingError), path.open("rb") as file:
        return pickle.load(file)
    lemmas = StreamDictionaryFactory().get_dictionary(language)
    with suppress(OSError):  # a full or read-only disk only costs time
        _keep(lemmas, path)
    return lemmas


def _keep(lemmas: Mapping[str, str], path: Path) -> None:
    """Another process finds the whole file or none."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            pickle.dump(lemmas, file)
        draft.replace(path)


if __name__ == "__main__":
    from reader.text.nouns import CONJUGATIONS

    for code in "en", *CONJUGATIONS:
        dictionary(code)
