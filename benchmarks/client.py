"""Timing a running server from outside."""

import http.client
import os
import re
import time
from collections.abc import Callable
from http.cookies import SimpleCookie
from urllib.parse import urlencode, urlsplit

from urllib3 import encode_multipart_formdata


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def resident_megabytes(pid: int) -> float:
    with open(f"/proc/{pid}/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmRSS")) / 1000


def processor_seconds(pid: int) -> float:
    with open(f"/proc/{pid}/stat") as stat:
        user, system = stat.read().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


class Client:
    """Keeps cookies, follows no redirect, and opens a connection for each request. An error raises."""

    def __init__(self, base: str) -> None:
        self._address, self.cookies, self.headers = urlsplit(base).netloc, SimpleCookie(), {}

    def request(
        self, path: str, form: dict | str | bytes | None = None, method: str = "", **headers: str
    ) -> str:
        cookies = "; ".join(
            f"{name}={morsel.coded_value}" for name, morsel in self.cookies.items() if morsel.value
        )
        body = urlencode(form, doseq=True) if isinstance(form, dict) else form
        headers = (
            {"Cookie": cookies, "Content-Type": "application/x-www-form-urlencoded"} | self.headers | headers
        )
        connection = http.client.HTTPConnection(self._address, timeout=300)
        connection.request(method or ("GET" if form is None else "POST"), path, body, headers)
        with connection.getresponse() as response:
            text = response.read().decode(errors="replace")
        connection.close()
        if response.status >= 400:
            raise RuntimeError(f"{path} answered {response.status}")
        for cookie in response.headers.get_all("Set-Cookie", []):
            self.cookies.load(cookie)
        return text

    def log_in(self, name: str, password: str, page: str = "/login/", action: str = "/login/") -> "Client":
        field, token = re.search(r'name="(csrf\w*)" value="([^"]+)', self.request(page)).groups()
        self.request(action, {field: token, "username": name, "password": password})
        return self

    def press(self, path: str, **form: object) -> str:
        """A button, as htmx sends it."""
        return self.request(
            path, form, **{"X-CSRFToken": self.cookies["csrftoken"].value, "HX-Request": "true"}
        )

    def upload(self, path: str, name: str, content: str) -> str:
        token = self.cookies["csrftoken"].value
        body, kind = encode_multipart_formdata({"csrfmiddlewaretoken": token, "file": (name, content)})
        return self.request(path, body, **{"Content-Type": kind})

    def edition(self) -> list[str]:
        """The ids of the front page's cards, as the page's script sends them."""
        return re.search(r'name="ids" value="([^"]+)', self.request("/"))[1].split("-")

    def press_on(self, edition: list[str], path: str, **form: object) -> None:
        """A press on the first screen, until the cards below it are drawn anew."""
        self.press(path, shown="-".join(edition), **form)
        self.press("/further/", shown="-".join(edition[:7]), size=len(edition) - 7)
