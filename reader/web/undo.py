from django.core.signing import BadSignature
from django.http import HttpResponse
from django.views.decorators.http import require_POST

from reader.errors import Refusal
from reader.shelf import bulk, events, teaching
from reader.web.notices import done, signer
from reader.web.request import Request, text


@require_POST
def undo(request: Request) -> HttpResponse:
    try:
        action = signer(request).unsign_object(text(request.POST, "undo"))
    except BadSignature:
        action = None
    match action:
        case {"changes": changes}:
            undone: object = teaching.undo(request.user, [teaching.Change(*change) for change in changes])
        case {"separated": article}:
            undone = events.take_back(request.user, article, "separated")
        case {"skipped": at}:
            undone = bulk.unskip(request.user, at)
        case {"withdrawn": at}:
            undone = events.put_back(request.user, at)
        case _:
            raise Refusal("That can no longer be undone.")
    return done(request, "Undone." if undone else "That has been changed since, so it is left as it is now.")
