"""Stored HTML, made ready for one reader's browser."""

import re

import lxml.html
from django.utils.safestring import SafeString

from reader.web.images import proxied

_ADDRESS = re.compile(r"https?://\S*[^\s,]")  # in a srcset, an address may hold commas but not end in one


def for_browser(user_id: int, content: str) -> SafeString:
    """Images go through the proxy, and players load nothing until they are pressed."""
    parser = lxml.html.HTMLParser(huge_tree=True)
    root = lxml.html.fragment_fromstring(f"<div>{content}</div>", create_parent="div", parser=parser)
    for element in root.iter("img", "source", "video"):
        if choices := element.get("srcset"):
            element.set("srcset", _ADDRESS.sub(lambda found: proxied(user_id, found[0]), choices))
        if address := element.get(name := "src" if element.tag == "img" else "poster"):
            element.set(name, proxied(user_id, address))
    for image in root.iter("img"):
        image.attrib.update({"loading": "lazy", "alt": image.get("alt", "")})
    for player in root.iter("audio", "video"):
        player.attrib.update({"preload": "none", "controls": ""})
    for scroller in root.iter("pre", "table"):
        scroller.set("tabindex", "0")
    for link in root.iter("a"):
        link.attrib.update({"target": "_blank", "rel": "noopener noreferrer"})
    return SafeString(lxml.html.tostring(root, encoding="unicode"))
