"""What a monitor asks. It writes nothing to the database, so it never waits for a writer."""

import errno
import tempfile
from pathlib import Path

from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.db import DatabaseError, connection
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from reader.ingest import due
from reader.ingest.health import condition
from reader.models import Feed

ROOM = 1_000_000  # bytes; with less, storing one feed may fail


@login_not_required
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """503 without a database. With any other fault pages still work, so only the fields tell of it."""
    try:
        feeds = _feeds()
    except DatabaseError:
        return JsonResponse({"database": "away"}, status=503)
    cache.set("health", "ok")
    return JsonResponse({"database": _disk(), "cache": cache.get("health", "away"), "feeds": feeds})


def _feeds() -> str:
    feeds = condition()
    if due.wanted(Feed.objects.filter(due.misdated(timezone.now()))).exists():
        return "clock set back"
    if feeds.late:
        return "late"
    return "failing" if feeds.failing else "ok"


def _disk() -> str:
    """Writes a file beside SQLite's, since the count of free space leaves out quotas and size limits."""
    if connection.vendor != "sqlite":
        return "ok"
    try:
        with tempfile.TemporaryFile(dir=Path(connection.settings_dict["NAME"]).parent) as file:
            file.write(bytes(ROOM))
    except OSError as error:
        return "full" if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else "unwritable"
    return "ok"
