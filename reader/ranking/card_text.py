"""What a card says about its own place, read from its `why`."""

from typing import Any

from reader.kinds import kind_of
from reader.models import Card
from reader.models.experiments import ReasonKind
from reader.text.numbers import count, place

CHIPS = 3
NOTICEABLE = 0.02
ESTIMATED = "(Estimated.)"
ON_TRIAL = "(This server is comparing two kinds of reason.)"

Term = dict[str, Any]


def chips(card: Card) -> list[Term]:
    """The largest terms in the card's favour, then freshness. Reasons that arrive later do not move them."""
    terms = card.why["terms"]
    favourable = [term for term in terms if term["value"] >= NOTICEABLE and term["key"] != "freshness"]
    # Titles make long chips, so only the most similar article gets one.
    for term in [term for term in favourable if kind_of(term["key"]).of == "article"][1:]:
        favourable.remove(term)
    fresh = [
        term
        for term in terms
        if term["key"] == "freshness" and (term["value"] >= NOTICEABLE or not favourable)
    ]
    return favourable[:CHIPS] + fresh


def widest(cards: list[Card]) -> float:
    """The largest sum of favourable terms: the length of a full bar."""
    return max((sum(max(term["value"], 0) for term in card.why["terms"]) for card in cards), default=0)


def bar(card: Card, full: float) -> list[tuple[str, float, float]]:
    """The colour, left edge and width of each favourable term's part of the bar, in per cent."""
    parts: list[tuple[str, float, float]] = []
    left = 0.0
    for term in card.why["terms"]:
        if term["value"] >= NOTICEABLE:
            width = 100 * term["value"] / full
            parts.append((kind_of(term["key"]).colour, round(left, 1), round(width, 1)))
            left += width
    return parts


def reasons(card: Card) -> list[Term]:
    """The terms that the listwise explainer chose, each with its importance."""
    if _heuristic(card):
        return []
    terms = {term["key"]: term for term in card.why["terms"]}
    return [terms[reason["key"]] | reason for reason in (card.why["listwise"] or {}).get("reasons", [])]


def other_reasons(card: Card) -> list[str]:
    """Those after the headline's, in a few words. Titles are left to the breakdown."""
    others = reasons(card)[1:]
    similar = sum(kind_of(term["key"]).of == "article" for term in others)
    named = [term["name"] for term in others if kind_of(term["key"]).of != "article"]
    return [*named, count(similar, "similar article")] if similar else named


def headline(card: Card) -> str:
    """For example: Third because you saved 3 articles about “telescope”: without that, 11th."""
    sentence = _heuristic(card) or _account(card)
    # A sync client or a terminal shows no notice, so the first card also tells of an experiment.
    return f"{sentence} {ON_TRIAL}" if card.rank == 1 and "experiment" in card.why else sentence


def sort_of_reason(card: Card) -> str:
    """What an experiment counts a card's headline as."""
    if _heuristic(card):
        return card.why["experiment"]["rule"]
    sort = next((reason["key"].partition(":")[0] for reason in reasons(card)), "none")
    stood_in = card.why["listwise"]["explainer"] != card.why["experiment"]["kind"]
    return f"{sort}, from exact LISTEN" if stood_in else sort


def _heuristic(card: Card) -> str:
    return card.why.get("experiment", {}).get("sentence", "")


def _account(card: Card) -> str:
    estimated = card.why["listwise"] and card.why["listwise"]["explainer"] == ReasonKind.QLISTEN
    return f"{_because(card)} {ESTIMATED}" if estimated else _because(card)


def _because(card: Card) -> str:
    here = place(card.rank).capitalize()
    favourable = [term for term in card.why["terms"] if term["value"] > 0]
    # Until the listwise reasons arrive, the largest term stands in: what is said of it is just as true.
    term = next(iter(reasons(card) if card.why["listwise"] else favourable), None)
    if term is None:
        return f"{here}, and no single reason holds it there."
    if term["rank_without"] <= card.rank:
        return f"{here}, partly because {_clause(term)}, though that alone does not decide its place."
    return f"{here} because {_clause(term)}: without that, {place(term['rank_without'])}."


def _clause(term: Term) -> str:
    label = term["label"]
    return kind_of(term["key"]).reason.format(label=label, lower=label[0].lower() + label[1:])
