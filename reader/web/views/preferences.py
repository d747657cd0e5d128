"""How a reader likes their lists."""

from django import forms
from django.http import HttpResponse
from django.views.decorators.http import require_POST

from reader.errors import Refusal
from reader.models import User
from reader.models.outdating import changing
from reader.web.notices import done, in_place, stays_on_screen
from reader.web.request import Request

ViewForm = forms.modelform_factory(User, fields=["layout", "open_beside"])
EditionForm = forms.modelform_factory(User, fields=["edition_size", "read_on_scroll"])


@require_POST
def view(request: Request) -> HttpResponse:
    """Both layouts have the same markup, so nothing that is kept goes out of date."""
    if not (form := ViewForm(request.POST)).is_valid():
        raise Refusal("Choose cards or a list.")
    User.objects.filter(pk=request.user.pk).update(**form.cleaned_data)
    return in_place(request, None) if stays_on_screen(request) else done(request)


@require_POST
def edition(request: Request) -> HttpResponse:
    if not (form := EditionForm(request.POST)).is_valid():
        raise Refusal("An edition can have from 5 to 200 cards.")
    with changing(request.user.pk):
        User.objects.filter(pk=request.user.pk).update(**form.cleaned_data)
    return done(request, "Saved.")
