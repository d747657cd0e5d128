"""Logging in, and the calls about the account."""

from django.http import HttpRequest, HttpResponse

from reader.feeds import opml
from reader.sync.calls import Call, Json, endpoint, sessionless, text
from reader.sync.passwords import client_with


@sessionless
def log_in(request: HttpRequest) -> HttpResponse:
    """Not throttled: nobody guesses 120 random bits, and one app's retries would shut out the others."""
    form = request.POST or request.GET
    name, password = opml.name(form.get("Email", "")), form.get("Passwd", "").strip()
    client = client_with(password)
    if not client or client.user.username.casefold() != name.casefold():  # phones add a capital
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
