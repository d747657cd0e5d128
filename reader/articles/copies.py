"""A reader's own copy of an article: what they had before it was cut or purged, and what they fetched."""

import re
from collections.abc import Collection
from typing import NamedTuple

from reader.kinds import KEEPING_TEXT
from reader.models import Article, Copy, Event, User
from reader.parse.html import text_of
from reader.text.plain import minutes

_ADDRESS = re.compile(r' (?:src|href)="([^"?]*)')  # without the query, which often holds a passing token


class Version(NamedTuple):
    """An article as its feed gave it at one time."""

    title: str
    summary: str = ""
    image: str = ""
    content: str = ""
    enclosures: list[dict[str, str]] = []

    def is_within(self, other: "Version") -> bool:
        """Whether a reader who is given `other` instead loses no words, pictures, links or files."""
        return (
            text_of(self.content) in text_of(other.content)
            and set(_ADDRESS.findall(self.content)) <= set(_ADDRESS.findall(other.content))
            and len(self.enclosures) <= len(other.enclosures)
        )


def listed_versions(articles: Collection[int]) -> dict[int, Version]:
    """What the feeds last gave, for those of the articles that are not purged."""
    rows = Article.objects.filter(pk__in=articles, purged=False).values_list(
        "pk", "title", "summary", "image", "body__content", "body__enclosures"
    )
    return {row[0]: Version(*row[1:]) for row in rows}


def kept_version(copy: Copy | None) -> Version | None:
    return Version(*(getattr(copy, name) for name in Version._fields)) if copy and copy.kept else None


def versions_for(user: User, articles: Collection[int]) -> dict[int, dict[str, Version]]:
    """What is `readable` of each article. The caller knows that the reader may see them."""
    copies = {copy.article_id: copy for copy in user.copies.filter(article__in=articles).defer("text")}
    listed = listed_versions(articles)
    return {pk: readable(copies.get(pk), listed.get(pk)) for pk in articles}


def from_the_feed(copy: Copy | None, listed: Version | None) -> dict[str, Version]:
    """The versions that a reader has, oldest first, without any that adds nothing to an earlier one."""
    later = Version(**copy.later) if copy and copy.later else None
    found: dict[str, Version] = {}
    for name, version in {"kept": kept_version(copy), "later": later, "feed": listed}.items():
        if version and not any(version.is_within(other) for other in found.values()):
            found[name] = version
    return found


def readable(copy: Copy | None, listed: Version | None) -> dict[str, Version]:
    """The same with any fetched text. The first is the one to show."""
    found = from_the_feed(copy, listed)
    if not (copy and copy.full_content):
        return found
    first = next(iter(found.values()), Version(copy.title))
    fetched = {"fetched": first._replace(content=copy.full_content)}
    # A paywall's notice is shorter than the feed's text.
    return (
        fetched | found if len(text_of(copy.full_content)) > len(text_of(first.content)) else found | fetched
    )


def keep(successors: dict[int, Version | None]) -> None:
    """Before these articles are edited or (None) purged, give their text to each reader who has kept them."""
    events = Event.ever.filter(article__in=successors, kind__in=KEEPING_TEXT)
    if not (keepers := set(events.values_list("user", "article"))):
        return
    listed = listed_versions({article for _, article in keepers})
    lost = {pk: old for pk, old in listed.items() if not ((new := successors[pk]) and old.is_within(new))}
    copies = {(copy.user_id, copy.article_id): copy for copy in Copy.objects.filter(article__in=lost)}
    changed = []
    for user, article in sorted(keepers):
        copy = copies.get((user, article)) or Copy(user_id=user, article_id=article)
        if article in lost and hold(copy, lost[article]):
            changed.append(indexed(copy, None))
    save(changed)


def hold(copy: Copy, version: Version) -> bool:
    """Whether the copy took the version. It holds two at most, as some feeds edit at every fetch."""
    if not (kept := kept_version(copy)):
        for name, value in version._asdict().items():
            setattr(copy, name, value)
        copy.kept = True
    elif version.is_within(kept) or (copy.later and len(version.content) <= len(copy.later["content"])):
        return False
    else:
        copy.later = version._asdict()
    return True


def indexed(copy: Copy, listed: Version | None) -> Copy:
    """The copy, with what search and lists need. It has the feed's words too, as a query may span both."""
    texts = [text_of(version.content) for version in readable(copy, listed).values()]
    copy.text, copy.minutes = " ".join(texts), minutes(texts[0])
    return copy


def save(copies: list[Copy]) -> None:
    for copy in copies:
        if copy.pk:
            copy.save()
    Copy.objects.bulk_create([copy for copy in copies if not copy.pk])
