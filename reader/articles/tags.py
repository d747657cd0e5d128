"""A reader's own tags on the articles that they keep. Names are compared without case."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from django.db.models import Count, QuerySet

from reader.articles.events import BATCH, having, record_all
from reader.articles.renaming import rename_tag_in_queries
from reader.errors import Refusal
from reader.models import Article, Tag, User
from reader.models.clients import AtomFeed
from reader.models.outdating import changing
from reader.text import plain

LONGEST = 100  # characters


def add(user: User, articles: Sequence[int], name: str) -> int:
    """Saves them too, which keeps their text. Returns how many that the reader can see lacked it."""
    name, added = checked(name), 0
    with changing(user.pk):
        record_all(user, articles, "saved")
        for start in range(0, len(articles), BATCH):
            visible = Article.objects.visible_to(user).filter(pk__in=articles[start : start + BATCH])
            added += attach(user, {pk: [name] for pk in visible.values_list("pk", flat=True)})
    return added


def attach(user: User, names: Mapping[int, Sequence[str]]) -> int:
    """`tidied` names by article, inside `changing`. A name takes the spelling that the reader has already."""
    if not (names := {pk: each for pk, each in names.items() if each}):
        return 0
    spellings = _spellings(user)
    wanted = {
        (pk, spellings.setdefault(name.casefold(), name)) for pk, each in names.items() for name in each
    }
    new = wanted - set(user.tags.filter(article__in=names).values_list("article", "name"))
    Tag.objects.bulk_create(Tag(user=user, article_id=pk, name=name) for pk, name in sorted(new))
    return len(new)


def remove(user: User, articles: Sequence[int], name: str) -> int:
    """Returns how many had the tag. They stay saved."""
    if not (name := spelling(user, name)):
        return 0
    with changing(user.pk):
        batches = (articles[start : start + BATCH] for start in range(0, len(articles), BATCH))
        return sum(user.tags.filter(name=name, article__in=batch).delete()[0] for batch in batches)


def rename(user: User, old: str, new: str) -> str:
    """Onto another tag's name, it merges the two. Its Atom feeds follow it. Returns the name as stored."""
    with changing(user.pk):
        old, new = _existing(user, old), checked(new)
        if (other := spelling(user, new)) not in ("", old):
            new = other
            user.tags.filter(name=old, article__in=user.tags.filter(name=new).values("article")).delete()
        user.tags.filter(name=old).update(name=new)
        _feeds(user, old).update(tag=new)
        rename_tag_in_queries(user, old, new)
    return new


def delete(user: User, name: str) -> int:
    """Returns how many had the tag. They stay saved, and its Atom feeds are revoked."""
    with changing(user.pk):
        _feeds(user, name := _existing(user, name)).delete()
        return user.tags.filter(name=name).delete()[0]


def checked(name: str) -> str:
    if not 0 < len(name := _clean(name)) <= LONGEST:
        raise Refusal(f"A tag needs a name of up to {LONGEST} characters.")
    return name


def spelling(user: User, name: str) -> str:
    """The name as it is stored, or "" if the reader has no such tag."""
    return _spellings(user).get(_clean(name).casefold(), "")


def counts(user: User) -> dict[str, int]:
    """How many saved articles have each tag, in order of name."""
    rows = user.tags.filter(having(user, "saved")).values_list("name").annotate(Count("pk"))
    return dict(sorted(rows, key=lambda row: row[0].casefold()))


def on(user: User, articles: Collection[int]) -> dict[int, list[str]]:
    """The tags of those articles that have any, in order of name."""
    found = defaultdict(list)
    rows = user.tags.filter(article__in=articles).values_list("article", "name")
    for pk, name in sorted(rows, key=lambda row: row[1].casefold()):
        found[pk].append(name)
    return dict(found)


def tidied(names: Iterable[str]) -> list[str]:
    """Imported names: a long one is shortened, and empty ones and repeats are left out."""
    found: dict[str, str] = {}
    for name in filter(None, (plain.shorten(_clean(name), LONGEST) for name in names)):
        found.setdefault(name.casefold(), name)
    return list(found.values())


def _existing(user: User, name: str) -> str:
    if not (found := spelling(user, name)):
        raise Refusal("You have no such tag.")
    return found


def _feeds(user: User, name: str) -> QuerySet[AtomFeed]:
    return user.atom_feeds.filter(
        pk__in=[each.pk for each in user.atom_feeds.all() if each.tag.casefold() == name.casefold()]
    )


def _clean(name: str) -> str:
    return unicodedata.normalize("NFC", plain.name(name))


def _spellings(user: User) -> dict[str, str]:
    return {name.casefold(): name for name in user.tags.values_list("name", flat=True).distinct()}
