"""A card's whole score, and the difference between two."""

from collections.abc import Iterable
from itertools import accumulate, pairwise

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from reader.articles.previews import previews_of
from reader.articles.search import search
from reader.experiments.trial import note_sighting
from reader.ranking.profile import lessons_behind, own_features
from reader.ranking.shelf import CurrentShelf
from reader.ranking.standing import differences, standing
from reader.ranking.wording import Wording
from reader.web.request import Request, number, text
from reader.web.views.article import visible

EXAMPLES = 3
RIVALS = 25


@require_safe
def why(request: Request, pk: int) -> HttpResponse:
    current = _shelf_with(request, pk)
    found = standing(current.ranking, pk)
    terms, order = found.card.why["terms"], current.ranking.order
    preview, *lead = previews_of(request.user, [pk, *filter(None, [found.lead])])
    # Off the front page, what holds it down comes first.
    causes = sorted(found.card.why["causes"], key=lambda cause: cause["value"], reverse=found.gap is None)
    context = {
        "article": preview,
        "lead": lead and lead[0],
        "standing": found,
        "card": found.card,
        "place": number(request.GET, "place"),  # in the edition that the reader has
        "causes": causes,
        "steps": waterfall(cause["value"] for cause in causes),
        "turn_down": own_features(current.snapshot, pk) if "disliked" in preview.events else [],
        "lessons": lessons_behind(current.snapshot, [term["key"] for term in terms], EXAMPLES),
        "wording": Wording(current.snapshot),
        "above": found.candidate
        and found.card.rank > 1
        and int(current.snapshot.corpus.ids[order[found.card.rank - 2]]),
    }
    return render(
        request,
        "parts/why.html" if request.headers.get("HX-Target") == "why-text" else "why.html",
        context,
    )


@require_safe
def compare(request: Request, pk: int) -> HttpResponse:
    other, query = number(request.GET, "with"), text(request.GET, "q")
    current = _shelf_with(request, pk, other or pk)
    if not other:
        top = current.snapshot.corpus.ids[current.ranking.order[:RIVALS]].tolist()
        rivals = [hit.id for hit in search(current.snapshot, query)] if query else top
        preview, *previews = previews_of(request.user, [pk, *(rival for rival in rivals if rival != pk)])
        return render(request, "compare_with.html", {"article": preview, "rivals": previews, "q": query})
    pair = sorted(
        (standing(current.ranking, each, reasons=False) for each in (pk, other)),
        key=lambda s: (-s.card.score, s.card.rank),
    )
    found = differences(pair[0].card, pair[1].card)
    context = {
        "pair": zip(pair, previews_of(request.user, [each.card.article_id for each in pair]), strict=True),
        "differences": found,
        "steps": waterfall(difference.value for difference in found),
        "lead": pair[0].card.score - pair[1].card.score,
    }
    return render(request, "compare.html", context)


def _shelf_with(request: Request, *articles: int) -> CurrentShelf:
    return CurrentShelf.including(request.user, [visible(request, pk).pk for pk in set(articles)])


def waterfall(values: Iterable[float]) -> list[tuple[float, float, float]]:
    """For each value and then their sum: its bar's left edge and width, and where zero is, in per cent."""
    totals = [0.0, *accumulate(values)]
    low, span = min(totals), (max(totals) - min(totals)) or 1
    ends = [*pairwise(totals), (0.0, totals[-1])]
    return [tuple(round(100 * x / span, 2) for x in (min(a, b) - low, abs(b - a), -low)) for a, b in ends]  # type: ignore[misc]


@require_POST
def seen(request: Request, pk: int) -> HttpResponse:
    visible(request, pk)
    note_sighting(request.user, pk)
    return HttpResponse(status=204)
