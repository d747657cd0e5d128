"""A card's whole score, and the difference between two."""

from collections.abc import Iterable
from itertools import accumulate, pairwise

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from reader.search import search
from reader.shelf.answers import differences, standing
from reader.shelf.build import Edition
from reader.shelf.items import items_of
from reader.shelf.labels import Labels
from reader.shelf.profile import evidence
from reader.web.article import visible
from reader.web.request import Request, number, text

EXAMPLES = 3
RIVALS = 25


@require_safe
def why(request: Request, pk: int) -> HttpResponse:
    edition = _edition_with(request, pk)
    found = standing(edition.ranking, pk)
    terms, order = found.card.why["terms"], edition.ranking.order
    item, *lead = items_of(request.user, [pk, *filter(None, [found.lead])])
    context = {
        "item": item,
        "lead": lead and lead[0],
        "standing": found,
        "card": found.card,
        "steps": waterfall(term["value"] for term in terms),
        "evidence": evidence(edition.state, [term["key"] for term in terms], EXAMPLES),
        "labels": Labels(edition.state),
        "above": found.card.rank > 1 and int(edition.state.corpus.ids[order[found.card.rank - 2]]),
    }
    return render(
        request,
        "parts/why.html" if request.headers.get("HX-Target", "").startswith("why-") else "why.html",
        context,
    )


@require_safe
def compare(request: Request, pk: int) -> HttpResponse:
    other, query = number(request.GET, "with"), text(request.GET, "q")
    edition = _edition_with(request, pk, other or pk)
    if not other:
        top = edition.state.corpus.ids[edition.ranking.order[:RIVALS]].tolist()
        rivals = [hit.id for hit in search(request.user, query)] if query else top
        item, *items = items_of(request.user, [pk, *(rival for rival in rivals if rival != pk)])
        return render(request, "compare_with.html", {"item": item, "rivals": items, "q": query})
    pair = sorted(
        (standing(edition.ranking, each, reasons=False) for each in (pk, other)),
        key=lambda s: (-s.card.score, s.card.rank),
    )
    found = differences(pair[0].card, pair[1].card)
    context = {
        "pair": zip(pair, items_of(request.user, [each.card.article_id for each in pair]), strict=True),
        "differences": found,
        "steps": waterfall(difference.value for difference in found),
        "lead": pair[0].card.score - pair[1].card.score,
    }
    return render(request, "compare.html", context)


def _edition_with(request: Request, *articles: int) -> Edition:
    """Search can find an article that a refresh has yet to bring to the shelf."""
    ids, edition = [visible(request, pk).pk for pk in set(articles)], Edition(request.user)
    return edition if edition.state.corpus.holds(ids).all() else Edition(request.user, patient=False)


def waterfall(values: Iterable[float]) -> list[tuple[float, float, float]]:
    """For each value and then their sum: its bar's left edge and width, and where zero is, in per cent."""
    totals = [0.0, *accumulate(values)]
    low, span = min(totals), (max(totals) - min(totals)) or 1
    ends = [*pairwise(totals), (0.0, totals[-1])]
    return [tuple(round(100 * x / span, 2) for x in (min(a, b) - low, abs(b - a), -low)) for a, b in ends]  # type: ignore[misc]
