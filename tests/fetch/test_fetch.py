import gzip
import shutil
import ssl
import subprocess
import time
import tracemalloc
from contextlib import suppress

import pytest

from reader.errors import Refusal
from reader.fetch.client import Declined, fetch
from tests.site import Site

LOOPBACK = "127.0.0.0/8"


def redirect(site, path, to, status=301):
    return site.publish(path, status=status, headers={"Location": to})


def test_a_compressed_page_arrives_decoded_and_the_request_is_honest(site):
    url = site.publish("/f", gzip.compress(b"news"), "text/xml", headers={"Content-Encoding": "gzip"})
    response = fetch(url, LOOPBACK)
    assert (response.url, response.content_type, response.body) == (url, "text/xml", b"news")
    assert site.requests[0][1]["User-Agent"].startswith("Whyshelf/")


def test_spaces_and_accents_in_addresses_are_encoded(site):
    site.publish("/caf%C3%A9%20news", b"news")
    assert fetch(site.base + "/café news", LOOPBACK).body == b"news"
    assert fetch(redirect(site, "/old", "/café news".encode().decode("latin-1")), LOOPBACK).body == b"news"


def test_the_guard_checks_the_address_and_each_redirect(site):
    inner = site.publish("/secret", b"secret")
    with Site("127.0.1.1") as outer:
        for url in (inner, redirect(outer, "/f", inner)):
            with pytest.raises(Refusal, match="WHYSHELF_FETCH_NETWORKS"):
                fetch(url, "127.0.1.0/24")
    assert site.requests == []


@pytest.mark.parametrize("to", ["file:///nowhere", "http://[", "http://127.0.0.1:port/", "/f"])
def test_a_redirect_that_leads_nowhere_is_refused(site, to):
    with pytest.raises(Refusal, match="address"):
        fetch(redirect(site, "/f", to), LOOPBACK)


def test_only_an_unbroken_run_of_permanent_redirects_moves_home(site):
    end = site.publish("/d", b"news")
    redirect(site, "/c", "/d")
    second = redirect(site, "/b", "/c", 302)
    response = fetch(redirect(site, "/a", "b", 308), LOOPBACK)
    assert (response.url, response.home) == (end, second)


def test_credentials_stay_with_their_origin(site):
    with Site() as other:
        redirect(site, "/b", other.publish("/c", b"news"))
        url = redirect(site, "/a", "/b").replace("//", "//ada:p%40ss@")
        response = fetch(url, LOOPBACK)
    assert [headers["Authorization"] for _, headers in site.requests] == ["Basic YWRhOnBAc3M="] * 2
    assert "Authorization" not in other.requests[0][1]
    assert response.home == url.removesuffix("/a") + "/b"


@pytest.mark.parametrize("password", ["hunter2", "hunter2/x", "hunter2#x", "hunter2\n"])
def test_errors_never_quote_a_password(site, password):
    with pytest.raises(Refusal) as refusal:
        fetch(site.base.replace("//", f"//ada:{password}@"), LOOPBACK)
    assert "hunter2" not in str(refusal.value)


def test_proxies_and_netrc_are_ignored(site, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login ada password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with Site() as proxy:
        monkeypatch.setenv("http_proxy", proxy.base)
        monkeypatch.setenv("no_proxy", "")
        fetch(site.publish("/f", b"news"), LOOPBACK)
    assert proxy.requests == []
    assert "Authorization" not in site.requests[0][1]


@pytest.mark.parametrize(
    ("opening", "drop"),
    [(b"", b""), (b"HTTP/1.0 200 OK\r\nX-Slow: ", b"x"), (b"HTTP/1.0 200 OK\r\n\r\n", b"x")],
    ids=["hangs", "drips headers", "drips the body"],
)
def test_a_slow_server_is_cut_off(site, opening, drop):
    def drip(handler):
        with suppress(OSError):
            handler.wfile.write(opening)
            for _ in range(40):
                handler.wfile.write(drop)
                time.sleep(0.05)
            finished.append(True)

    finished = []
    with pytest.raises(Refusal, match="too long"):
        fetch(site.publish("/f", drip), LOOPBACK, seconds=0.2)
    assert not finished


def test_a_compressed_bomb_is_refused_without_being_unpacked(site):
    bomb = gzip.compress(gzip.compress(bytes(10_000_000)) * 30)
    url = site.publish("/f", bomb, headers={"Content-Encoding": "gzip, gzip"})
    tracemalloc.start()
    with pytest.raises(Refusal, match="limit of 1 MB"):
        fetch(url, LOOPBACK, max_bytes=1_000_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


def test_half_an_answer_is_no_answer(site):
    with pytest.raises(Refusal, match="cut short"):
        fetch(site.publish("/f", b"half", headers={"Content-Length": 8}), LOOPBACK)


def test_an_error_keeps_its_status(site):
    with pytest.raises(Declined, match="nothing at this address") as refusal:
        fetch(site.base + "/missing", LOOPBACK)
    assert refusal.value.status == 404


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_https_checks_the_certificate_and_its_name(tmp_path, monkeypatch):
    pem = tmp_path / "site.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=site -addext"
    command = [*make.split(), "subjectAltName=DNS:localhost", "-keyout", pem, "-out", pem]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    site = Site()
    site._server.socket = context.wrap_socket(site._server.socket, server_side=True)
    by_number = site.publish("/f", b"news").replace("http", "https")
    by_name = by_number.replace("127.0.0.1", "localhost")
    with site:
        with pytest.raises(Refusal, match="not trusted"):
            fetch(by_name, LOOPBACK)
        monkeypatch.setattr("reader.fetch.client._tls", lambda: ssl.create_default_context(cafile=pem))
        assert fetch(by_name, LOOPBACK).body == b"news"
        with pytest.raises(Refusal, match="mismatch"):
            fetch(by_number, LOOPBACK)
