"""What may come between a request and its feed."""

import tracemalloc

import brotli
import pytest
from urllib3.response import zstd

from reader.errors import Refusal
from reader.fetch.client import fetch
from tests.site import Site, rss

LOOPBACK = "127.0.0.0/8"
CODINGS = {"br": lambda data: brotli.compress(data, quality=1, lgwin=24), "zstd": zstd.compress}


def test_a_cookie_lasts_for_one_fetch_and_stays_with_its_host(site):
    with Site("127.0.1.1") as other:
        site.publish("/b", status=302, headers={"Location": other.publish("/c", b"news")})
        url = site.publish("/a", status=302, headers={"Location": "/b", "Set-Cookie": "visitor=1; Path=/"})
        assert [fetch(url, LOOPBACK).body for _ in range(2)] == [b"news"] * 2
    assert [headers["Cookie"] for _, headers in site.requests] == [None, "visitor=1"] * 2
    assert [headers["Cookie"] for _, headers in other.requests] == [None] * 2


@pytest.mark.parametrize("coding", CODINGS)
def test_a_coding_is_unpacked_up_to_the_limit_and_no_further(site, coding):
    def publish(data):
        return site.publish("/f", CODINGS[coding](data), headers={"Content-Encoding": coding})

    assert fetch(publish(b"news" * 250_000), LOOPBACK, max_bytes=1_000_000).body == b"news" * 250_000
    url = publish(bytes(100_000_000))
    tracemalloc.start()
    with pytest.raises(Refusal, match="limit of 1 MB"):
        fetch(url, LOOPBACK, max_bytes=1_000_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


def test_interim_answers_are_passed_over(site):
    hints = b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\nHTTP/1.1 102 Processing\r\n\r\n"
    final = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nnews\r\n0\r\n\r\n"
    response = fetch(site.publish("/f", lambda handler: handler.wfile.write(hints * 2 + final)), LOOPBACK)
    assert (response.status, response.body, response.headers.get("Link")) == (200, b"news", None)


def forwarding(content):
    return f'<html><head><META content="{content}" HTTP-EQUIV=Refresh></head></html>'.encode()


@pytest.mark.parametrize(
    ("content", "home"),
    [("0; url=/new?a&amp;b", "/new?a&b"), ("0;URL='new?a&b#top'", "/new?a&b"), ("3, /new?a&b", "/old")],
)
def test_a_meta_refresh_is_followed_and_an_instant_one_is_a_move(site, content, home):
    site.publish("/new?a&b", b"news", headers={"ETag": "1"})
    response = fetch(site.publish("/old", forwarding(content), "text/html"), LOOPBACK)
    assert (response.body, response.home, response.headers.get("ETag")) == (b"news", site.base + home, None)


@pytest.mark.parametrize(
    "page",
    [
        *map(forwarding, ["5", "5; url=", "0; url=/page", "600; url=/new", "0; url=app://open"]),
        b'<html><head><noscript><meta http-equiv="refresh" content="0; url=/new"></noscript></head></html>',
        rss().replace(b"</channel>", b"<![CDATA[ > %s ]]></channel>" % forwarding("0; url=/new")),
    ],
)
def test_a_page_that_does_not_forward_is_the_answer(site, page):
    assert fetch(site.publish("/page", page, "text/html"), LOOPBACK).body == page


def test_a_meta_refresh_passes_the_guard(site):
    page = forwarding(f"0; url={site.publish('/secret', b'secret')}")
    with Site("127.0.1.1") as outer, pytest.raises(Refusal, match="WHYSHELF_FETCH_NETWORKS"):
        fetch(outer.publish("/", page, "text/html"), "127.0.1.0/24")
    assert site.requests == []
