"""How long an article takes to read."""

from reader.text.spelling import UNSPACED

WORDS_A_MINUTE = 240
CHARACTERS_A_MINUTE = 500


def minutes(text: str) -> int:
    """Rounded to whole minutes: at least 1, or 0 for no text."""
    spaced = text if text.isascii() else UNSPACED.sub("", text)
    exact = len(spaced.split()) / WORDS_A_MINUTE + (len(text) - len(spaced)) / CHARACTERS_A_MINUTE
    return max(1, round(exact)) if exact else 0
