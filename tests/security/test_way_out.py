"""Whatever a reader or a feed names is fetched through the guard."""

import ast
from pathlib import Path

import pytest

import reader
from reader.ingest.fulltext import fetch_due_texts
from reader.ingest.refresh import refresh
from reader.models import Article, Feed
from reader.subscriptions.following import subscribe
from reader.web.views.images import proxied
from tests.security.account import Caller
from tests.site import Site

NETWORKING = (
    *("socket", "ssl", "http.client", "urllib.request", "urllib3", "requests", "requests_hardened", "httpx"),
    *("aiohttp", "asyncio", "ftplib", "smtplib", "huggingface_hub"),
    "feedparser",  # which fetches any text that looks like an address
)
ALLOWED = {
    "fetch/guard.py": {"socket"},
    "fetch/client.py": {"ssl", "http.client", "urllib3", "urllib.request"},
    "fetch/deadline.py": {"socket"},  # only to shut down the client's
    "fetch/proxy.py": {"socket"},  # called by the guard
    "parse/rss.py": {"feedparser"},  # given a stream
    "similarity/model.py": {"huggingface_hub"},  # the model that the operator names
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from (f"{getattr(node, 'module', '')}.{each.name}.".lstrip(".") for each in node.names)


def test_nothing_else_imports_a_way_to_connect():
    root, found = Path(reader.__file__).parent, {}
    for path in root.rglob("*.py"):
        if used := {way for name in imports(path) for way in NETWORKING if name.startswith(f"{way}.")}:
            found[path.relative_to(root).as_posix()] = used
    assert found == ALLOWED


def add_on_the_page(bob, url):
    Caller(bob).send("POST", "/feeds/add/", {"address": url})


def add_in_a_client(bob, url):
    Caller(bob).send("POST", "/reader/api/0/subscription/quickadd", {"quickadd": url})


def refresh_it(bob, url):
    refresh(Feed.objects.filter(pk=subscribe(bob.user, url).feed_id))


def fetch_full_text(bob, url):
    Article.objects.update(link=url)
    Caller(bob).send("POST", bob.path("/articles/{pk}/full-text/"))
    fetch_due_texts()


def show_as_image(bob, url):
    Caller(bob).send("GET", proxied(bob.user.pk, url))


@pytest.mark.parametrize(
    "act", [add_on_the_page, add_in_a_client, refresh_it, fetch_full_text, show_as_image]
)
def test_a_server_outside_the_allowed_networks_hears_nothing(act, bob, site, settings, transactional_db):
    settings.FETCH_NETWORKS = "127.0.0.1/32"
    with Site("127.0.0.2") as inner:
        target = inner.publish("/rss", bob.file)
        link = f'<html><link rel="alternate" type="application/rss+xml" href="{target}"></html>'
        act(bob, target)
        act(bob, site.publish("/away", status=302, headers={"Location": target}))
        act(bob, site.publish("/page", link.encode(), "text/html"))
        assert "/away" in dict(site.requests) and inner.requests == []


@pytest.mark.parametrize(
    ("path", "said", "served"),
    [
        ("/a", "image/png, text/html", "image/png"),
        ("/a", "IMAGE/SVG+XML; charset=utf-8", "image/svg+xml"),
        ("/a.png", "application/octet-stream", None),
        ("/a.html", "application/octet-stream", None),
        ("/a.png", "text/html; x=image/png", None),
        ("/a.png", "text/javascript", None),
        ("/a.png", "image/", None),
    ],
)
def test_the_proxy_serves_a_file_only_as_an_image(signed_in, user, site, path, said, served):
    response = signed_in.get(proxied(user.pk, site.publish(path, b"<script>alert(1)</script>", said)))
    assert (response["Content-Type"] if response.content else None) == served
    assert not served or response["Content-Security-Policy"].startswith("sandbox;")
