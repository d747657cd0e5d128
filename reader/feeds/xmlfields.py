"""An item's or channel's own elements, by their usual names, whatever prefixes the publisher chose."""

from xml.etree.ElementTree import Element

from feedparser.api import StrictFeedParser

from reader.feeds.links import absolute

PREFIXES = {uri.lower(): prefix for uri, prefix in StrictFeedParser.namespaces.items()}
PREFIXES["http://www.w3.org/2005/atom"] = "atom"
MOST = 100  # elements of one name: feedparser compares each category with all the others


def prefixes(element: Element, inherited: dict[str, str]) -> dict[str, str]:
    """The usual prefix for each declared one. A prefix that was never declared stands for itself."""
    declared = {
        key[6:].lower(): PREFIXES.get(uri.lower(), key[6:].lower() or "other")
        for key, uri in element.items()
        if key.startswith("xmlns")
    }
    return inherited | dict(list(declared.items())[:MOST]) if declared else inherited


class Fields:
    def __init__(self, element: Element, inherited: dict[str, str]) -> None:
        self.prefixes = prefixes(element, inherited)
        self._children: dict[str, list[Element]] = {}
        self._own = self._name(element)[0]
        self._add(element, only="")

    def _name(self, element: Element) -> tuple[str, str]:
        prefix, _, local = element.tag.lower().rpartition(":")
        known = prefixes(element, self.prefixes) if element.keys() else self.prefixes
        return known.get(prefix, prefix), local

    def _add(self, parent: Element, only: str) -> None:
        for child in parent:
            prefix, local = self._name(child)
            name = local if prefix in ("", self._own) else f"{prefix}:{local}"
            if name.startswith(only) and len(namesakes := self._children.setdefault(name, [])) < MOST:
                namesakes.append(child)
                if name in ("media:group", "media:content"):
                    self._add(child, only="media:")

    def all(self, *names: str) -> list[Element]:
        """In the order of `names`, so that the best source of a field can be named first."""
        found: list[Element] = []
        for name in filter(self._children.__contains__, names):
            found += self._children[name]
        return found

    def filled(self, *names: str) -> Element | None:
        for child in self.all(*names):
            if len(child) or text_in(child):
                return child
        return None

    def texts(self, *names: str) -> list[str]:
        return list(filter(None, map(text_in, self.all(*names))))

    def text(self, *names: str) -> str:
        return next(iter(self.texts(*names)), "")


def text_in(element: Element) -> str:
    return ("".join(element.itertext()) if len(element) else element.text or "").strip()


def rebased(base: str, *levels: Element | None) -> str:
    """`base` after the xml:base of each element, outermost first."""
    for level in levels:
        if level is not None and (given := level.get("xml:base")):
            base = absolute(given, base) or base
    return base
