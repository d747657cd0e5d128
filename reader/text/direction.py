"""Which way a text runs. A browser's `dir="auto"` goes by the first letter, which is often a brand's."""

import re

# Hebrew, Arabic, Syriac, Thaana, N'Ko and their neighbours, with their presentation forms.
_LETTERS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]+")
_OTHER_WORD = re.compile(rf"[^\W\d_{_LETTERS}]+")
_ADDRESS = re.compile(r"https?://\S+")
SAMPLE = 2000  # characters


def direction(text: str, around: str = "ltr") -> str:
    """Either "rtl" or "ltr". `around` is that of the article, which a mixed text leans to."""
    if around == "ltr" and (text.isascii() or not RIGHT_TO_LEFT.search(text, endpos=SAMPLE)):
        return around
    text = _ADDRESS.sub("", text[:SAMPLE])
    own = len(RIGHT_TO_LEFT.findall(text))
    # A word with a capital counts half, as names are written in Latin letters within any language.
    others = sum(0.5 if word != word.lower() else 1 for word in _OTHER_WORD.findall(text))
    if not own and not others:
        return around
    return "rtl" if own * (4 if around == "rtl" else 1) > others else "ltr"
