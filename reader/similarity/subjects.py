"""Names an article's subject from its vector, by likeness to the examples in subjects.txt."""

import zlib
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reader.similarity.model import Model

DECOY = "-"
METHOD = 1  # raise it with any change below that should name stored articles again
SURE = 0.3
CONTEXT = 0.4


class Subject(NamedTuple):
    name: str  # empty for a decoy
    section: str
    examples: list[str]


def _parse(text: str) -> list[Subject]:
    listed: list[Subject] = []
    section = ""
    for line in text.splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif line.startswith(" "):
            listed[-1].examples.append(line.strip())
        elif line and not line.startswith("#"):
            listed.append(Subject("" if line == DECOY else line, section, []))
    return listed


_TEXT = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")
LISTED = _parse(_TEXT)
SECTIONS: dict[str, str] = {subject.name: subject.section for subject in LISTED if subject.name}
VERSION = zlib.crc32(f"{METHOD}\n{_TEXT}".encode())


class Subjects:
    def __init__(self, model: Model) -> None:
        examples = [_unit(np.array([model.embed(text, "") for text in each.examples])) for each in LISTED]
        self._centres = _unit(np.array([vectors.mean(axis=0) for vectors in examples]))
        self.multilingual = False

    def name(self, vectors: np.ndarray, context: np.ndarray | None = None) -> list[str]:
        """Each vector's subject, or "" when unsure. `context` is vectors of articles of the same feed."""
        scores = _unit(vectors) @ self._centres.T
        return [LISTED[row.argmax()].name if row.max() > SURE else "" for row in scores]

    def reads(self, language: str, title: str, summary: str) -> bool:
        """Whether the model understands an article. `language` is its feed's."""
        from reader.text.language import language_of  # its word lists are large

        return self.multilingual or language_of(language, f"{title}\n{summary}") == "en"


@lru_cache(1)
def fitted(model: Model) -> Subjects:
    return Subjects(model)


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
