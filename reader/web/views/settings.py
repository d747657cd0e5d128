"""Preferences, passwords, and moving in and out."""

from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.forms import modelform_factory
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from reader.articles import tags
from reader.errors import Refusal
from reader.models import Import, User
from reader.models.clients import ClientPassword
from reader.models.outdating import changing
from reader.portability.export import records
from reader.portability.restore import restore as restore_file
from reader.sync.requests import home
from reader.web.notices import done, in_place, stays_on_screen
from reader.web.request import Request, text, uploaded
from reader.web.views.account import time_zones

ShelfForm = modelform_factory(User, fields=["show_counts", "edition_size", "read_on_scroll"])
ViewForm = modelform_factory(User, fields=["layout", "open_beside"])


def page(request: Request) -> HttpResponse:
    if request.method != "POST":
        return draw(request)
    if (zone := text(request.POST, "time_zone")) not in time_zones():
        raise Refusal("Choose a time zone from the list.")
    size = text(request.POST, "edition_size") or request.user.edition_size
    if not (form := ShelfForm(request.POST.dict() | {"edition_size": size})).is_valid():
        raise Refusal("An edition can have from 5 to 200 cards.")
    with changing(request.user.pk):
        User.objects.filter(pk=request.user.pk).update(time_zone=zone, **form.cleaned_data)
    return done(request, "Saved.")


@require_POST
def view(request: Request) -> HttpResponse:
    """Both layouts have the same markup, so nothing that is kept goes out of date."""
    if not (form := ViewForm(request.POST)).is_valid():
        raise Refusal("Choose cards or a list.")
    User.objects.filter(pk=request.user.pk).update(**form.cleaned_data)
    return in_place(request, None) if stays_on_screen(request) else done(request)


@require_POST
def password(request: Request) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST)
    if not form.is_valid():
        raise Refusal(" ".join(str(error) for errors in form.errors.values() for error in errors))
    said = "Your password is changed."
    said += " Each app now needs a new one." * request.user.client_passwords.exists()
    said += " Your Atom feeds are revoked." * request.user.atom_feeds.exists()
    update_session_auth_hash(request, form.save())
    return done(request, said)


@require_safe
@never_cache
def export(request: Request) -> StreamingHttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="whyshelf.jsonl"'}
    return StreamingHttpResponse(records(request.user), content_type="application/jsonl", headers=headers)


@require_POST
def restore(request: Request) -> HttpResponse:
    return done(request, restore_file(request.user, uploaded(request)))


def draw(request: Request, new_password: str = "", new_feed: str = "") -> HttpResponse:
    context = {
        "here": "/settings/",
        "zones": time_zones(),
        "clients": ClientPassword.objects.filter(user=request.user).order_by("pk"),
        "last_import": Import.objects.filter(user=request.user).first(),
        "new_password": new_password,
        "atom_feeds": request.user.atom_feeds.order_by("pk"),
        "new_feed": new_feed,
        "tags": tags.counts(request.user),
        "server": home(request).rstrip("/"),
    }
    return render(request, "settings.html", context)
