"""Reads a running Miniflux or Google Reader API server. It only reads, and keeps the password in memory."""

import re
from base64 import b64encode
from collections.abc import Iterator
from typing import Any, TypeVar
from urllib.parse import quote, urlencode, urljoin

import msgspec
from django.conf import settings
from msgspec import Struct

from reader.errors import Refusal
from reader.fetch import guard
from reader.fetch.address import credentials, origin, tidy, without_credentials
from reader.fetch.client import Declined, call
from reader.parse import opml
from reader.parse.opml import Outline
from reader.portability.moving.belongings import MAX_ITEMS, Belongings, Progress
from reader.portability.moving.formats import GoogleItem, MinifluxFeed, MinifluxItem
from reader.portability.moving.items import Item, Origin
from reader.text import plain

PAGE = 250  # articles a request
SIGN_IN_SECONDS, PAGE_SECONDS = 10, 120

STATE, ITEM = "user/-/state/com.google/", "tag:google.com,2005:reader/item/"
# What people paste after the server's own address: an API's path, or a page of Miniflux or FreshRSS.
_TAIL = re.compile(r"/(?:v1|reader/api/0|accounts/ClientLogin|i|unread|starred|feeds|settings|keys|login)$")
_FULL_WIDTH = str.maketrans("＆＜＞？＼／，；", "&<>?\\/,;")

T = TypeVar("T")


class _NotTheApi(Refusal):
    def __init__(self) -> None:
        super().__init__("The server’s answer was not what its API should give.")


class Server:
    def __init__(self, base: str, headers: dict[str, str]) -> None:
        self.base, self.headers = base, headers

    def read(self, into: Belongings, progress: Progress) -> None:
        try:
            into.outlines = self._feeds()
            opml.check_length(into.outlines)
            for items, total in self._pages():
                into.add(items)
                progress("Reading articles", min(into.count, total), total)
        except Declined as error:
            raise Refusal(
                f"The server stopped answering (HTTP {error.status}), so nothing was copied."
            ) from None

    def _feeds(self) -> list[Outline]:
        raise NotImplementedError

    def _pages(self) -> Iterator[tuple[list[Item], int]]:
        """Each with the number of items in all."""
        raise NotImplementedError

    def send(self, path: str, form: dict[str, Any] | None = None, seconds: float = PAGE_SECONDS) -> bytes:
        return call(self.base + path, settings.FETCH_NETWORKS, self.headers, form, seconds)

    def ask(
        self, kind: type[T], path: str, form: dict[str, Any] | None = None, seconds: float = PAGE_SECONDS
    ) -> T:
        try:
            text = self.send(path, form, seconds).decode(errors="replace")
            return msgspec.json.decode(text, type=kind, strict=False)
        except (msgspec.DecodeError, RecursionError):
            raise _NotTheApi from None


class _Account(Struct):
    username: str


class _Entries(Struct):
    total: int
    entries: list[MinifluxItem] | None = None


class _Miniflux(Server):
    def _feeds(self) -> list[Outline]:
        feeds = self.ask(list[MinifluxFeed], "/v1/feeds")
        self.addresses = {feed.id: _with_login(feed) for feed in feeds}
        return [
            Outline(
                self.addresses[feed.id],
                plain.name(feed.title),
                plain.name(feed.category.title if feed.category else ""),
                paused=feed.disabled,
                lost=_lost(feed),
            )
            for feed in feeds
        ]

    def _pages(self) -> Iterator[tuple[list[Item], int]]:
        """By id and not by offset, so that entries which arrive or go meanwhile shift nothing."""
        after = done = 0
        while True:
            page = self.ask(
                _Entries, f"/v1/entries?order=id&direction=asc&limit={PAGE}&after_entry_id={after}"
            )
            if not (entries := [entry for entry in page.entries or [] if entry.id > after]):
                return
            for entry in entries:
                entry.feed.feed_url = self.addresses.get(entry.feed.id, entry.feed.feed_url)
            yield [entry.item() for entry in entries], done + page.total
            after, done = max(entry.id for entry in entries), done + len(entries)


def _with_login(feed: MinifluxFeed) -> str:
    if not feed.username:
        return feed.feed_url
    login = f"{quote(feed.username, safe='')}:{quote(feed.password, safe='')}"
    return without_credentials(feed.feed_url).replace("//", f"//{login}@", 1)


def _lost(feed: MinifluxFeed) -> tuple[str, ...]:
    filters = (
        feed.blocklist_rules,
        feed.keeplist_rules,
        feed.block_filter_entry_rules,
        feed.keep_filter_entry_rules,
    )
    had = {
        opml.FILTERS: any(filters),
        opml.FULL_TEXT: feed.crawler,
        opml.REQUESTS: feed.cookie,
        "rewrite rules": feed.rewrite_rules or feed.urlrewrite_rules,
    }
    return tuple(name for name, value in had.items() if value)


class _Folder(Struct):
    id: str = ""
    label: str | None = None


class _Subscription(Struct, rename="camel"):
    id: str
    url: str | None = None
    title: str | None = None
    html_url: str | None = None
    categories: list[_Folder] | None = None

    @property
    def address(self) -> str:
        return self.url or self.id.removeprefix("feed/")

    @property
    def folders(self) -> list[str]:
        """As the labels of its items name them."""
        return [each.id.partition("/label/")[2] for each in self.categories or []]


class _Subscriptions(Struct):
    subscriptions: list[_Subscription] | None


class _Reference(Struct):
    id: str | int


class _References(Struct, rename="camel"):
    item_refs: list[_Reference] | None = None
    continuation: str | int | None = None


class _Items(Struct):
    items: list[GoogleItem] | None


class _GoogleReader(Server):
    """It lists ids and then asks for their contents, as Miniflux has no `stream/contents`."""

    PICKS, KEPT = "feed/top-picks", "feed/saved"  # Whyshelf lists these two as feeds

    def _feeds(self) -> list[Outline]:
        listed = self.ask(_Subscriptions, "/subscription/list?output=json").subscriptions or []
        self.feeds = {each.id: each for each in listed if each.id not in (self.PICKS, self.KEPT)}
        outlines = []
        for feed in self.feeds.values():
            folder = (feed.categories[0].label or feed.folders[0]) if feed.categories else ""
            lost = ("other folders",) if len(feed.folders) > 1 else ()
            outlines.append(
                Outline(
                    feed.address,
                    _narrowed(plain.name(feed.title or "")),
                    _narrowed(plain.name(folder)),
                    lost=lost,
                )
            )
        return outlines

    def _pages(self) -> Iterator[tuple[list[Item], int]]:
        everything, starred = self._ids(s=STATE + "reading-list"), self._ids(s=STATE + "starred")
        unread = self._ids(s=STATE + "reading-list", xt=STATE + "read")
        ids, token = (
            sorted(everything | starred | unread),
            self.send("/token").decode(errors="replace").strip(),
        )
        for start in range(0, len(ids), PAGE):
            form = {"T": token, "output": "json", "i": [ITEM + each for each in ids[start : start + PAGE]]}
            rows = self.ask(_Items, "/stream/items/contents?output=json", form).items or []
            yield [self._item(row, unread, starred) for row in rows if row.stream != self.PICKS], len(ids)

    def _item(self, row: GoogleItem, unread: set[str], starred: set[str]) -> Item:
        item, number = row.item(), _hexadecimal(row.id or "")
        item.starred |= number in starred
        item.is_read = number not in unread or any(
            name.endswith("/com.google/read") for name in row.categories or []
        )
        if feed := self.feeds.get(row.stream):
            item.origin = Origin(feed.address, feed.title or "", feed.html_url or "")
            item.labels = [label for label in item.labels if label not in feed.folders]
        item.title, item.labels = _narrowed(item.title), [*map(_narrowed, item.labels)]
        item.authors = [*map(_narrowed, item.authors)]
        return item

    def _ids(self, **stream: str) -> set[str]:
        found: set[str] = set()
        query = {"output": "json", "n": "50000", **stream}
        while len(found) <= MAX_ITEMS:
            page, before = self.ask(_References, f"/stream/items/ids?{urlencode(query)}"), len(found)
            found.update(_hexadecimal(each.id) for each in page.item_refs or [])
            if not page.continuation or len(found) == before:
                return found
            query["c"] = str(page.continuation)
        raise Refusal(f"The server has more than the limit of {MAX_ITEMS:,} articles.")


def _narrowed(text: str) -> str:
    """Servers send full-width stand-ins for characters that trouble apps. Some scripts really use them."""
    return text if plain.UNSPACED.search(text) else text.translate(_FULL_WIDTH)


def _hexadecimal(name: str | int) -> str:
    """An item's id as its long form ends. Lists give it in decimal."""
    if re.fullmatch("-?[0-9]{1,20}", str(name)):
        return f"{int(name) % 2**64:016x}"
    return str(name).removeprefix(ITEM).zfill(16)


def sign_in(address: str, login: str, password: str) -> Server:
    """Tries Miniflux's own API first, as it tells more. `password` may be a Miniflux API key."""
    if credentials(url := tidy(address)):
        raise Refusal("Give the name and password on their own, not in the address.")
    if not password:
        raise Refusal("Give the password, or an API key.")
    typed = url.partition("?")[0].rstrip("/")
    errors: list[Declined] = []
    for base in dict.fromkeys([_TAIL.sub("", typed), typed]):
        attempts = [(_with_password, base), (_with_key, base), (_client_login, base)]
        for attempt, root in [*attempts, (_client_login, f"{base}/api/greader.php")]:
            try:
                return attempt(root, login, password)
            except Declined as error:
                errors.append(error)
                if attempt is _client_login and error.status == 401:  # another try would count as a guess
                    break
            except _NotTheApi:
                continue
            except guard.NoAnswer as error:
                raise Refusal(f"{error}{_advice(str(error), address)}") from None
    raise _why_not(typed, errors)


def _advice(error: str, address: str) -> str:
    if guard.SETTING in error:
        return " For a server at home, start Whyshelf with a value such as public,192.168.0.0/16."
    return "" if "://" in address else " If the server has no certificate, start its address with http://."


def _why_not(url: str, errors: list[Declined]) -> Refusal:
    statuses = {error.status for error in errors}
    if 429 in statuses:
        return Refusal("The server has had too many tries. Wait a while, then try again.")
    if 401 in statuses:
        return Refusal(
            "The server did not accept that name and password. FreshRSS wants the API password from your"
            " profile, and Whyshelf an app password."
        )
    for error in errors:
        onward = re.match(r"https?://[\w.:-]+", urljoin(url, error.headers.get("Location", "")))
        if onward and origin(onward[0]) != origin(url):
            return Refusal(
                f"The address redirects to {onward[0]}. If that is your reader, give that address."
            )
    return Refusal(
        "No Miniflux or Google Reader API answers at that address. Check it, and that the API is on."
    )


def _with_password(base: str, login: str, password: str) -> Server:
    basic = b64encode(f"{login}:{password}".encode(errors="replace")).decode()
    return _miniflux(base, {"Authorization": f"Basic {basic}"})


def _with_key(base: str, login: str, key: str) -> Server:
    if not (key.isascii() and key.isprintable()):
        raise _NotTheApi
    return _miniflux(base, {"X-Auth-Token": key.strip()})


def _miniflux(base: str, headers: dict[str, str]) -> Server:
    server = _Miniflux(base, headers)
    server.ask(_Account, "/v1/me", seconds=SIGN_IN_SECONDS)
    return server


def _client_login(base: str, login: str, password: str) -> Server:
    answer = Server(base, {}).send(
        "/accounts/ClientLogin", {"Email": login, "Passwd": password}, SIGN_IN_SECONDS
    )
    if not (token := re.search(rb"(?m)^Auth=([ -~]+)", answer)):
        raise _NotTheApi
    return _GoogleReader(f"{base}/reader/api/0", {"Authorization": f"GoogleLogin auth={token[1].decode()}"})
