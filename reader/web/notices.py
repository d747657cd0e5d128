"""Saying what an action did, with the means to undo it."""

from typing import Any

from django.contrib import messages
from django.core import signing
from django.http import HttpResponseRedirect

from reader.ranking.teaching import Change
from reader.web.request import Request, origin


def signer(request: Request) -> signing.Signer:
    return signing.Signer(salt=f"undo {request.user.pk}")


def say(request: Request, message: str, undo: dict[str, Any] | None = None) -> None:
    """The page itself carries what Undo needs, signed."""
    messages.info(
        request, message, extra_tags=signer(request).sign_object(undo, compress=True) if undo else ""
    )


def done(
    request: Request, message: str = "", undo: dict[str, Any] | None = None, to: str = ""
) -> HttpResponseRedirect:
    """Back to the page that the form was on, unless `to` names another."""
    say(request, message, undo)
    return HttpResponseRedirect(to or origin(request), status=303)


def undoing(changes: list[Change], lowered: int | None = None) -> dict[str, object] | None:
    return {"changes": changes, "lowered": lowered} if changes else None
