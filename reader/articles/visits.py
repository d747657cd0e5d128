"""A reader's visits to the shelf, and the cards that they passed in them.

A pass counts only once its visit is over. So a reload costs a card nothing, and a showing outdates no shelf.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import Exists, Max, OuterRef
from django.utils import timezone

from reader.articles.query import Holdings, of_kinds
from reader.models import Article, Shelf, User
from reader.models.articles import Epoch
from reader.models.prepared import Prepared
from reader.models.visits import Showing, Visit

BREAK = timedelta(hours=1)  # with no card coming on screen, which ends a visit
SHOWING = np.dtype([("article", "i8"), ("began", "i8")])

_latest = Prepared(lambda user, now: Visit.objects.filter(user=user, began__lte=now).order_by("-began")[:2])


class Visits(NamedTuple):
    previous: Visit | None  # the last that is over
    ends_at: datetime | None  # of one that is going on


def visits_at(user: User, now: datetime) -> Visits:
    latest = _latest(user.pk, now)
    going_on = latest.pop(0) if latest and now < latest[0].last + BREAK else None
    return Visits(latest[0] if latest else None, going_on.last + BREAK if going_on else None)


@transaction.atomic
def note_shown(user: User, ids: Sequence[int]) -> None:
    if not (shown := list(Article.objects.followed_by(user).filter(pk__in=ids).values_list("pk", flat=True))):
        return
    Shelf.objects.select_for_update(no_key=True).get(user=user)  # or two tabs would begin two visits
    now = timezone.now()
    if visit := user.visits.filter(began__lte=now, last__gt=now - BREAK).first():
        visit.last = now
    else:
        visit = Visit(user=user, began=now, last=now, newest=Article.objects.aggregate(id=Max("pk"))["id"])
    visit.save()
    showings = [Showing(user=user, visit=visit, article_id=pk) for pk in shown]
    Showing.objects.bulk_create(showings, ignore_conflicts=True)


def add_earlier(user: User, shown: Mapping[int, list[datetime]]) -> None:
    """From an export: for each article, when the visits began that showed it."""
    if not (times := {began for times in shown.values() for began in times}):
        return
    known = {visit.began: visit for visit in user.visits.all()}
    made = (Visit(user=user, began=began, last=began) for began in times - known.keys())
    known |= {visit.began: visit for visit in Visit.objects.bulk_create(made)}
    showings = (Showing(user=user, visit=known[at], article_id=pk) for pk, ats in shown.items() for at in ats)
    Showing.objects.bulk_create(showings, ignore_conflicts=True)


def showings_through(visit: Visit) -> np.ndarray:
    """Those of this visit and of its reader's earlier ones."""
    found = Showing.objects.filter(user=visit.user_id, visit__began__lte=visit.began)
    return np.array(list(found.values_list("article", Epoch("visit__began"))), SHOWING)


def count_passes(holdings: Holdings, showings: np.ndarray) -> np.ndarray:
    """For each row. An article that was opened and then marked unread starts again."""
    corpus, events = holdings.corpus, holdings.log.rows
    showings = showings[corpus.holds(showings["article"])]
    events = events[of_kinds(events, "read") & corpus.holds(events["article"])]
    opened, rows = np.zeros(len(corpus.ids), np.int64), corpus.rows(showings["article"])
    opened[corpus.rows(events["article"])] = events["at"]
    passes = np.bincount(rows[showings["began"] > opened[rows]], minlength=len(corpus.ids))
    # A story is passed as a whole, or another telling would take its card.
    told = np.flatnonzero((corpus.articles["story"] != 0) & ~holdings.marked("separated"))
    stories, story = np.unique(corpus.articles["story"][told], return_inverse=True)
    most = np.zeros(len(stories), passes.dtype)
    np.maximum.at(most, story, passes[told])
    passes[told] = most[story]
    return passes


def prune() -> None:
    """Showings go with their articles' text. A reader's last visit stays, to count what is new since."""
    Showing.objects.filter(article__purged=True).delete()
    later = Visit.objects.filter(user=OuterRef("user"), began__gt=OuterRef("began"))
    Visit.objects.filter(Exists(later), showings=None).delete()
