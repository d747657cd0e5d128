"""Features as integers: a table with a row an article and fixed columns for each namespace."""

from collections.abc import Sequence
from itertools import chain, count
from typing import Self

import numpy as np

SLOTS = {"outlet": 1, "source": 1, "subject": 1, "author": 3, "topic": 3, "kw": 24}
NAMESPACES = list(SLOTS)
OUTLET, SOURCE, SUBJECT, AUTHOR, TOPIC, KEYWORD = range(len(SLOTS))  # the first three are also their columns
_SIZES = np.array(list(SLOTS.values()))
_STARTS = np.cumsum(_SIZES) - _SIZES
BLOCK = 1024
WIDTH = int(_SIZES.sum())
KEYWORDS = slice(int(_STARTS[KEYWORD]), WIDTH)


class Vocabulary(dict[str, int]):
    """Numbers features such as "kw:Berlin" as they are met; a feature's key is its lower case.

    Number 0 fills the table's empty cells. Look a key up with `get`, since indexing adds it.
    """

    def __init__(self) -> None:
        self.names = [""]
        self._namespaces = bytearray([KEYWORD])

    def __missing__(self, name: str) -> int:
        key = name.lower()
        if key not in self:
            self._namespaces.append(NAMESPACES.index(name.partition(":")[0]))
            self.names.append(name)
            self[name if name == key else key] = len(self.names) - 1  # one string, where one will do
        return self.setdefault(name, self[key])

    @classmethod
    def of(cls, names: list[str], namespaces: np.ndarray) -> Self:
        """One that has these `names` and `namespaces`, in a fraction of the time that meeting them takes."""
        vocabulary = cls()
        vocabulary.names, vocabulary._namespaces = names, bytearray(namespaces)
        keys = (name if name.islower() else name.lower() for name in names[1:])
        vocabulary.update(zip(keys, count(1)))
        return vocabulary

    def namespaces(self) -> np.ndarray:
        """Each feature's place in NAMESPACES."""
        return np.frombuffer(bytes(self._namespaces), np.uint8)

    def pack(self, articles: Sequence[Sequence[str]]) -> np.ndarray:
        """The table of these articles' features. Those beyond a namespace's slots are left out."""
        ids = np.fromiter(map(self.__getitem__, chain.from_iterable(articles)), np.int32)
        rows = np.repeat(np.arange(len(articles)), [len(features) for features in articles])
        groups = rows * len(SLOTS) + self.namespaces()[ids]
        order = np.argsort(groups, kind="stable")
        rows, namespaces = np.divmod(groups[order], len(SLOTS))
        slots = places_in_runs(groups[order])
        fits = slots < _SIZES[namespaces]
        table = np.zeros((len(articles), WIDTH), np.int32)
        table[rows[fits], (_STARTS[namespaces] + slots)[fits]] = ids[order][fits]
        return table


def looked_up(values: np.ndarray, table: np.ndarray) -> np.ndarray:
    """`values[table]`, a block at a time: numpy would first copy all of a large table into 64-bit indices."""
    found = np.empty(table.shape, values.dtype)
    for start in range(0, len(table), BLOCK):
        values.take(table[start : start + BLOCK], out=found[start : start + BLOCK], mode="clip")
    return found


def rows_having(table: np.ndarray, features: Sequence[int], size: int) -> list[np.ndarray]:
    """For each of some features, which are numbered below `size`, its rows in order. It is one pass."""
    wanted = np.zeros(size, bool)
    wanted[features] = True
    cells = np.flatnonzero(table == features[0] if len(features) == 1 else looked_up(wanted, table))
    pairs = np.sort(table.take(cells).astype(np.int64) << 32 | cells // table.shape[1])
    pairs = pairs[places_in_runs(pairs) == 0]
    found, rows = pairs >> 32, pairs & 0xFFFFFFFF
    ends = zip(found.searchsorted(features), found.searchsorted(features, "right"), strict=True)
    return [rows[start:end] for start, end in ends]


def places_in_runs(values: np.ndarray) -> np.ndarray:
    """For sorted values, how many equal ones come before each."""
    index = np.arange(len(values))
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return index - np.maximum.accumulate(index * starts)
