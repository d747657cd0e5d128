"""The kinds of term and of event. What differs from one kind to another is in its row here.

A new term is a row, and a function in `explain.scoring` that gives its column. A new event is a row.
"""

import re
from dataclasses import dataclass
from typing import Literal

LONGEST_KEY = 300  # not counting "pin:"
LARGEST_FACTOR = 64


@dataclass(frozen=True)
class TermKind:
    """The texts are templates. `t` is a `reader.ranking.wording.Facts`, which has what they can say."""

    # What follows "kind:" in its key. Without anything, the kind is the whole key, and has a `name`.
    of: Literal["", "words", "query", "feed", "article", "keyword", "feature"] = ""
    name: str = ""
    # A feature has one value on every card. A press sets that value, and it can be muted or pinned.
    # Any other term differs from card to card, and a press scales it.
    feature: bool = False
    penalty: bool = False  # it is below zero, so "less" makes it larger
    cause: str = "about"  # terms that share one are explained together
    counted: bool = False  # "less" halves the front-page cards that have it, as it does for a feature
    label: str = "{t.basis}"
    # Its clause in a card's sentence, from its label in `lower` case or its cause's `name`.
    # Its button is on the words in brackets, or else on that name.
    reason: str = "{lower}"
    chip: str = "{t.short_name}"
    articles: str = ""  # after "articles", for those that have it
    fewer: str = ""  # what "less" gives fewer of, if not those articles or "less weight"
    button: str = "Less like this"  # none if it cannot be adjusted
    colour: Literal["taste", "publisher", "likeness", "special"] = "taste"

    @property
    def least(self) -> float:
        """The lowest adjustment. A term that is not about one thing, such as `rare`, stops at zero."""
        return -LARGEST_FACTOR if self.feature or (self.counted and self.of) else 0


_FEATURES = {
    "subject": TermKind("words", feature=True, articles="about {t.name}"),
    "kw": TermKind("words", feature=True, articles="about “{t.name}”"),
    "phrase": TermKind("words", feature=True, cause="phrase", articles="with “{t.name}”"),
    "query": TermKind("query", feature=True, cause="phrase", articles="that match “{t.name}”"),
    "topic": TermKind("words", feature=True, articles="filed under “{t.name}”", chip="#{t.short_name}"),
    "outlet": TermKind("words", feature=True, cause="outlet", articles="from {t.name}", colour="publisher"),
    "source": TermKind(
        "feed",
        feature=True,
        cause="feed",
        articles="from {t.name}",
        chip="via {t.short_name}",
        colour="publisher",
    ),
    "author": TermKind(
        "words",
        feature=True,
        cause="author",
        articles="by {t.name}",
        chip="by {t.short_name}",
        colour="publisher",
    ),
}
TERMS = _FEATURES | {
    "freshness": TermKind(
        name="freshness",
        cause="freshness",
        label="{t.published} {t.age} ago",
        reason="it is recent",
    ),
    "age": TermKind(
        name="age", cause="age", penalty=True, label="No longer news, after {t.age}", fewer="old articles"
    ),
    "rare": TermKind(
        name="feeds that rarely post",
        label="{t.feed} rarely posts ({t.pace})",
        cause="rare",
        counted=True,
        reason="its feed [rarely posts]",
        chip="rarely posts",
        colour="special",
    ),
    "variety": TermKind(
        name="variety", cause="variety", label="Lowered for variety: {t.crowding}", button="Less variety"
    ),
    "repeat": TermKind(
        name="near repeats",
        cause="repeat",
        penalty=True,
        label="A card above tells much the same",
        fewer="near repeats",
    ),
    "passed": TermKind(
        name="having passed it",
        cause="passed",
        penalty=True,
        label="You passed this {t.passes}",
        fewer="cards that you have passed",
    ),
    "lowered": TermKind(
        name="your press on this card",
        cause="lowered",
        penalty=True,
        label="You asked for less like this one",
        button="",
    ),
    "different": TermKind(
        cause="different",
        counted=True,
        name="something different",
        label="Something different, from a feed that you seldom open",
        reason="it is [something different], from a feed that you seldom open",
        colour="special",
    ),
    "similar": TermKind(
        "article",
        counted=True,
        label="{t.like} “{t.name}”, which you {t.verb}{t.since}",
        reason="it is {lower}",
        chip="like “{t.short_name}”",
        articles="like “{t.name}”",
        colour="likeness",
    ),
    "taste": TermKind(
        name="what you usually read",
        label="A bit like what you usually read",
        reason="it is {lower}",
        fewer="articles that are only a bit like what you usually read",
        colour="likeness",
    ),
    "unlike": TermKind(
        "article",
        penalty=True,
        label="{t.like} “{t.name}”, which you disliked",
        chip="like “{t.short_name}”",
        articles="like “{t.name}”",
    ),
    "related": TermKind(
        "keyword",
        counted=True,
        label="“{t.name}” appears alongside subjects that you read",
        chip="related: {t.short_name}",
        colour="likeness",
    ),
    "pin": TermKind(
        "feature",
        cause="pin",
        label="You made articles {t.articles} must-reads",
        reason="it is a [must-read] of yours",
        chip="must-read: {t.short_name}",
        colour="special",
    ),
}
CAUSES = [*dict.fromkeys(kind.cause for kind in TERMS.values()), "keyword"]  # see reader.ranking.causes

_WORDS, _ID = r"(?!\s)[^\x00-\x1f\ud800-\udfff]+", "[1-9][0-9]{0,17}"
_GRAMMAR = {
    "": "",
    "words": f":{_WORDS}",
    "query": f":{_WORDS}",
    "feed": f":{_ID}",
    "article": f":{_ID}",
    "keyword": f":kw:{_WORDS}",
}
_GRAMMAR["feature"] = f":(?:{'|'.join(name + _GRAMMAR[kind.of] for name, kind in _FEATURES.items())})"
_KEY = "|".join(name + _GRAMMAR[kind.of] for name, kind in TERMS.items())


def key_of(name: str) -> str:
    """A term's name in lower case. A query keeps its case, which tells OR from "or" and \\D from \\d."""
    return name if name.startswith(("query:", "pin:query:")) else name.lower()


def is_key(key: str) -> bool:
    return (
        len(key.removeprefix("pin:")) <= LONGEST_KEY and key == key_of(key) and bool(re.fullmatch(_KEY, key))
    )


def kind_of(key: str) -> TermKind:
    return TERMS[key.partition(":")[0]]


def innermost(key: str) -> str:
    """The key itself or, for one such as "pin:source:14", the key inside it."""
    return key.partition(":")[2] if kind_of(key).of in ("feature", "keyword") else key


@dataclass(frozen=True)
class EventKind:
    did: str  # after "you"
    done: str  # the notices
    taken_back: str
    weight: float = 0  # as evidence
    is_read: bool = False
    leaves_shelf: bool = False
    keeps_text: bool = False  # through edits and purges, for good
    keeps_article: bool = True  # within the reader's reach after they leave its feed
    whole_story: bool = False  # or another telling would take its card
    replaces: tuple[str, ...] = ()  # the kinds that it contradicts
    needs: str = ""  # a kind without which it is not recorded, and with which it is taken back
    button: str = ""  # on every card
    icon: str = ""  # from templates/parts/icons.html; a button without one is in the card's menu

    @property
    def verb(self) -> str:
        return self.did.partition(" ")[0]


EVENTS = {
    "saved": EventKind(
        "saved it",
        "Saved.",
        "No longer saved.",
        weight=4,
        leaves_shelf=True,
        keeps_text=True,
        button="Save",
        icon="star",
    ),
    "liked": EventKind(
        "liked it",
        "Liked.",
        "No longer liked.",
        weight=3,
        keeps_text=True,
        replaces=("disliked",),
        button="Like",
    ),
    "disliked": EventKind(
        "disliked it",
        "It has left your shelf.",
        "No longer disliked.",
        weight=-4,
        leaves_shelf=True,
        replaces=("liked",),
        button="Not interested",
        icon="cross",
    ),
    "shared": EventKind(
        "shared it", "Shared.", "No longer shared.", weight=3, keeps_text=True, button="Share"
    ),
    "read": EventKind(
        "opened it",
        "Opened.",
        "Marked unread.",
        weight=1,
        is_read=True,
        leaves_shelf=True,
        keeps_text=True,
        replaces=("skipped",),
    ),
    "skipped": EventKind(
        "marked it read",
        "Marked read.",
        "Marked unread.",
        is_read=True,
        leaves_shelf=True,
        keeps_article=False,
        whole_story=True,
        button="Mark read",
        icon="tick",
    ),
    "lowered": EventKind(
        "lowered it", "It is put down.", "It is back in its place.", keeps_article=False, whole_story=True
    ),
    "separated": EventKind(
        "separated it", "It will get a card of its own.", "It is part of its story again."
    ),
    "done": EventKind("finished it", "Moved to the archive.", "It is back in Saved.", needs="saved"),
}

WEIGHTS = {name: kind.weight for name, kind in EVENTS.items() if kind.weight}  # of the kinds that teach
READ = [name for name, kind in EVENTS.items() if kind.is_read]
LEAVING = [name for name, kind in EVENTS.items() if kind.leaves_shelf]
KEEPING_TEXT = [name for name, kind in EVENTS.items() if kind.keeps_text]
KEEPING_ARTICLE = [name for name, kind in EVENTS.items() if kind.keeps_article]
