"""The link that `serve` prints: it creates the owner's account, or opens the demo."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import BaseUserCreationForm
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare, salted_hmac

from reader.models import User
from reader.web.account import sign_in


class OwnerForm(BaseUserCreationForm):
    class Meta:
        model = User
        fields = ["username"]


def welcome_path() -> str:
    return f"/welcome/{salted_hmac('welcome', '', algorithm='sha256').hexdigest()[:32]}/"


@login_not_required
def welcome(request: HttpRequest, token: str) -> HttpResponse:
    if not constant_time_compare(request.path, welcome_path()):
        raise Http404
    if settings.DEMO:
        sign_in(request, User.objects.earliest("pk"))
        return redirect("/")
    if User.objects.exists():
        return redirect("/")
    form = OwnerForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "welcome.html", {"form": form})
    owner = form.save(commit=False)
    owner.is_staff = owner.is_superuser = True
    with transaction.atomic():
        if User.objects.exists():
            return redirect("/")
        owner.save()
    sign_in(request, owner)
    return redirect("/")
