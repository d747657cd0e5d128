"""Who is calling, and the form of an answer. Also logging in."""

from collections.abc import Callable
from functools import wraps

from django.http import HttpRequest, HttpResponse

from reader.errors import Refusal
from reader.sync.clients import client_with, is_valid
from reader.sync.requests import Call, Json, View, as_json, sessionless
from reader.text import plain


def is_app(authorization: str) -> bool:
    """Whether this header would let a call in."""
    return is_valid(_password(authorization))


def _password(authorization: str) -> str:
    scheme, _, password = authorization.partition("auth=")
    return password if scheme.strip().lower() == "googlelogin" else ""


def endpoint(answer: Callable[..., Json | HttpResponse | None]) -> View:
    """`answer` takes a Call. A write returns nothing."""

    @wraps(answer)
    def view(request: HttpRequest, **path: str) -> HttpResponse:
        if not (client := client_with(_password(request.headers.get("Authorization", "")))):
            return text("Unauthorized", 401, {"X-Reader-Google-Bad-Token": "true"})
        try:
            result = answer(Call(request, client), **path)
        except Refusal as refusal:
            return text(str(refusal), 400)
        if isinstance(result, dict):
            return as_json(result)
        return result or text("OK")

    return sessionless(view)


def text(body: str, status: int = 200, headers: dict[str, str] | None = None) -> HttpResponse:
    return HttpResponse(body, content_type="text/plain; charset=utf-8", status=status, headers=headers)


@sessionless
def log_in(request: HttpRequest) -> HttpResponse:
    """Not throttled: nobody guesses 120 random bits, and one app's retries would shut out the others."""
    form = request.POST or request.GET
    name, password = plain.name(form.get("Email", "")), form.get("Passwd", "").strip()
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
