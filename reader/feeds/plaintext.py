"""Plain text that is fit for any database, file or page. `markup.title` turns markup into such text."""

import re

UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
LONGEST_NAME = 300


def printable(text: str) -> str:
    """Without control characters, other than tabs and line ends, and without halves of characters."""
    return text if text.isprintable() else UNPRINTABLE.sub("", text)


def line(text: str, most: int) -> str:
    """Printable, on one line, and shortened. A second call changes nothing."""
    return shorten(" ".join(printable(text).split()), most)


def name(text: str) -> str:
    """A typed or imported name, as of a feed or folder. Here a control character separates words."""
    return line(UNPRINTABLE.sub(" ", text), LONGEST_NAME)


def shorten(text: str, most: int) -> str:
    """At most `most` characters, ending with … if any were cut, and between words if possible."""
    if len(text) <= most:
        return text
    space = text.rfind(" ", most // 2, most)  # Chinese and Japanese have none
    return text[: space if space > 0 else most - 1].rstrip(" ,;:") + "…"
