"""Whatever a request holds, the answer is never a server error."""

from urllib.parse import quote

import pytest
from django.http import QueryDict

from reader.subscriptions.following import subscribe
from tests.security.account import Caller
from tests.security.routes import ADMIN, PAGES, ROUTES, SYNC, filled

HUGE = "9" * 30
# None of these can be read as the name of a host.
ODD = ["", "a\0b", "-1", "9" * 17, HUGE, "//[²٣\u202e\U0001f600\uffff", "z" * 5000]
MORE = {
    "key": [f"source:{HUGE}", f"similar:{'9' * 18}", "pin:", "kw:\0", 'phrase:" OR *', "freshness"],
    "mark": [f"{HUGE} saved on", "٣ saved on", "1 \0 on"],
    "at": ["0001-01-01T00:00:00+00:00", "2027-13-45T00:00:00+00:00"],
    "ids": ["zzzzzzzzzzzz-0--"],
    "last": ["1e18", "-1e11", "nan"],
    "factor": ["nan"],
    "before": ["0001-01-01"],
    "q": ['"', "* NEAR( -", "' & !:*", "\\"],
}


@pytest.fixture
def asked(monkeypatch):
    """The fields that views look for, so that a new field is tested without being listed."""
    names = set()

    def watch(method):
        original = getattr(QueryDict, method)
        monkeypatch.setattr(
            QueryDict,
            method,
            lambda self, name, *rest: names.add(name) or original(self, name, *rest),
        )

    for method in "get", "getlist":
        watch(method)
    return names


def faults(caller, requests):
    answers = ((request, caller.send(*request)) for request in requests)
    return "\n".join(
        sorted(
            {
                f"{method} {path[:80]}: {answer.exc_info and answer.exc_info[1]!r}"[:200]
                for (method, path, *_), answer in answers
                if answer.status_code >= 500
            }
        )
    )


@pytest.mark.parametrize("routes", [PAGES, SYNC], ids=["pages", "sync"])
def test_any_value_in_any_field(bob, asked, routes):
    caller, forms = Caller(bob), bob.forms()[:3]

    def requests():
        for route in routes:
            subscribe(bob.user, bob.url, folder="News")  # a route before may have left it
            for method in ["POST"] if route in SYNC else ["GET", "POST"]:
                path, tried = bob.path(route), {"csrfmiddlewaretoken"}
                yield method, path, {}
                for form in forms:
                    asked.clear()
                    yield method, path, form
                    for name in sorted(asked - tried):
                        tried.add(name)
                        yield from ((method, path, form | {name: odd}) for odd in ODD + MORE.get(name, []))

    assert not faults(caller, requests())


def test_any_value_in_any_address(owner):
    paths = [
        filled(route, quote(odd))
        for route in ROUTES
        for odd in ("0", HUGE, "a\0b", "é.\uffff")
        if "{" in route
    ]
    assert not faults(Caller(owner), ((method, path) for path in paths for method in ("GET", "POST")))


@pytest.mark.django_db(transaction=True)  # or a failed query would spoil the test's own transaction
def test_any_value_in_the_admins_lists(owner):
    lists = [route for route in ADMIN if route.count("/") == 4 and "{" not in route]
    names = ["q", "o", "p", "user__id__exact", "feed__id__exact", "published__gte", "language", "id__in"]
    requests = [("GET", path, {name: odd}) for path in lists for name in names for odd in ("a\0b", HUGE)]
    for action in "refresh_now", "train_now", "stop_now", "delete_selected":
        for odd in "a\0b", "x", HUGE:
            requests += [("POST", path, {"action": action, "_selected_action": odd}) for path in lists]
    assert not faults(Caller(owner), requests)


@pytest.mark.parametrize("path", ["/feeds/import/", "/settings/restore/"])
def test_any_file(bob, path):
    for data in b"", b"\0\xff" * 50, b"[" * 100_000, b"<a>" * 100_000, b'{"items": [1, {"title": 2}]}':
        assert Caller(bob).upload(path, data).status_code in (200, 400)
