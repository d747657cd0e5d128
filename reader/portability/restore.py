"""Reads an export back. The whole file is checked before anything is written."""

import codecs
from collections.abc import Iterator
from functools import partial
from typing import IO

import msgspec

from reader.errors import Refusal
from reader.models import User
from reader.portability.archive import Archive
from reader.portability.merge import merge
from reader.portability.records import VERSION, End, Header, Record
from reader.text import numbers

MAX_LINE_BYTES = 200_000_000  # room for dozens of versions of an article, each of five million characters
CUT_SHORT = "The file stops before its end record, so it was cut short; export or copy it again."

_decoder = msgspec.json.Decoder(Record)


def restore(user: User, file: IO[bytes]) -> str:
    was_learning = user.learning
    with Archive() as archive:
        _read(file, archive)
        added = merge(user, archive)
    if not added.total():
        return "There was nothing to restore: you already have every feed, article and mark in the file."
    counts = ", ".join(numbers.count(number, noun) for noun, number in added.items() if number)
    return f"Restored {counts}." + " Learning is paused, as it was in the file." * (
        was_learning != user.learning
    )


def _read(file: IO[bytes], archive: Archive) -> None:
    lines = _lines(file)
    archive.add(_header(next(lines, (1, b""))[1]))
    count = 0
    for number, line in lines:
        count += 1
        try:
            record = _decoder.decode(line)
            if isinstance(record, End):
                break
            archive.add(record)
        except (Refusal, msgspec.ValidationError) as error:
            raise Refusal(f"Line {number:,} cannot be restored: {str(error)[:200].rstrip('.')}.") from None
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            damaged = f"Line {number:,} is not JSON in UTF-8, so the file was edited or damaged."
            raise Refusal(damaged if line.endswith(b"\n") else CUT_SHORT) from None
    else:
        raise Refusal(CUT_SHORT)
    if record.records != count:
        raise Refusal(
            f"The end record counts {record.records:,} records but the file has {count:,}, so it was edited."
        )
    if next(lines, None):
        raise Refusal(f"There is more after the end record on line {number:,}; restore one export at a time.")


def _lines(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(iter(partial(file.readline, MAX_LINE_BYTES + 1), b""), 1):
        if len(line) > MAX_LINE_BYTES:
            raise Refusal(f"Line {number:,} is longer than the limit of {MAX_LINE_BYTES // 10**6} MB.")
        if (line := line.removeprefix(codecs.BOM_UTF8)).strip():
            yield number, line


def _header(line: bytes) -> Header:
    if line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Refusal("The file was saved as UTF-16, as Windows PowerShell's > does; save it as UTF-8.")
    try:
        header = _decoder.decode(line)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        header = None
    if not isinstance(header, Header):
        raise Refusal(
            "This is not a Whyshelf export, which has one JSON record a line and is not compressed."
        )
    if header.version != VERSION:
        raise Refusal(f"The file is in format {header.version}, and this Whyshelf reads format {VERSION}.")
    return header
