"""Publishers' HTML made safe to show, and its plain text."""

import html
import re

import nh3


def sanitise(markup: str, base: str) -> str:
    return nh3.clean(markup, url_schemes={"http", "https", "mailto"})


def plain(markup: str) -> str:
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", nh3.clean(markup))).split())
