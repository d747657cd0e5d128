import select
import socket

import pytest

from reader.errors import Refusal
from reader.fetch.client import fetch
from reader.fetch.guard import NoAnswer
from reader.runtime.environment import fetch_proxy
from tests.site import Site


def relay(handler):
    host, _, port = handler.path.rpartition(":")
    with socket.create_connection((host, port)) as far:
        handler.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
        other = {far: handler.connection, handler.connection: far}
        while data := (ready := select.select([*other], [], [])[0][0]).recv(65536):
            other[ready].sendall(data)


@pytest.fixture
def proxy(monkeypatch, site):
    """It leads to `site` alone, and is itself outside the networks that these tests allow."""
    with Site("127.0.2.1") as running:
        running.publish(site.base.removeprefix("http://"), relay)
        monkeypatch.setenv("WHYSHELF_FETCH_PROXY", running.base.replace("//", "//ada:p%40ss@"))
        yield running


def test_the_proxy_gets_the_checked_address_and_the_site_gets_its_name(site, proxy):
    url = site.publish("/f", b"news").replace("127.0.0.1", "localhost")
    assert fetch(url, "127.0.0.1/32").body == b"news"
    [(target, to_proxy)], [(_, to_site)] = proxy.requests, site.requests
    assert (f"http://{target}", to_proxy["Proxy-Authorization"]) == (site.base, "Basic YWRhOnBAc3M=")
    assert to_site["Host"].startswith("localhost:") and "Proxy-Authorization" not in to_site


def test_the_proxy_is_never_asked_for_what_the_guard_forbids(site, proxy):
    for url in proxy.base, site.publish("/f", status=302, headers={"Location": proxy.base}):
        with pytest.raises(Refusal, match="WHYSHELF_FETCH_NETWORKS"):
            fetch(url, "127.0.0.1/32")
    assert [f"http://{target}" for target, _ in proxy.requests] == [site.base]


@pytest.mark.parametrize(("status", "message"), [(407, "name and password"), (403, "did not connect")])
def test_a_proxy_that_refuses_is_named_and_not_passed_by(site, proxy, status, message):
    proxy.publish(site.base.removeprefix("http://"), status=status)
    with pytest.raises(NoAnswer, match=f"The proxy.*{message}"):
        fetch(site.publish("/f", b"news"), "127.0.0.1/32")
    assert site.requests == []


@pytest.mark.parametrize("value", ["socks5://ada:secret@host:1080", "host:3128", "http://ada:secret#@host"])
def test_a_malformed_setting_is_named_without_its_password(monkeypatch, value):
    monkeypatch.setenv("WHYSHELF_FETCH_PROXY", value)
    with pytest.raises(SystemExit, match="WHYSHELF_FETCH_PROXY must be") as stop:
        fetch_proxy()
    assert "secret" not in str(stop.value)
