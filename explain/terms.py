"""A score as a sum of named terms, and the keys that name them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

# These differ from card to card, so adjusting one scales it. Any other adjustment is the term's value.
SCALED = ("freshness", "age", "variety", "rare", "different", "similar", "unlike", "related", "pin")


def kind_of(key: str) -> str:
    return key.partition(":")[0]


@dataclass(frozen=True)
class Column:
    """One kind of term, for every article. Where its key differs by article, `which` indexes `names`."""

    kind: str
    values: np.ndarray
    which: np.ndarray | None = None
    names: Sequence[str] = ()
    prefix: str = ""


class Terms(list[Column]):
    def scores(self) -> np.ndarray:
        total = np.zeros(len(self[0].values))
        for column in self:
            total += column.values
        return total

    def headings(self) -> list[str]:
        """A name for each column, such as "kw 2", that means the same on another shelf."""
        seen: Counter[str] = Counter()
        headings = []
        for column in self:
            seen[column.kind] += 1
            headings.append(f"{column.kind} {seen[column.kind]}")
        return headings

    def matrix(self, rows: np.ndarray) -> np.ndarray:
        return np.array([column.values[rows] for column in self]).T

    def names(self, rows: np.ndarray) -> list[tuple[str, ...]]:
        """The name of each cell of `matrix(rows)`. In lower case, a name is the term's key."""
        columns = (
            [column.kind] * len(rows)
            if column.which is None
            else [column.prefix + column.names[index] for index in column.which[rows].tolist()]
            for column in self
        )
        return list(zip(*columns, strict=True))
