"""What players need: where the reader stopped, and a frame for another site's video."""

import re
from datetime import UTC, datetime, timedelta

from csp.decorators import csp
from django.db import transaction
from django.http import Http404, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_http_methods, require_safe

from reader.errors import Refusal
from reader.models import Article, Playback
from reader.parse.videos import video_at
from reader.web.request import Request, number, text
from reader.web.signed import signed_value

EPOCH, MICROSECOND = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)


@require_http_methods(["GET", "POST"])
@never_cache
def playback(request: Request, pk: int) -> HttpResponse:
    """A player asks when it is pressed, as another device may have played on since the page was drawn.

    Saves may arrive in any order. Each says when it was made, by this server's clock, which the answer gives.
    """
    get_object_or_404(Article.objects.visible_to(request.user).only("pk"), pk=pk)
    playbacks = request.user.playbacks
    if request.method == "GET":
        stopped = playbacks.filter(article=pk, file=text(request.GET, "file")).first()
        latest = stopped or playbacks.order_by("-at").first()
        return JsonResponse(
            {"seconds": stopped.seconds if stopped else 0, "speed": latest.speed if latest else 1},
            headers={"Server-Time": str((timezone.now() - EPOCH) // MICROSECOND)},
        )
    file, seconds = text(request.POST, "file"), number(request.POST, "seconds")
    speed, made = (number(request.POST, "percent") or 0) / 100, number(request.POST, "at")
    if not re.fullmatch("[0-9a-f]{16}", file) or seconds is None or seconds > Playback.LONGEST:
        raise Refusal("That is not a place in a recording.")
    if not Playback.SLOWEST <= speed <= Playback.FASTEST:
        raise Refusal(f"The speed must be from {Playback.SLOWEST} to {Playback.FASTEST}.")
    with transaction.atomic():
        place = {"seconds": seconds, "speed": speed}
        stored, _ = playbacks.select_for_update().get_or_create(
            user=request.user, article_id=pk, file=file, defaults=place | {"at": EPOCH}
        )
        now = timezone.now()  # with the lock held, so that only a wrong clock can have stored a later time
        at = min(EPOCH + made * MICROSECOND, now) if made else now
        if not at < stored.at <= now:
            playbacks.filter(pk=stored.pk).update(**place, at=at)
    return HttpResponse(status=204)


@require_safe
@xframe_options_sameorigin
def video(request: Request, token: str) -> HttpResponseBase:
    """Any host may run PeerTube. This page may frame one player, so that no other page need frame any."""
    if not (found := video_at(signed_value("video", request.user.pk, token))):
        raise Http404
    policy = {
        "default-src": ["'none'"],
        "style-src": ["'self'"],
        "frame-src": [found.origin + found.path],
        "frame-ancestors": ["'self'"],
        "base-uri": ["'none'"],
        "form-action": ["'none'"],
    }
    return csp(policy)(lambda request: render(request, "video.html", {"video": found}))(request)
