"""What only the real server can show."""

import re
import socket
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from urllib.parse import urlencode

import pytest

from reader.runtime.server import IMAGE_THREADS
from rig.installation import PASSWORD, Installation, eventually
from tests.site import rss

PUBLIC = "https://news.example"
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
TOKEN = {"Cookie": f"csrftoken={'t' * 32}", "X-CSRFToken": "t" * 32, "Origin": PUBLIC}


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("public"), WHYSHELF_BASE_URL=PUBLIC).with_owner()


@pytest.fixture(scope="module")
def port(installation):
    with installation.serving() as server:
        yield int(server.base.rpartition(":")[2])


@pytest.fixture(scope="module")
def ask(port):
    def ask(path, body=None, headers=()):
        connection = HTTPConnection("127.0.0.1", port, timeout=30)
        connection.request("POST" if body else "GET", path, body, {"Host": "news.example"} | dict(headers))
        with connection.getresponse() as response:
            response.text = response.read().decode()
        connection.close()
        return response

    return ask


@pytest.fixture(scope="module")
def signed_in(ask):
    answer = ask("/login/", urlencode({"username": "ada", "password": PASSWORD}), FORM | TOKEN)
    cookie = SimpleCookie("; ".join(answer.headers.get_all("Set-Cookie")))["sessionid"]
    assert cookie["secure"] and cookie["httponly"] and cookie["samesite"] == "Lax"
    return TOKEN | {"Cookie": f"{TOKEN['Cookie']}; sessionid={cookie.value}"}


def test_djangos_deployment_checks_are_clean(installation):
    assert "no issues (0 silenced)" in installation.run("check", "--deploy", "--fail-level", "DEBUG")


def test_only_the_owner_can_read_the_data(installation, signed_in):
    installation.run("backup", "data/copy.sqlite3")
    data = installation.folder / "data"
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in [data, *data.rglob("*")]}
    assert {"secret_key", "whyshelf.sqlite3", "whyshelf.sqlite3-wal", "copy.sqlite3"} <= modes.keys()
    assert set(modes.values()) == {0o600, 0o700}


def test_each_installation_makes_its_own_key(installation, tmp_path):
    Installation(tmp_path).run("check")
    keys = {(folder / "data/secret_key").read_text() for folder in (installation.folder, tmp_path)}
    assert len(keys) == 2 and min(map(len, keys)) >= 50


def test_another_host_name_is_refused_and_errors_tell_nothing(ask, signed_in):
    refused, missing = (
        ask("/login/", headers={"Host": "rebound.example"}),
        ask("/nowhere/", headers=signed_in),
    )
    assert (refused.status, missing.status) == (400, 404)
    assert not re.search("DEBUG|Traceback|URLconf", refused.text + missing.text)
    assert (
        "rebound" not in ask("/settings/", headers=signed_in | {"X-Forwarded-Host": "rebound.example"}).text
    )


def test_behind_a_proxy_a_guesser_cannot_choose_their_address(ask, settings):
    def attempt(chain):
        csrf = {"Cookie": f"csrftoken={'t' * 32}", "X-CSRFToken": "t" * 32, "Origin": PUBLIC}
        return ask("/login/", "username=eve&password=x", FORM | csrf | {"X-Forwarded-For": chain}).status

    answers = [attempt(f"127.1.0.{n}, 127.0.0.7") for n in range(settings.AXES_FAILURE_LIMIT + 1)]
    assert (answers[0], answers[-1], attempt("127.0.0.8")) == (200, 429, 200)


@pytest.mark.parametrize("charset", ["charset=hex", "charset=idna", "charset=utf-7", "charset*=hex''%41"])
def test_a_request_may_name_any_encoding(ask, signed_in, charset):
    headers = signed_in | {"Content-Type": f"text/plain; {charset}"}
    assert ask("/search/?q=%2B2AA-", headers=headers).status == 200


@pytest.mark.parametrize(
    "claim", ["Cookie: ", "Cookie: sessionid=" + "a" * 32, "Authorization: GoogleLogin auth=a"]
)
@pytest.mark.parametrize("framing", ["Content-Length: 900000000", "Transfer-Encoding: chunked"])
def test_a_strangers_huge_body_is_refused_before_it_is_stored(port, framing, claim):
    with socket.create_connection(("127.0.0.1", port), timeout=10) as line:
        line.sendall(f"POST /settings/restore/ HTTP/1.1\r\n{claim}\r\n{framing}\r\n\r\n".encode())
        with suppress(ConnectionError):
            line.sendall(b"10000000\r\n" + b"x" * 3_000_000)
        assert line.recv(100).startswith(b"HTTP/1.1 413")


def test_a_readers_file_is_taken_up_to_its_own_limit(ask, signed_in):
    def upload(size):
        part = '--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
        opml = f"<opml><body>{' ' * size}<outline xmlUrl='no address'/></body></opml>"
        headers = signed_in | {"Content-Type": "multipart/form-data; boundary=b"}
        return ask("/feeds/import/", f"{part}{opml}\r\n--b--\r\n", headers).text

    assert "Refused: 1" in upload(3_000_000)
    assert "larger than the limit" in upload(11_000_000)


@pytest.mark.parametrize("root", ["", "/api/greader.php"])
def test_so_is_an_apps_opml(installation, ask, root):
    headers = FORM | {
        "Authorization": f"GoogleLogin auth={installation.run('app_password', 'phone').strip()}"
    }

    def upload(size):
        opml = f"<opml><body>{' ' * size}<outline xmlUrl='no address'/></body></opml>"
        return ask(f"{root}/reader/api/0/subscription/import", opml, headers).text

    assert upload(3_000_000) == "OK"
    assert "larger than the limit" in upload(11_000_000)


def test_pages_are_served_while_images_hang(installation, ask, signed_in, site):
    release, hanging = threading.Event(), []
    image = site.publish("/slow.gif", lambda request: hanging.append(request) or release.wait(60))
    installation.run(
        "add_feed", site.publish("/rss", rss({"title": "Tide", "description": f"<img src={image}>"}))
    )
    address = re.search(r'/image/[^"]+', ask("/latest/", headers=signed_in).text)[0]
    with ThreadPoolExecutor(120) as browser:
        try:
            images = [browser.submit(ask, address, headers=signed_in) for _ in range(120)]
            eventually(lambda: len(hanging) >= IMAGE_THREADS)
            assert "Tide" in ask("/latest/", headers=signed_in).text
            assert not any(each.done() for each in images)
        finally:
            release.set()
    assert {each.result().status for each in images} == {204}
