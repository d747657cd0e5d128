"""Stored HTML, made ready for one reader's browser."""

import lxml.etree
import lxml.html
from django.utils.safestring import SafeString

from reader.feeds.sanitise import candidates
from reader.web.images import proxied


def for_browser(user_id: int, content: str) -> SafeString:
    """Images go through the proxy, and players load nothing until they are pressed."""
    parser = lxml.html.HTMLParser(huge_tree=True)
    root = lxml.html.fragment_fromstring(f"<div>{content}</div>", create_parent="div", parser=parser)
    # Should the sanitiser ever fail, no content policy could stop htmx, autoplay, prefetching or a redirect.
    root.set("hx-disable", "")
    lxml.etree.strip_attributes(root, "autoplay")
    lxml.etree.strip_elements(root, "link", "meta", with_tail=False)
    for element in root.iter("img", "source", "video"):
        if "srcset" in element.attrib:
            choices = candidates(element.get("srcset"))
            element.set("srcset", ", ".join(f"{proxied(user_id, url)} {size}" for url, size in choices))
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
