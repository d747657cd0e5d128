"""An article's stored HTML, made ready for one reader's browser."""

import re
from itertools import islice
from typing import Any
from urllib.parse import unquote

import lxml.etree
import lxml.html
from django.utils.safestring import SafeString
from lxml.html.builder import SPAN, A

from reader.parse import files
from reader.parse.links import absolute, without_punctuation
from reader.parse.markup import is_small
from reader.parse.media import EMBED, ICON, candidates
from reader.parse.videos import Video, video_at
from reader.text.direction import RIGHT_TO_LEFT, direction
from reader.web.signed import signed_path
from reader.web.views.images import proxied

Element = Any  # lxml's

CODE = ("pre", "code", "kbd", "samp", "tt", "math")
BLOCKS = "blockquote caption dd div dl dt figcaption h1 h2 h3 h4 h5 h6 li ol p summary table td th ul"
# Chinese and Japanese put no space after an address, so it ends at their punctuation too.
ADDRESS = re.compile(
    r"(?:https?://|(?<![\w@./-])www\.)\w"
    r"(?>(?!\]\(|,https?://)[^\s<>\"“”«»—…\u060c\u061b\u061f\u200e\u200f\u202a-\u202e\u3000-\u303f\uff00-\uff65])*+"
)
EMOJI = re.compile(r"/emoji/|/custom_emojis/|/smilies/|twemoji")


class Prose:
    """`html` is what to draw. The other attributes say what it holds, so that the page does not repeat it."""

    def __init__(self, content: str, user_id: int, article_id: int, link: str) -> None:
        self._user_id, self._link, self._prefix = user_id, link, f"in-{article_id}-"
        self._root = root = parsed(content)
        self.pictures: set[str] = set()  # as in files.picture_key
        self.recordings: set[str] = set()  # as in files.key
        self.videos: set[str] = set()  # their players' paths
        self.is_illustrated = False
        # Should the sanitiser fail, no content policy could stop htmx, autoplay, prefetching or a redirect.
        root.set("hx-disable", "")
        lxml.etree.strip_attributes(root, "autoplay", "data-file", "data-frame")
        lxml.etree.strip_elements(root, "link", "meta", with_tail=False)
        self.direction = direction(_opening(root, 1000))
        self._set_directions()
        self._link_places()
        self._proxy_pictures()
        self._hold_players()
        _link_addresses(root)
        self._offer_videos()
        for scroller in root.iter("pre", "table"):
            scroller.set("tabindex", "0")
        for anchor in root.xpath(".//a[not(starts-with(@href, '#'))]"):
            anchor.attrib.update({"target": "_blank", "rel": "noopener noreferrer"})
        self.html = SafeString(lxml.html.tostring(root, encoding="unicode"))

    def _set_directions(self) -> None:
        root = self._root
        if RIGHT_TO_LEFT.search(root.text_content()):
            leaning = {root: self.direction}
            for element in root.iterdescendants():
                around = leaning[element.getparent()]
                leaning[element] = "rtl" if element.get("dir", "").lower() == "rtl" else around
            for block in root.iterdescendants(*BLOCKS.split()):
                # Blog editors wrap whole posts in <div dir="ltr">, whatever their language.
                if block.get("dir", "").lower() not in (("rtl",) if block.tag == "div" else ("rtl", "ltr")):
                    block.set("dir", direction(_opening(block, 40), leaning[block]))
        walk = lxml.etree.iterwalk(root, events=("start",), tag=CODE)
        for _, code in walk:
            lxml.etree.strip_attributes(code, "dir")  # some highlighters make a block of each line
            code.set("dir", "ltr")
            walk.skip_subtree()

    def _link_places(self) -> None:
        """Ids get a prefix that none of Whyshelf's own has, nor any other article's."""
        places: dict[str, str] = {}
        for element in self._root.xpath(".//*[@id or @name]"):
            given = [element.attrib.pop(attribute, "") for attribute in ("id", "name")]
            if names := [name for name in given if name and name not in places]:
                element.set("id", f"{self._prefix}{len(places)}")
                places |= dict.fromkeys(names, element.get("id"))
        for anchor in self._root.xpath(".//a[starts-with(@href, '#')]"):
            href = anchor.attrib.pop("href")
            if place := places.get(href[1:]) or places.get(unquote(href[1:])):
                anchor.set("href", f"#{place}")
            elif self._link:
                anchor.set("href", absolute(href, self._link))

    def _proxy_pictures(self) -> None:
        def through_proxy(address: str) -> str:
            if address.startswith("data:image/"):
                return address
            self.pictures.add(files.picture_key(address))
            return proxied(self._user_id, address, self._link)

        for image in self._root.iter("img"):
            image.attrib.update({"loading": "lazy", "alt": image.get("alt", "")})
            if EMOJI.search(image.get("src", "")):
                image.set("class", "emoji")
            elif not (is_small(image.attrib) or ICON.search(image.get("src", ""))):
                self.is_illustrated = True
        for element in self._root.iter("img", "source", "video"):
            if "srcset" in element.attrib:
                choices = candidates(element.get("srcset"))
                element.set("srcset", ", ".join(f"{through_proxy(url)} {size}" for url, size in choices))
            if address := element.get(name := "src" if element.tag == "img" else "poster"):
                element.set(name, through_proxy(address))

    def _hold_players(self) -> None:
        """They load nothing until they are pressed, and htmx leaves them playing when it redraws the page."""
        for player in self._root.iter("audio", "video"):
            player.attrib.update({"preload": "none", "controls": ""})
            keys = [files.key(address) for address in sources(player)]
            if keys and keys[0] not in self.recordings:
                player.attrib.update({"id": self._prefix + keys[0], "data-file": keys[0], "hx-preserve": ""})
            self.recordings.update(keys)

    def _offer_videos(self) -> None:
        for anchor in list(self._root.iter("a")):
            href, words = anchor.get("href", ""), anchor.text_content().strip()
            if (anchor.get("class") == EMBED or (words == href and _is_alone(anchor))) and (
                video := video_at(href)
            ):
                offer = self._offer(video, href, "" if words == href else words)
                offer.tail = anchor.tail
                anchor.getparent().replace(anchor, offer)

    def offer(self, video: Video, address: str, poster: str) -> SafeString:
        """For a video that is the article itself."""
        offer = self._offer(video, address, "")
        if poster:
            offer[0].insert(
                0, offer.makeelement("img", src=proxied(self._user_id, poster, self._link), alt="")
            )
        return SafeString(lxml.html.tostring(offer, encoding="unicode"))

    def _offer(self, video: Video, address: str, title: str) -> Element:
        """A link to the video's page, which a script turns into its player when it is pressed."""
        link = {"href": address, "target": "_blank", "rel": "noopener noreferrer"}
        link["data-frame"] = signed_path("video", self._user_id, address)
        labels = SPAN(f"Play from {video.site}", dir="ltr"), SPAN(title, dir=direction(title))
        offer = SPAN(A(*labels, link), {"class": "video"})
        if video.path not in self.videos:
            offer.attrib.update({"id": self._prefix + files.key(video.path), "hx-preserve": ""})
        self.videos.add(video.path)
        return offer


def parsed(content: str) -> Element:
    parser = lxml.html.HTMLParser(huge_tree=True)
    return lxml.html.fragment_fromstring(f"<div>{content}</div>", create_parent="div", parser=parser)


def sources(player: Element) -> list[str]:
    return [str(address) for address in player.xpath("@src | source/@src")]


def _opening(element: Element, tags: int) -> str:
    """Its text as far as that many tags, without code."""
    pieces, walk = [], lxml.etree.iterwalk(element, events=("start", "end"))
    for event, each in islice(walk, tags):
        if event == "start" and each.tag in CODE:
            walk.skip_subtree()
        elif text := (each.text if event == "start" else each is not element and each.tail):
            pieces += text[:300].split()
    return " ".join(pieces)


def _is_alone(anchor: Element) -> bool:
    parent = anchor.getparent()
    is_only_child = anchor.getprevious() is None and anchor.getnext() is None
    return is_only_child and parent.tag != "li" and not f"{parent.text or ''}{anchor.tail or ''}".strip()


def _link_addresses(root: Element) -> None:
    linked = " or ".join(f"ancestor::{tag}" for tag in ("a", *CODE))
    for text in root.xpath(f".//text()[contains(., '://') or contains(., 'www.')][not({linked})]"):
        owner = text.getparent()
        end = len(text)
        for found in reversed(list(ADDRESS.finditer(text))):
            address = without_punctuation(found[0])
            if href := absolute(address, ""):
                anchor = A(address, href=href, dir="ltr")
                anchor.tail, end = text[found.start() + len(address) : end], found.start()
                if text.is_tail:
                    owner.tail = None
                    owner.addnext(anchor)
                else:
                    owner.insert(0, anchor)
        setattr(owner, "tail" if text.is_tail else "text", text[:end])
