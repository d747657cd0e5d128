"""Undo. Its button carries what to take back, signed."""

from django.core.signing import BadSignature
from django.http import HttpResponse
from django.views.decorators.http import require_POST

from reader.articles import events
from reader.errors import Refusal
from reader.ranking import teaching
from reader.web.notices import done, last_bulk_mark, signer
from reader.web.request import Request, text


@require_POST
def undo(request: Request) -> HttpResponse:
    token = text(request.POST, "undo")
    try:
        action = signer(request).unsign_object(token)
    except BadSignature:
        action = None
    said = "Undone."
    if (bulk := last_bulk_mark(request)) and bulk.undo == token:
        said = f"Undone: {bulk.message[0].lower()}{bulk.message[1:]}"
        del request.session["bulk"]
    match action:
        case {"changes": changes}:
            undone: object = teaching.undo(request.user, [teaching.Change(*change) for change in changes])
            lowered = action.get("lowered")
            if lowered and events.take_back(request.user, lowered, "lowered") and not undone:
                return done(request, "The card is back, but the reason has been changed since.")
        case {"recorded": [kind, at]}:
            undone = events.take_back_recorded(request.user, kind, at)
        case {"withdrawn": at}:
            undone = events.put_back(request.user, at)
        case _:
            raise Refusal("That can no longer be undone.")
    return done(request, said if undone else "That has been changed since, so it is left as it is now.")
