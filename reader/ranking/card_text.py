"""What a card says about its own place, read from its `why`."""

import re
from typing import Any, NamedTuple

from reader.kinds import kind_of
from reader.models import Card
from reader.models.experiments import ReasonKind

WORTH_SAYING = 0.25  # of the first reason's value, for a second one
ESTIMATED = "(Estimated.)"
ON_TRIAL = "(This server is comparing two kinds of reason.)"
FAINT = "it is faintly like a few things that you have read"
NO_REASON = "No single reason holds it here."

Term = dict[str, Any]

_COUNTED = re.compile(r"(you \w+) ([\d,]+) articles? ")


class Part(NamedTuple):
    """Some of a sentence. With a key, it is the name of a reason, and has that reason's button."""

    text: str
    key: str = ""
    second: bool = False  # of the second reason, which a narrow card leaves out of a long sentence


def reasons(card: Card) -> list[Term]:
    """The causes that the listwise explainer chose. For an article off the shelf, the largest."""
    causes = {cause["key"]: cause for cause in card.why["causes"] if cause["key"] and cause["value"] > 0}
    if not card.why["listwise"]:
        return list(causes.values())[:3]
    return [causes[reason["key"]] | reason for reason in card.why["listwise"]["reasons"]]


def parts(card: Card) -> list[Part]:
    """The card's one sentence, such as: You saved 3 articles about Space and 2 from Slashdot."""
    said = [Part(_heuristic(card))] if _heuristic(card) else _account(card)
    if not _heuristic(card) and (card.why["listwise"] or {}).get("explainer") == ReasonKind.QLISTEN:
        said.append(Part(f" {ESTIMATED}"))
    # A sync client or a terminal shows no notice, so the first card also tells of an experiment.
    return [*said, Part(f" {ON_TRIAL}")] if card.rank == 1 and "experiment" in card.why else said


def is_long(said: list[Part]) -> bool:
    """Whether it may take more than two lines of a phone, where a name is cut to about 24 letters."""
    return sum(min(len(part.text), 24) + 5 if part.key else len(part.text) for part in said) > 100


def headline(card: Card) -> str:
    return "".join(part.text for part in parts(card))


def sort_of_reason(card: Card) -> str:
    """What an experiment counts a card's headline as."""
    if _heuristic(card):
        return card.why["experiment"]["rule"]
    sort = next((reason["key"].partition(":")[0] for reason in reasons(card)), "none")
    stood_in = card.why["listwise"]["explainer"] != card.why["experiment"]["kind"]
    return f"{sort}, from exact LISTEN" if stood_in else sort


def _heuristic(card: Card) -> str:
    return card.why.get("experiment", {}).get("sentence", "")


def _account(card: Card) -> list[Part]:
    found = reasons(card)
    unnamed = max((cause["value"] for cause in card.why["causes"] if not cause["key"]), default=0)
    if unnamed > max((reason["value"] for reason in found), default=0):
        found = [{"key": "", "value": unnamed}, *found]
    if not found:
        return [Part(NO_REASON)]
    first, *later = found
    before, name, after = _clause(card, first) if first["key"] else (FAINT, "", "")
    said = [Part(before[:1].upper() + before[1:]), Part(name, first["key"]), Part(after)]
    # Freshness is in every card, so it is said only where it leads.
    later = [r for r in later if r["key"] != "freshness" and r["value"] >= WORTH_SAYING * first["value"]]
    if later:
        done = _COUNTED.match(before)
        before, name, after = _clause(card, later[0])
        if (again := _COUNTED.match(before)) and done and again[1] == done[1]:  # "you saved" is said once
            before = f" and {again[2]} {before[again.end() :]}"
        else:
            before = f", and {before}"
        said += [Part(before, "", True), Part(name, later[0]["key"], True), Part(after, "", True)]
    return [part for part in [*said, Part(".")] if part.text]


def _clause(card: Card, reason: Term) -> tuple[str, str, str]:
    """What comes before the words that are its button, those words, and what comes after."""
    kind = kind_of(reason["key"])
    label = next(term["label"] for term in card.why["terms"] if term["key"] == reason["key"])
    clause = kind.reason.format(name=reason["name"], lower=label[0].lower() + label[1:])
    if "[" in kind.reason:
        before, _, rest = clause.partition("[")
        name, _, after = rest.rpartition("]")
        return before, name, after
    before, name, after = clause.rpartition(reason["name"])
    if before.endswith("“") and after.startswith("”"):
        return before[:-1], f"“{name}”", after[1:]
    return (before, name, after) if name else (clause, "", "")
