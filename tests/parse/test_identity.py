import re
from datetime import UTC, datetime, timedelta

import feedparser
import pytest

from reader.parse.feed import parse
from reader.parse.identity import Known, reconcile
from tests.site import rss

START = datetime(2024, 3, 20, 8, tzinfo=UTC)
HOME = "https://example.org/"
SHARED = "https://example.org/news"


def post(n, **changes):
    """Post `n`, without the elements that are changed to None."""
    elements = {
        "guid": f"guid-{n}",
        "link": f"https://example.org/{n}",
        "title": f"Title {n}",
        "pubDate": START - timedelta(days=10 - n),
        "description": f"Text {n}",
    } | changes
    return {name: value for name, value in elements.items() if value is not None}


class Store:
    def __init__(self):
        self.articles, self.now = [], START

    def known(self):
        fields = Known._fields[1:-1]
        return [Known(n, *(getattr(entry, name) for name in fields)) for n, entry in enumerate(self.articles)]

    def fetch(self, *posts):
        self.now += timedelta(hours=1)
        changes = reconcile(parse(rss(*posts), "", HOME).items, self.known(), self.now)
        for n, entry in changes.edited:
            self.articles[n] = entry
        self.articles += changes.new
        return changes


@pytest.fixture
def store():
    return Store()


LATER = START - timedelta(minutes=5)
STYLES = {
    "ordinary": {},
    "no guid": {"guid": None},
    "one guid": {"guid": "none"},
    "no link": {"link": None},
    "one link": {"link": SHARED},
    "no date": {"pubDate": None},
    "one date": {"pubDate": LATER},
    "no text": {"description": None},
    "one text": {"description": "Read more"},
    "one title": {"title": "Update"},
    "no guid, one link": {"guid": None, "link": SHARED},
    "no guid or date, one link": {"guid": None, "link": SHARED, "pubDate": None},
    "one guid, home link": {"guid": HOME, "link": HOME},
    "one link and title": {"link": SHARED, "title": "Update"},
    "one title and text": {"title": "Open thread", "description": "Talk here"},
}


@pytest.mark.parametrize("window", [1, 3])
@pytest.mark.parametrize("style", STYLES)
def test_each_post_is_stored_once_as_the_feed_moves_on(store, style, window):
    posts = [post(n, **STYLES[style]) for n in range(7)]
    for start in range(len(posts) - window + 1):
        assert not store.fetch(*posts[start : start + window]).edited
    assert len(store.articles) == 7
    assert store.fetch(*posts) == ([], [], set(range(7)))


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("guid", ["run-{fetch}-{n}", "place-{place}"])
def test_guids_that_rotate_add_nothing(store, style, guid):
    for fetch in range(4):
        numbers = enumerate(range(fetch + 2, fetch - 1, -1))
        guids = {n: guid.format(fetch=fetch, n=n, place=place) for place, n in numbers}
        changes = store.fetch(*(post(n, **STYLES[style] | {"guid": guids[n]}) for n in guids))
        assert [entry.guid for entry in changes.new] == list(guids.values())[: 1 if fetch else 3]


@pytest.mark.parametrize(
    ("style", "edit"),
    [
        *((style, {"description": "Corrected"}) for style in STYLES),
        *((style, {"title": "Corrected"}) for style in STYLES),
        ("ordinary", {"title": "Live", "description": "More", "pubDate": LATER}),
        ("ordinary", {"title": "Renamed", "link": HOME + "renamed", "description": "More"}),
        ("ordinary", {"title": "Renamed", "link": HOME + "renamed", "guid": HOME + "renamed"}),
        ("ordinary", {"guid": "guid-1-v2", "description": "More"}),
        ("ordinary", {"guid": "again", "pubDate": LATER}),
        ("no guid", {"description": "More", "pubDate": LATER}),
        ("no guid", {"link": HOME + "1?session=2"}),
    ],
)
def test_an_edit_updates_the_article(store, style, edit):
    posts = [post(n, **STYLES[style]) for n in range(3)]
    store.fetch(*posts)
    changes = store.fetch(posts[0], posts[1] | edit, posts[2])
    assert (changes.new, [n for n, _ in changes.edited], changes.listed) == ([], [1], {0, 1, 2})


@pytest.mark.parametrize(
    "move",
    [
        lambda n: {"guid": f"http://www.example.org/{n}/", "link": f"http://www.example.org/{n}/"},
        lambda n: {"guid": f"new-{n}", "link": f"https://new.example/{n}"},
        lambda n: {
            "guid": f"new-{n}",
            "link": f"https://new.example/{n}",
            "description": f"{n} and a footer",
        },
        lambda n: {"guid": f"new-{n}", "link": f"https://new.example/{n}", "pubDate": None},
        lambda n: {"guid": f"new-{n}", "link": f"https://new.example/{n}", "pubDate": LATER},
    ],
)
def test_a_site_that_moves_keeps_its_articles(store, move):
    store.fetch(*map(post, range(3)))
    changes = store.fetch(*(post(n, **move(n)) for n in range(4)))
    assert [entry.title for entry in changes.new] == ["Title 3"]
    assert [(n, entry.title) for n, entry in changes.edited] == [(n, f"Title {n}") for n in range(3)]


@pytest.mark.parametrize("again", [{}, {"guid": "other"}, {"pubDate": LATER}, {"description": "Corrected"}])
def test_an_item_listed_twice_is_stored_once(store, again):
    store.fetch(post(1), post(2), post(1, **again))
    assert len(store.articles) == 2
    assert store.fetch(post(1), post(2), post(1, **again)) == ([], [], {0, 1})


def test_items_that_differ_only_in_their_text_are_all_kept(store):
    assert len(store.fetch(*(post(1, guid=None, description=text) for text in "abc")).new) == 3
    assert len(store.fetch(*(post(1, guid=None, description=text) for text in "abcd")).new) == 1


def test_a_page_that_is_written_afresh_each_day_is_a_new_article_each_day(store):
    for day in range(3):
        store.fetch(
            *(post(day, guid=f"{day}-{town}", link=HOME + town, title=town) for town in ("Ayr", "Ely"))
        )
    assert len(store.articles) == 6


def test_imported_articles_are_recognised():
    known = [Known(9, "foreign-id", HOME + "1", "Title 1", START, 0, 0)]
    assert reconcile(parse(rss(post(1)), "", HOME).items, known, START).listed == {9}


@pytest.mark.parametrize("date", [None, "soon", START + timedelta(days=900)])
def test_a_missing_or_future_date_is_the_first_fetch(store, date):
    store.fetch(post(1, pubDate=date))
    store.fetch(post(1, pubDate=date, description="Corrected"))
    assert [entry.published for entry in store.articles] == [START + timedelta(hours=1)]


@pytest.mark.parametrize("style", ["ordinary", "no guid", "no guid, one link"])
def test_dating_an_article_again_does_not_freshen_it(store, style):
    for _ in range(3):
        store.fetch(*(post(n, **STYLES[style], pubDate=store.now) for n in range(2)))
    assert [entry.published for entry in store.articles] == [START, START]


def test_feedparser_is_given_only_new_items(store, monkeypatch):
    store.fetch(post(1), post(2))
    shown, read = [], feedparser.parse
    monkeypatch.setattr(
        feedparser, "parse", lambda file, **how: shown.append(file.getvalue()) or read(file, **how)
    )
    store.fetch(post(1), post(2), post(3))
    assert re.findall(rb"Title \d", b"".join(shown)) == [b"Title 3"]


@pytest.mark.parametrize(
    ("style", "edit"),
    [
        ({}, {"link": f"{HOME}renamed", "title": "Renamed", "pubDate": LATER}),
        ({"guid": None}, {"title": "Renamed", "pubDate": LATER}),
        ({}, {"guid": "new", "link": f"{HOME}renamed", "description": "Longer"}),
        ({"guid": f"{HOME}1#0"}, {"guid": f"{HOME}1#3", "description": "Longer", "pubDate": LATER}),
    ],
)
def test_a_thorough_edit_beside_an_unchanged_item_is_no_new_article(store, style, edit):
    store.fetch(post(1, **style), post(2))
    changes = store.fetch(post(1, **style | edit), post(2))
    assert (changes.new, [n for n, _ in changes.edited]) == ([], [0])


def test_an_item_linked_from_two_sections_is_stored_once(store):
    assert len(store.fetch(*(post(1, link=f"{HOME}1?section={name}") for name in "ab")).new) == 1


def test_bare_headlines_whose_links_change_with_each_fetch_add_nothing(store):
    bare = {"guid": None, "pubDate": None, "description": None}
    for fetch in range(3):
        store.fetch(*(post(n, link=f"{HOME}{n}?session={fetch}", **bare) for n in range(fetch, fetch + 4)))
    assert len(store.articles) == 6
