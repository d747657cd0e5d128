"""Names an article's subject from its vector, by likeness to the examples in subjects.txt."""

import zlib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reader.similarity.model import Model

DECOY = "-"
METHOD = 3  # raise it with any change below that should name stored articles again

SHRINKAGE = 2.0  # keeps the whitening mild, as there are few examples for the width of a vector
NEAREST = 0.3  # the share of a score that comes from the nearest example; the rest is from their centre
FEW = 5  # a feed's mean score is added to the article's, and with this many articles it counts half
FOCUS = 1.25  # times the feed's best mean score is taken off, so that the feed alone names nothing
LEAD, SECTION_LEAD = 0.5, 0.75  # credit for the lead over the next subject, and over the next section
SURE = 1.7  # the confidence needed, in units of the score that a text gets by chance

# A model that puts these together is taken to read other languages than English.
ENGLISH = "The government wants to build more schools and hospitals next year"
TRANSLATIONS = (
    "Die Regierung will nächstes Jahr mehr Schulen und Krankenhäuser bauen",
    "El gobierno quiere construir más escuelas y hospitales el año que viene",
    "Правительство хочет построить больше школ и больниц в следующем году",
)
SAME_MEANING = 0.5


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
    """A classifier for one model's vectors. Making it embeds every example, which takes a second."""

    def __init__(self, model: Model) -> None:
        def embed(texts: Iterable[str]) -> np.ndarray:
            return _unit(np.array([*model.embed_all((text, "") for text in texts)]))

        examples = embed(example for subject in LISTED for example in subject.examples)
        sizes = [len(subject.examples) for subject in LISTED]
        self._starts = np.cumsum([0, *sizes[:-1]])
        groups = np.split(examples, self._starts[1:])
        self._mean = examples.mean(axis=0)
        self._whitening = _whitening(np.vstack([group - group.mean(axis=0) for group in groups]))
        self._examples = self._project(examples)
        centres = np.add.reduceat(self._examples, self._starts) / np.array(sizes, np.float32)[:, None]
        self._centres = _unit(centres)
        # The articles of a narrow subject lie closer to its centre than those of a wide one.
        narrowness = np.linalg.norm(centres, axis=1)
        sections = np.array([subject.section for subject in LISTED])
        self._other_section = sections[:, None] != sections
        # Models differ in how alike they find unrelated texts, so the threshold is measured.
        unrelated = np.repeat(self._other_section, sizes, axis=0)
        chance = np.where(unrelated, self._scores(examples), -1).max(axis=1).mean()
        self._needed = SURE * chance + narrowness - narrowness.mean()
        likeness = self._project(embed(TRANSLATIONS)) @ self._project(embed([ENGLISH]))[0]
        self.multilingual = bool(likeness.min() > SAME_MEANING)

    def name(self, vectors: np.ndarray, context: np.ndarray | None = None) -> list[str]:
        """Each vector's subject, or "" when unsure. `context` is vectors of articles of the same feed."""
        scores, focus = self._scores(vectors), 0.0
        if context is not None:
            context = context[context.any(axis=1)]
            feed = self._scores(context).sum(axis=0) / (len(context) + FEW)
            scores, focus = scores + feed, feed.max()
        best = scores.argmax(axis=1)
        second, first = np.sort(scores, axis=1)[:, -2:].T
        elsewhere = np.where(self._other_section[best], scores, -1).max(axis=1)
        confidence = first + LEAD * (first - second) + SECTION_LEAD * (first - elsewhere) - FOCUS * focus
        sure = (confidence > self._needed[best]) & vectors.any(axis=1)
        return [LISTED[index].name if named else "" for index, named in zip(best, sure, strict=True)]

    def _scores(self, vectors: np.ndarray) -> np.ndarray:
        """A row for each vector, and a column for each subject."""
        points = self._project(vectors)
        nearest = np.maximum.reduceat(points @ self._examples.T, self._starts, axis=1)
        return (1 - NEAREST) * points @ self._centres.T + NEAREST * nearest

    def _project(self, vectors: np.ndarray) -> np.ndarray:
        return _unit((_unit(vectors) - self._mean) @ self._whitening)

    def reads(self, language: str, title: str, summary: str) -> bool:
        """Whether the model understands an article. `language` is its feed's."""
        from reader.text.language import language_of  # its word lists are large

        return self.multilingual or language_of(language, f"{title}\n{summary}") == "en"


@lru_cache(1)
def fitted(model: Model) -> Subjects:
    return Subjects(model)


def _whitening(residuals: np.ndarray) -> np.ndarray:
    """A matrix that shrinks the directions in which the examples of one subject differ."""
    variances, directions = np.linalg.eigh(residuals.T @ residuals)
    return directions / np.sqrt(variances + SHRINKAGE * variances.mean() + 1e-9)


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
