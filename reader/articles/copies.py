"""A reader's own copy of an article: what they had before it was cut or purged, and what they fetched."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from django.db.models import Max, QuerySet

from reader.kinds import KEEPING_TEXT
from reader.models import Article, Copy, Event, User
from reader.models.prepared import Prepared
from reader.parse.feed import LEFT_OUT
from reader.parse.files import unsigned
from reader.parse.hidden import without_hidden
from reader.parse.html import all_text_of, text_of
from reader.text.plain import minutes

NOTICE = 300  # characters: a paywall's or cookie wall's notice may be this much longer than a short article

_ADDRESS = re.compile(r' (?:src|href)="([^"]*)')
_BEFORE_PLACE = re.compile(r"^[^#]*(?=#.)")  # a footnote's link is the same with or without its page
_WORD = re.compile(r"\w+|[^\w\s.,;:…]")


class Version(NamedTuple):
    """An article as its feed or its page gave it at one time."""

    title: str
    summary: str = ""
    image: str = ""
    content: str = ""
    enclosures: list[dict[str, str]] = []

    @property
    def text(self) -> str:
        return "" if self.content.startswith(LEFT_OUT.partition("{")[0]) else text_of(self.content)

    def addresses(self) -> Counter[str]:
        """Of its pictures, links and files, without the signatures that change with each fetch."""
        found = [*_ADDRESS.findall(self.content), *(each["url"] for each in self.enclosures)]
        found += [self.image] if self.image and self.image.partition("?")[0] not in self.content else []
        return Counter(unsigned(_BEFORE_PLACE.sub("", address)) for address in found)

    def is_within(self, other: "Version") -> bool:
        """Whether a reader who is given `other` instead loses no words, pictures, links or files."""
        others = other.text and all_text_of(other.content)
        own, others = (self.text, others) if self.text else (self.title, f"{other.title} {others}")
        rest = (word[0] for word in _WORD.finditer(others))  # `in` uses them up, so order counts
        return self.addresses() <= other.addresses() and all(word[0] in rest for word in _WORD.finditer(own))


def listed_versions(articles: Collection[int]) -> dict[int, Version]:
    """What the feeds last gave, for those of the articles that are not purged."""
    rows = _listed.rows(articles)
    return {pk: Version._make([*shown, json.loads(files or "[]")]) for pk, *shown, files in rows}


@Prepared
def _listed(articles: Collection[int]) -> QuerySet[Article, Any]:
    listed = Article.objects.filter(pk__in=articles, purged=False)
    return listed.values_list("pk", "title", "summary", "image", "body__content", "body__enclosures")


_copies = Prepared(lambda user, articles: Copy.objects.filter(user=user, article__in=articles).defer("text"))


def versions_for(user: User, articles: Collection[int]) -> dict[int, dict[str, Version]]:
    """What is `readable` and not hidden of each article. The caller knows that the reader may see them."""
    copies = {copy.article_id: copy for copy in _copies(user.pk, articles)}
    listed = listed_versions(articles)
    return {
        pk: {
            name: version._replace(content=without_hidden(version.content))
            for name, version in readable(copies.get(pk), listed.get(pk)).items()
        }
        for pk in articles
    }


def from_the_feed(copy: Copy | None, listed: Version | None) -> list[Version]:
    """The versions that a reader has, oldest first."""
    return _distinct([*_held(copy), *filter(None, [listed])])


def readable(copy: Copy | None, listed: Version | None) -> dict[str, Version]:
    """The same with any fetched texts, each by a name. The first is the one to show."""
    if not copy:
        return {"feed": listed} if listed else {}
    found = _numbered("kept", from_the_feed(copy, listed))
    if listed:
        found["feed"] = found.popitem()[1]
    found = _fullest_first(found)
    first = next(iter(found.values()), Version(copy.title))
    fetched = _fullest_first(_numbered("fetched", [first._replace(content=each) for each in copy.fetched]))
    if fetched and len(next(iter(fetched.values())).text) > len(first.text):
        return fetched | found
    return found | fetched


def copy_before_change(successors: dict[int, Version | None]) -> None:
    """Before these articles are edited or (None) purged, give their text to each reader who has kept them."""
    events = Event.ever.filter(article__in=successors, kind__in=KEEPING_TEXT)
    marks = list(events.values_list("user", "article").annotate(Max("version")).order_by("user", "article"))
    copies = {(copy.user_id, copy.article_id): copy for copy in Copy.objects.filter(article__in=successors)}
    listed = listed_versions({article for _, article, _ in marks})
    lost = {pk: old for pk, old in listed.items() if not ((new := successors[pk]) and old.is_within(new))}
    for user, article, mark in marks:
        if article in lost:
            copy = copies.setdefault((user, article), Copy(user_id=user, article_id=article))
            hold(copy, lost[article], for_good=mark > copy.last_event)
            copy.last_event = mark
    save([indexed(copy, successors[copy.article_id]) for copy in copies.values()])


def hold(copy: Copy, version: Version, *, for_good: bool = True) -> bool:
    """Add a version to the copy, and return whether it was added.

    Of those not `for_good` only the longest is kept, so a feed that edits at every fetch cannot fill it.
    """
    if for_good and copy.later:
        copy.versions, copy.later = [*copy.versions, copy.later], None
    if any(version.is_within(Version(**held)) for held in copy.versions):
        return False
    if for_good:
        copy.versions = [*copy.versions, version._asdict()]
    elif not copy.later or len(version.text) > len(Version(**copy.later).text):
        copy.later = version._asdict()
    else:
        return False
    return True


def add_fetched(copy: Copy, contents: Iterable[str]) -> bool:
    """Whether any of them has something new."""
    before = copy.fetched
    for page in (Version("", content=content) for content in contents if content):
        had = [Version("", content=content) for content in copy.fetched]
        if not any(page.is_within(each) for each in had):
            copy.fetched = [each.content for each in _distinct([*had, page])]
    return copy.fetched != before


def indexed(copy: Copy, listed: Version | None) -> Copy:
    """The copy, with what search and lists need. It has the feed's words too, as a query may span both."""
    versions = list(readable(copy, listed).values())
    texts = [text_of(version.content) for version in versions]
    copy.title, copy.summary, copy.image = versions[0][:3]
    other_titles = dict.fromkeys(version.title for version in versions if version.title != copy.title)
    copy.text, copy.minutes = " ".join([*texts, *other_titles]), minutes(texts[0])
    return copy


def save(copies: list[Copy]) -> None:
    for copy in copies:
        if copy.pk:
            copy.save()
    Copy.objects.bulk_create([copy for copy in copies if not copy.pk])


def _held(copy: Copy | None) -> list[Version]:
    return [Version(**each) for each in [*copy.versions, copy.later] if each] if copy else []


def _distinct(versions: list[Version]) -> list[Version]:
    """Without any that a newer one has all of."""
    return [old for at, old in enumerate(versions) if not any(map(old.is_within, versions[at + 1 :]))]


def _numbered(name: str, versions: list[Version]) -> dict[str, Version]:
    return {f"{name}{number or ''}": version for number, version in enumerate(versions)}


def _fullest_first(versions: dict[str, Version]) -> dict[str, Version]:
    """The oldest stays first, unless a newer one is clearly fuller."""
    best, most = "", 0
    for name, version in versions.items():
        if not best or len(version.text) > most + NOTICE:
            best, most = name, len(version.text)
    return {best: versions[best]} | versions if best else {}
