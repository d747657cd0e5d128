"""Plain text: made fit for any database, file or page, shortened, and measured."""

import re

UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
LONGEST_NAME = 300

# Thai, Lao, Khmer, kana and Han put no spaces between words.
UNSPACED = re.compile("[\u0e00-\u0eff\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff]+")


WORDS_A_MINUTE = 240
CHARACTERS_A_MINUTE = 500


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


def title_case(text: str) -> bool:
    """Whether Every Longer Word Has a Capital, so that capitals mark no names."""
    return not any(len(chunk) > 4 and chunk.islower() for chunk in text.split())


def minutes(text: str) -> int:
    """Rounded to whole minutes: at least 1, or 0 for no text."""
    spaced = text if text.isascii() else UNSPACED.sub("", text)
    exact = len(spaced.split()) / WORDS_A_MINUTE + (len(text) - len(spaced)) / CHARACTERS_A_MINUTE
    return max(1, round(exact)) if exact else 0


def letters(text: str) -> str:
    """For comparing texts whatever their case, spaces and punctuation."""
    return re.sub(r"\W+", "", text).casefold()
