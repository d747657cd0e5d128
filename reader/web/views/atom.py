"""A reader's Atom feeds, and their section of the settings page."""

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import conditional_page, require_POST

from reader.sync import atom
from reader.sync.requests import home
from reader.web.notices import done
from reader.web.request import Request, text
from reader.web.views.settings import draw


@login_not_required
@conditional_page
def feed(request: HttpRequest) -> HttpResponse:
    """The token is in the query, since Django and waitress log the path of a request that fails."""
    if not (found := atom.feed_with(text(request.GET, "token"))):
        raise Http404
    headers = {"Content-Type": "application/atom+xml; charset=utf-8", "X-Robots-Tag": "noindex"}
    return HttpResponse(atom.document(found, home(request)), headers=headers)


@require_POST
def add(request: Request) -> HttpResponse:
    kind, _, tag = text(request.POST, "list").partition(":")
    response = draw(request, new_feed=f"{home(request)}atom/?token={atom.create(request.user, kind, tag)}")
    response["Cache-Control"] = "no-store"
    return response


@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    get_object_or_404(request.user.atom_feeds, pk=pk).delete()
    return done(request, "That address no longer works.")
