"""The feeds and items that one app is offered, in any protocol. An item is an article or a top pick."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.db.models import F

from reader.articles import saved
from reader.articles.query import Holdings, Scope
from reader.fetch.address import without_credentials
from reader.models import User
from reader.models.articles import Epoch
from reader.models.clients import ClientPassword, Pick
from reader.models.feeds import feed_name
from reader.ranking.cache import holdings_of
from reader.sync import arrivals, picks
from reader.sync.picks import PICK

# Two feeds that only apps see. Their ids are the highest that a Fever app can hold.
PICKS_FEED = 2**31 - 1
KEPT_FEED = 2**31 - 2  # apps fail on an item whose feed is not listed, such as a star from an unfollowed one
TITLES = {PICKS_FEED: "Top picks", KEPT_FEED: "Saved from other feeds"}
KEPT = ("saved", "liked", "shared")  # an article with one of these is listed whatever its feed


class Source(NamedTuple):
    """A feed as an app lists it."""

    id: int
    title: str
    url: str
    site: str
    icon: str = ""
    folder: str = ""
    fetched: int = 0  # in seconds


def sources(client: ClientPassword, home: str) -> list[Source]:
    """`home` is Whyshelf's own address. Some apps tell feeds apart by address, so each has its own."""
    followed = client.user.subscriptions.order_by("pk")
    columns = ("feed", "title", "feed__title", "feed__url", "feed__site", "feed__icon", "folder")
    found = [
        Source(pk, feed_name(own, title, url), without_credentials(url), site, icon, folder, at or 0)
        for pk, own, title, url, site, icon, folder, at in followed.values_list(
            *columns, Epoch("feed__fetched_at")
        )
    ]
    if client.wants_picks:
        found.insert(0, Source(PICKS_FEED, TITLES[PICKS_FEED], home, home))
    holdings = holdings_of(client.user)
    if not np.isin(holdings.corpus.articles["feed"][holdings.marked(*KEPT)], list(holdings.feeds)).all():
        found.append(Source(KEPT_FEED, TITLES[KEPT_FEED], f"{home}saved/", f"{home}saved/"))
    return found


def muted_in_apps(user: User, holdings: Holdings) -> np.ndarray:
    """A mask of the corpus. A saved article is never muted."""
    if not user.mute_in_apps:
        return np.zeros(len(holdings.corpus.ids), bool)
    return holdings.muted & ~holdings.marked("saved")


def marked_in_apps(holdings: Holdings, kind: str) -> np.ndarray:
    """A mask of the corpus. An article in the archive has no star."""
    return saved.listed(holdings) if kind == "saved" else holdings.marked(kind)


class Catalogue:
    """Arrays with an entry for each item, in order of arrival. A selection is a mask of them.

    With `listing`, the app is about to be told what is new, so picks are renewed and arrivals are stored.
    """

    def __init__(self, client: ClientPassword, *, listing: bool = False) -> None:
        user = client.user
        if listing and client.wants_picks:
            picks.renew(user)
        self.holdings = holdings = holdings_of(user)
        corpus = holdings.corpus
        self.picks: list[Pick] = []  # the current ones first, best first
        if client.wants_picks:
            self.picks += user.picks.defer("reasons").order_by(F("dropped").desc(nulls_first=True), "rank")
        self._muted = muted_in_apps(user, holdings)
        offered = corpus.followed | holdings.marked(*KEPT)

        log, articles = arrivals.log_of(user), corpus.ids[offered & ~self._muted]
        picked = np.array([PICK + pick.article_id for pick in self.picks], np.int64)
        with log.lock:
            log.load(user, np.append(corpus.ids[offered], picked))
            pending, known = log.pending(user, articles, self.picks), log.last
            if listing:
                log.store(client, pending)
                if log.last != known:
                    pending = log.pending(user, articles, self.picks)
            rows = np.concatenate([log.rows, pending])

        items = rows["item"]
        here = np.isin(items % PICK, corpus.ids[offered])
        here[items > PICK] &= np.isin(items[items > PICK], picked)
        self.ids, self.arrived = items[here], rows["at"][here]
        self.numbers = rows["number"][here]  # 0 until its arrival is stored
        self.is_pick = self.ids > PICK
        self.rows = np.searchsorted(corpus.ids, self.ids % PICK)  # of their articles, in the corpus

    @cached_property
    def feeds(self) -> np.ndarray:
        feeds = self.holdings.corpus.articles["feed"][self.rows]
        followed = np.isin(feeds, list(self.holdings.feeds))
        return np.where(self.is_pick, PICKS_FEED, np.where(followed, feeds, KEPT_FEED))

    @cached_property
    def followed(self) -> np.ndarray:
        return self.holdings.corpus.followed[self.rows]

    @cached_property
    def muted(self) -> np.ndarray:
        """Those that arrived before their mute. They count as read, so that apps put them away."""
        return self._muted[self.rows]

    @cached_property
    def unread(self) -> np.ndarray:
        unread = self.holdings.unread[self.rows] & ~self.muted
        dropped = [PICK + pick.article_id for pick in self.picks if pick.dropped]
        unread[self.is_pick] &= ~np.isin(self.ids[self.is_pick], dropped)
        return unread

    def marked(self, kind: str) -> np.ndarray:
        return marked_in_apps(self.holdings, kind)[self.rows] & ~self.is_pick

    def tagged(self, tag: str) -> np.ndarray:
        return saved.tagged(self.holdings, tag)[self.rows] & ~self.is_pick

    def in_folder(self, folder: str) -> np.ndarray:
        return self.holdings.within(Scope(folder))[self.rows] & ~self.is_pick
