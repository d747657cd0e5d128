"""Titles, names and summaries as one line of plain text."""

import re

from reader.feeds.markup import printable, unescape

STYLING = re.compile(
    r"<(/?)(a|abbr|b|big|cite|code|del|div|em|font|h[1-6]|i|ins|mark|p|q|s|small|span|strong|sub|sup|tt|u"
    r"|bdi|bold|center|inf|italic|kbd|nobr|sc|scp|strike|time|var|mml:\w+)"
    r"(?:\s[^<>=]*+=[^<>]*+)?>",
    re.I,
)
# A spaced, bare <br> is being talked about.
BREAK = re.compile(
    r"(?<=\S)<br>|<br>(?=\S)|<br ?/>|<img\s[^<>=]*+=[^<>]*+>|(?<=</p>)(?=<)|(?<=</div>)(?=<)", re.I
)
WRAPPER = re.compile(r"<!\[CDATA\[(.*)\]\]>", re.S)


def line(text: str, most: int) -> str:
    """Markup goes and entities are resolved, but "Vec<T>" and "the <b> element" stay: they close no tag."""
    text = text.strip()[: most * 20]
    if "<" in text:
        text = wrapped[1] if (wrapped := WRAPPER.fullmatch(text)) else text
        closed = {name.lower() for closing, name in STYLING.findall(text) if closing}
        text = STYLING.sub(lambda tag: "" if tag[2].lower() in closed else tag[0], BREAK.sub(" ", text))
    return shorten(" ".join(printable(unescape(unescape(text))).split()), most)


def shorten(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    space = text.rfind(" ", most // 2, most)  # Chinese and Japanese have none
    return text[: space if space > 0 else most - 1].rstrip(" ,;:") + "…"
