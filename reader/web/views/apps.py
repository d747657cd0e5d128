"""The Apps section of the settings page."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from reader.models import User
from reader.models.clients import ClientPassword
from reader.sync import clients
from reader.web.notices import done
from reader.web.request import Request, text
from reader.web.views.settings import draw


@require_POST
def add(request: Request) -> HttpResponse:
    response = draw(request, new_password=clients.create(request.user, text(request.POST, "name")))
    response["Cache-Control"] = "no-store"
    return response


@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    client = get_object_or_404(ClientPassword, user=request.user, pk=pk)
    client.delete()
    return done(request, f"{client.name} can no longer sync.")


@require_POST
def mutes(request: Request) -> HttpResponse:
    wanted = "mute_in_apps" in request.POST
    User.objects.filter(pk=request.user.pk).update(mute_in_apps=wanted)
    return done(request, "Mutes now apply in apps too." if wanted else "Apps now get muted articles too.")
