"""Every route in the URLconf, so that a new one is tested without being listed."""

import re

from django.urls import URLResolver, get_resolver

_PARAMETER = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")


def _walk(patterns, prefix="/"):
    for each in patterns:
        route = prefix + _PARAMETER.sub(r"{\1\2}", str(each.pattern).strip("^$"))
        yield from _walk(each.url_patterns, route) if isinstance(each, URLResolver) else [route]


ROUTES = list(_walk(get_resolver().url_patterns))
FEVER = [route for route in ROUTES if "fever" in route]
SYNC = [route for route in ROUTES if route.startswith(("/reader/api/", "/accounts/", "/api/greader"))] + FEVER
ADMIN = [route for route in ROUTES if route.startswith("/admin/")]
PAGES = [route for route in ROUTES if route not in SYNC + ADMIN]


def filled(route, value):
    return re.sub(r"\{\w+\}", lambda _: str(value), route)


def whole(response):
    """Everything that a response tells its caller."""
    return f"{response.headers} {response.cookies} {response.getvalue().decode(errors='replace')}"
