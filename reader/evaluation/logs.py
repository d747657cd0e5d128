"""Reads a reading log: the articles, and cases in which a reader chose among some of them."""

import gzip
import math
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from explain.scoring.learning import History
from reader.errors import Refusal
from reader.kinds import WEIGHTS

TEXTS = ("title", "summary", "outlet", "source", "category", "author", "language")
LONGEST_LINE = 16 * 2**20

T = TypeVar("T")
Record = dict[str, Any]


@dataclass(frozen=True)
class LoggedArticle:
    """An article of the log. What is unknown is empty."""

    title: str
    summary: str = ""
    outlet: str = ""
    source: str = ""
    category: str = ""
    author: str = ""
    language: str = ""
    published: float = math.nan  # in seconds


@dataclass(frozen=True)
class Case:
    """All that a scorer may see. Articles are rows of the log's articles."""

    history: History
    candidates: np.ndarray
    hours: np.ndarray  # the candidates' ages; infinite if unknown


@dataclass(frozen=True)
class Log:
    articles: list[LoggedArticle]
    cases: list[Case]
    readers: list[str]  # for each case
    clicked: list[np.ndarray]  # for each case, whether each candidate was chosen


def read_log(folder: Path) -> Log:
    rows: dict[str, int] = {}

    def article(record: Record) -> LoggedArticle:
        if (key := str(record["id"])) in rows:
            raise ValueError(f"article {key} is listed twice")
        rows[key] = len(rows)
        texts = {field: str(record.get(field) or "") for field in TEXTS}
        return LoggedArticle(**texts, published=_seconds(record.get("published")))

    def rows_of(ids: list[Any]) -> np.ndarray:
        if unknown := [key for key in ids if str(key) not in rows]:
            raise ValueError(f"article {unknown[0]} is not in articles.jsonl.gz")
        return np.array([rows[str(key)] for key in ids], np.intp)

    def case(record: Record) -> tuple[Case, str, np.ndarray]:
        events = _listed(record, "history")
        candidates, clicked = rows_of(_listed(record, "candidates")), rows_of(_listed(record, "clicked"))
        if not np.isin(clicked, candidates).all():
            raise ValueError("a clicked article is not among the candidates")
        if unknown := [event["event"] for event in events if event["event"] not in WEIGHTS]:
            raise ValueError(f"the event “{unknown[0]}” is not one of {', '.join(WEIGHTS)}")
        weights = np.array([WEIGHTS[event["event"]] for event in events])
        history = History(rows_of([event["article"] for event in events]), weights, np.zeros(len(events)))
        hours = np.nan_to_num((_seconds(record.get("at")) - published[candidates]) / 3600, nan=np.inf)
        return Case(history, candidates, hours), str(record["user"]), np.isin(candidates, clicked)

    logged = list(_records(folder / "articles.jsonl.gz", article))
    published = np.array([article.published for article in logged])
    cases = list(_records(folder / "cases.jsonl.gz", case))
    if not logged or not cases:
        raise Refusal(f"The log in {folder} has no {'cases' if logged else 'articles'}.")
    return Log(logged, *map(list, zip(*cases, strict=True)))


def _records(path: Path, parse: Callable[[Record], T]) -> Iterator[T]:
    if not path.is_file():
        raise Refusal(f"There is no {path.name} in {path.parent}.")
    try:
        with gzip.open(path, "rt", encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), ""), 1):
                if line.strip():
                    yield _parsed(line, parse, f"Line {number} of {path}")
    except (gzip.BadGzipFile, zlib.error, EOFError, UnicodeDecodeError) as error:
        raise Refusal(f"{path} is not whole, gzipped UTF-8 text.") from error


def _parsed(line: str, parse: Callable[[Record], T], where: str) -> T:
    if len(line) == LONGEST_LINE:
        raise Refusal(f"{where} is longer than {LONGEST_LINE >> 20} million characters.")
    try:
        return parse(msgspec.json.decode(line))
    except msgspec.DecodeError as error:
        raise Refusal(f"{where} is not JSON.") from error
    except KeyError as error:
        raise Refusal(f"{where} has no “{error.args[0]}”.") from error
    except ValueError as error:
        raise Refusal(f"{where} cannot be used: {str(error)[:200]}.") from error
    except (TypeError, AttributeError) as error:
        raise Refusal(f"{where} does not have the shape that docs/ranking.md gives.") from error


def _listed(record: Record, field: str) -> list[Any]:
    if not isinstance(record[field], list):
        raise ValueError(f"“{field}” is not a list")
    return record[field]


def _seconds(moment: str | None) -> float:
    if not moment:
        return math.nan
    parsed = datetime.fromisoformat(moment)
    return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()
