"""Reads any file that another reader exports, zipped or not. A file is known by what is in it."""

import json
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import msgspec
from msgspec import Raw, Struct
from w3lib.encoding import html_to_unicode

from reader.errors import Refusal
from reader.parse import opml
from reader.parse.markup import attributes
from reader.portability.moving import formats
from reader.portability.moving.belongings import Belongings
from reader.portability.moving.items import Item
from reader.text import plain

MAX_BYTES = 200_000_000  # of a file, whether or not it is in a zip
MAX_UNPACKED = 1_000_000_000
MAX_MEMBERS = 25_000
MAX_COMMAS = 10_000_000  # which bounds the values in JSON before any is built

ACCEPTED = (
    "Whyshelf takes OPML, and the exports of FreshRSS, Inoreader, Feedbin, Feedly, Tiny Tiny RSS, NewsBlur"
    " and Miniflux, zipped or not."
)
_CLUTTER = r"/$|__MACOSX/|(?:^|/)\.[^/]*$"  # folders, and what a Mac adds


class _Unknown(Refusal):
    """In a zip, such a file is passed over."""

    def __init__(self) -> None:
        super().__init__(f"This is not a file that can be imported. {ACCEPTED}")


class _Envelope(Struct):
    id: Any = "starred"
    items: list[Raw] | None = None
    articles: list[Raw] | None = None
    stories: list[Raw] | None = None
    entries: list[Raw] | None = None
    feeds: Raw = Raw(b"null")


def read(file: IO[bytes], name: str, into: Belongings) -> None:
    if (start := file.read(2)) == b"PK":
        _read_zip(file, into)
    else:
        _read_one(start + file.read(MAX_BYTES), PurePosixPath(name), into)
    if into.outlines is None and not into.count:
        raise Refusal("The file has no feeds and no articles.")


def _read_zip(file: IO[bytes], into: Belongings) -> None:
    _check_size(file.seek(0, 2))
    try:
        with ZipFile(file) as archive:
            members = [each for each in archive.infolist() if not re.search(_CLUTTER, each.filename)]
            if len(members) > MAX_MEMBERS or sum(each.file_size for each in members) > MAX_UNPACKED:
                raise Refusal(
                    f"The zip is past the limit of {MAX_MEMBERS:,} files or {MAX_UNPACKED // 10**9} GB."
                )
            # Python unpacks the other methods without regard to the size that is asked for.
            if any(
                each.flag_bits & 1 or each.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for each in members
            ):
                raise Refusal("The zip has a password or an unusual compression. Unpack it and zip it again.")
            for member in members:
                path = _path(member)
                try:
                    _check_size(member.file_size)
                    with archive.open(member) as packed:
                        _read_one(packed.read(member.file_size), path, into)
                except _Unknown:
                    into.passed_over.append(plain.name(str(path)))
                except Refusal as refusal:
                    raise Refusal(f"{plain.name(path.name)}: {refusal}") from None
    except (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError):
        raise Refusal("The zip is damaged or cut short. Export or download it again.") from None
    if len(into.passed_over) == len(members):
        raise _Unknown


def _path(member: ZipInfo) -> PurePosixPath:
    name = member.filename
    with suppress(UnicodeError):  # a Mac writes UTF-8 without saying so, and Python then reads code page 437
        name = name.encode("cp437").decode()
    return PurePosixPath(name.replace("\\", "/"))


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Refusal(f"The file is larger than the limit of {MAX_BYTES // 10**6} MB.")


def _read_one(data: bytes, path: PurePosixPath, into: Belongings) -> None:
    _check_size(len(data))
    start = html_to_unicode(None, data[:100_000])[1].lstrip().lower()
    if re.match(r'\{\s*"type":\s*"whyshelf"', start):
        raise Refusal("This is Whyshelf’s own export. Use Restore in the settings, or `whyshelf restore`.")
    if re.match(r"\{|\[\s*[]{]", start):
        into.add(_json_items(data))
    elif re.search(r"<(?:\w+:)?(?:opml|outline)\b", start):
        into.outlines = [*(into.outlines or []), *opml.read(data)]
        opml.check_length(into.outlines)
    elif "netscape-bookmark-file" in start or re.search(r"<a\s[^<>]*add_date=", start):
        into.add(_bookmarks(html_to_unicode(None, data)[1], path))
    else:
        raise _Unknown


def _json_items(data: bytes) -> Iterator[Item]:
    if data.count(b",") > MAX_COMMAS:
        raise Refusal(f"The file has more than the limit of {MAX_COMMAS:,} values.")
    try:
        if (encoding := json.detect_encoding(data)) != "utf-8":
            data = data.decode(encoding).encode()
        rows, kind, convert = _format(msgspec.json.decode(data, type=_Envelope | list[Raw]))
    except msgspec.ValidationError:
        raise _Unknown from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refusal(f"The file is not whole, valid JSON: {error}.") from None
    for number, row in enumerate(rows, 1):
        try:
            yield convert(msgspec.json.decode(row, type=kind, strict=False))
        except UnicodeError:
            raise Refusal(
                f"Article {number:,} is not in UTF-8. Export the file again, or save it so."
            ) from None
        except (msgspec.DecodeError, RecursionError) as error:
            # An error that names no place within the row means that it is no article at all.
            if number == 1 and isinstance(error, msgspec.ValidationError) and "`$" not in str(error):
                raise _Unknown from None
            raise Refusal(f"Article {number:,} is not as its reader writes it: {error}. {ACCEPTED}") from None


def _format(file: _Envelope | list[Raw]) -> tuple[list[Raw], type, Callable[[Any], Item]]:
    """The articles, their shape, and how to make items of them."""
    if isinstance(file, list):
        return file, formats.FeedbinItem, formats.FeedbinItem.item
    if file.items is not None:
        return file.items, formats.GoogleItem, lambda row: row.item(str(file.id))
    if file.articles is not None:
        return file.articles, formats.TinyTinyItem, formats.TinyTinyItem.item
    if file.entries is not None:
        return file.entries, formats.MinifluxItem, formats.MinifluxItem.item
    if file.stories is not None:
        feeds = msgspec.json.decode(file.feeds, type=formats.NewsBlurFeeds, strict=False) or {}
        by_id = feeds if isinstance(feeds, dict) else {str(each.id): each for each in feeds}
        return file.stories, formats.NewsBlurItem, lambda row: row.item(by_id)
    raise _Unknown


def _bookmarks(text: str, path: PurePosixPath) -> Iterator[Item]:
    """Feedly writes a file for each board, and one for each month's reading. Only the path tells which."""
    board = re.fullmatch(r"board-(.+)-bookmarks.*", path.stem, re.I)
    only_read = not board and (
        path.parent.name.lower() == "read" or re.search(r"^read\W*\d|^\d{4}\W", path.stem)
    )
    for link in re.finditer(r"""<a\s((?>[^<>"]|"[^"<]*+")*+)>((?>[^<]|<(?!/?(?:a|dt)\b))*+)""", text, re.I):
        values = attributes(link[1])
        yield Item(
            link=values.get("href", ""),
            title=link[2],
            is_read=True,
            starred=not only_read,
            marked_at=formats.moment(values.get("add_date")),
            labels=[board[1]] if board else [],
        )
