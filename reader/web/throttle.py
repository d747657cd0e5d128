"""Whom failed sign-ins count against."""

from datetime import timedelta

from axes.helpers import get_client_ip_address
from axes.models import AccessAttempt
from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone

MOST_NAMES = 20


def counted_by(request: HttpRequest, credentials: object = None) -> list[list[str]]:
    """A name at an address, as households share one; but the whole address, once it tries name after name."""
    since = timezone.now() - timedelta(hours=settings.AXES_COOLOFF_TIME)
    recent = AccessAttempt.objects.filter(ip_address=get_client_ip_address(request), attempt_time__gte=since)
    if recent.values("username").distinct().count() >= MOST_NAMES:
        return [["ip_address"]]
    return [["username", "ip_address"]]


def forget_failures(request: HttpRequest, name: str) -> None:
    """Only this name's, from this address: a guesser must gain nothing from anyone else's sign-in."""
    AccessAttempt.objects.filter(username=name, ip_address=get_client_ip_address(request)).delete()
