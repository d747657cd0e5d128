from datetime import timedelta

from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from reader.ingest.leases import due, wanted

LATE = timedelta(minutes=10)


@login_not_required
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """503 without a database. Late feeds point to the worker, beat or Redis, but pages still work."""
    try:
        late = wanted(due()).filter(next_fetch_at__lt=timezone.now() - LATE).exists()
    except DatabaseError:
        return JsonResponse({"database": "away"}, status=503)
    cache.set("health", "ok")
    return JsonResponse(
        {"database": "ok", "cache": cache.get("health", "away"), "feeds": "late" if late else "ok"}
    )
