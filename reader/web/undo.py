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
        earlier = signer(request).unsign_object(text(request.POST, "undo"))
    except BadSignature:
        raise Refusal("That can no longer be undone.") from None
    if "settings" in earlier:
        teaching.restore(request.user, *(teaching.Setting(**setting) for setting in earlier["settings"]))
    elif "separated" in earlier:
        events.take_back(request.user, earlier["separated"], "separated")
    elif "skipped" in earlier:
        bulk.unskip(request.user, earlier["skipped"])
    else:
        bulk.put_back(request.user, earlier["read"])
    return done(request, "Undone.")
