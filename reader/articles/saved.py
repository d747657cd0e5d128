"""The Saved list and its archive. An article in either is saved; one in the archive is also done."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

import numpy as np
from django.db.models import Exists, OuterRef
from django.db.models.expressions import Combinable

from reader.articles import events
from reader.articles.query import Holdings, page_of_events
from reader.models import User


def listed(holdings: Holdings, *, archive: bool = False) -> np.ndarray:
    """A mask of the corpus."""
    return holdings.marked("saved") & (holdings.marked("done") == archive)


def tagged(holdings: Holdings, tag: str) -> np.ndarray:
    """A mask of the saved articles, done or not, that have the tag as it is stored."""
    corpus = holdings.corpus
    return corpus.mask(corpus.rows(holdings.tags.get(tag, []))) & holdings.marked("saved")


def counts(holdings: Holdings) -> Counter[str]:
    """Under "saved" and "done", and each tag's under "saved:TAG" and "done:TAG"."""
    found = Counter[str]()
    for name in "saved", "done":
        mask = listed(holdings, archive=name == "done")
        found[name] = int(mask.sum())
        for tag, ids in holdings.tags.items():
            found[f"{name}:{tag}"] = int(mask[holdings.corpus.rows(ids)].sum())
    return +found


def page(
    user: User, after: tuple[datetime, int] | None = None, *, archive: bool = False, tag: str = ""
) -> tuple[dict[int, datetime], tuple[datetime, int] | None]:
    """As `page_of_events`: by when each was saved or, in the archive, finished."""
    only: list[Combinable] = [events.having(user, "saved") if archive else ~events.having(user, "done")]
    if tag:
        only.append(Exists(user.tags.filter(name=tag, article=OuterRef("article"))))
    return page_of_events(user, "done" if archive else "saved", after, *only)


def bring_back(user: User, ids: Sequence[int]) -> None:
    """To save an article again is to take it out of the archive."""
    events.take_back_all(user, ids, "done")
