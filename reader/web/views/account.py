"""Signing in and out, and the link that `serve` prints to create the owner's account or open the demo."""

from functools import cache
from zoneinfo import available_timezones

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, BaseUserCreationForm
from django.contrib.auth.views import LoginView, LogoutView
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.utils.cache import add_never_cache_headers
from django.utils.crypto import constant_time_compare, salted_hmac

from reader.models import User
from reader.web import signin
from reader.web.request import origin, text
from reader.web.signin import forget_failures


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def sign_in(request: HttpRequest, user: User) -> None:
    """Every way in ends here."""
    login(request, user, "reader.web.sessions.SignedIn")
    forget_failures(request, user.username)
    zone = text(request.POST, "time_zone")  # page.js fills it in, so it also shows that scripts run
    signin.begin(request, scripted=bool(zone) or settings.DEMO)
    if not user.time_zone and zone and zone in time_zones():
        User.objects.filter(pk=user.pk).update(time_zone=zone)


class Login(LoginView):
    template_name = "login.html"
    extra_context = {"nobody": lambda: not User.objects.exists()}

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        sign_in(self.request, form.get_user())
        return HttpResponseRedirect(self.get_success_url())


class Logout(LogoutView):
    def get_success_url(self) -> str:
        """Not the form's `next`, which is where to go after signing in, should the sign-in have expired."""
        return settings.LOGIN_URL


def out_of_date(request: HttpRequest, reason: str = "") -> HttpResponse:
    """A form failed the CSRF check. Each sign-in renews the token, so most likely its tab predates one."""
    if request.path not in signin.DOORS:
        problem = "That page is out of date, so nothing was changed. Reload it, then try again."
        return render(request, "refused.html", {"problem": problem}, status=403)
    name = text(request.POST, "username")
    if request.user.is_authenticated and name == request.user.username:
        return HttpResponseRedirect(origin(request))
    form = AuthenticationForm(initial={"username": name})
    context = {"form": form, "next": origin(request), "out_of_date": True}
    response = render(request, "login.html", context | Login.extra_context, status=403)
    add_never_cache_headers(response)
    return response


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
