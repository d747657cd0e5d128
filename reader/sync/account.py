"""Logging in, and the calls about the account."""

from axes.handlers.proxy import AxesProxyHandler
from django.contrib.auth.signals import user_login_failed
from django.http import HttpRequest, HttpResponse, QueryDict

from reader.feeds import opml
from reader.sync.calls import Call, Json, endpoint, sessionless, text
from reader.sync.passwords import client_with


@sessionless
def log_in(request: HttpRequest) -> HttpResponse:
    form = request.POST or request.GET
    name, password = opml.name(form.get("Email", "")), form.get("Passwd", "").strip()
    # axes records a failed attempt's fields, and a wrong Passwd is often the account's real password.
    request.GET = request.POST = QueryDict()
    # Counted apart, or a phone that retries a revoked password would shut its reader out of the pages.
    credentials = {"username": f"{name.casefold()} (sync)"}
    if not AxesProxyHandler.is_allowed(request, credentials):
        return text("Error=TooManyAttempts\n", 429)
    client = client_with(password)
    if not client or client.user.username.casefold() != name.casefold():  # phones add a capital
        user_login_failed.send(__name__, credentials=credentials, request=request)
        return text("Error=BadAuthentication\n", 401)
    return text("".join(f"{field}={password}\n" for field in ("SID", "LSID", "Auth")))


@endpoint
def token(call: Call) -> HttpResponse:
    """Clients ask for this and send it back as T, which is not checked: the header alone authenticates."""
    return text("whyshelf")


@endpoint
def user_info(call: Call) -> Json:
    user = call.user
    return {
        "userId": str(user.pk),
        "userProfileId": str(user.pk),
        "userName": user.username,
        "userEmail": user.email,
    }
