"""Answering a press: saying what it did, with the means to undo it.

A list or an article stays on screen, and static/presses.js updates it in place. Other pages are redrawn.
"""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from django.contrib import messages
from django.core import signing
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import render

from reader.articles.visits import BREAK
from reader.kinds import EVENTS
from reader.ranking.shelf import CurrentShelf
from reader.ranking.teaching import Change
from reader.runtime.worker import wake
from reader.tasks import explain_shelf
from reader.web.request import Request, ids, origin
from reader.web.sidebar import list_counts


class Notice(NamedTuple):
    message: str
    undo: str  # signed, as the page itself carries what Undo needs
    at: float


def signer(request: Request) -> signing.Signer:
    return signing.Signer(salt=f"undo {request.user.pk}")


def notice(request: Request, message: str, undo: dict[str, Any] | None = None) -> Notice:
    return Notice(message, signer(request).sign_object(undo, compress=True) if undo else "", time.time())


def done(
    request: Request, message: str = "", undo: dict[str, Any] | None = None, to: str = ""
) -> HttpResponse:
    """Back to the page that the form was on, unless `to` names another."""
    said = notice(request, message, undo)
    if stays_on_screen(request):
        return in_place(request, said)
    messages.info(request, message, extra_tags=said.undo)
    return HttpResponseRedirect(to or origin(request), status=303)


def done_in_bulk(request: Request, message: str, undo: dict[str, Any]) -> HttpResponse:
    """Its Undo has a place of its own, where it outlasts later presses and other pages."""
    request.session["bulk"] = notice(request, message, undo)
    return done(request, to=f"{origin(request)}#bulk")


def last_bulk_mark(request: Request) -> Notice | None:
    said = Notice(*request.session["bulk"]) if "bulk" in request.session else None
    return said if said and time.time() - said.at < BREAK.total_seconds() else None


def stays_on_screen(request: Request) -> bool:
    return bool(request.htmx) and "shown" in request.POST


def in_place(
    request: Request,
    said: Notice | None,
    instead_of: int | None = None,
    offers: Sequence[tuple[str, str]] = (),
) -> HttpResponse:
    """The notice, and the marks and counts as they are now. Without a notice, the last one stays.

    It takes the place of the card that it is `instead_of`, with `offers` of more to turn down.
    """
    state = {}
    if stays_on_screen(request):
        shown = ids(request.POST, "shown")
        snapshot, names, marks = CurrentShelf(request.user).snapshot, list(EVENTS), defaultdict(list)
        for event in snapshot.events[np.isin(snapshot.events["article"], shown)]:
            marks[int(event["article"])].append(names[event["kind"]])
        state = {"marks": marks, "counts": list_counts(snapshot)}
    context = {"said": said, "instead_of": instead_of, "offers": offers, "state": state}
    return render(request, "parts/answer.html", context | {"here": origin(request)})


def undoing(changes: list[Change], lowered: int | None = None) -> dict[str, object] | None:
    return {"changes": changes, "lowered": lowered} if changes else None


def then_explain(request: Request, response: HttpResponse) -> HttpResponse:
    """Wakes the shelf's task when the server has sent the response, so that the reader waits for neither."""
    close = response.close

    def wake_and_close() -> None:
        try:
            wake(explain_shelf, request.user.pk)
        finally:
            close()

    response.close = wake_and_close  # type: ignore[method-assign]
    return response
