"""How much a feed may ask of the parser. Each limit is well above real use."""

from typing import NamedTuple

from reader.errors import Refusal


class OverLimit(Refusal):
    """The feed is past one of the limits, which the message names."""


class Limit(NamedTuple):
    most: int
    what: str

    def check(self, amount: float) -> None:
        if amount > self.most:
            raise self.refusal()

    def refusal(self) -> OverLimit:
        return OverLimit(f"The feed is past the limit of {self.most:,} {self.what}.")


ITEMS = Limit(25_000, "items")
TAGS = Limit(5_000_000, "tags")
SECTIONS = Limit(500_000, "CDATA sections and comments")
JSON_VALUES = Limit(2_000_000, "JSON values")
ENTITY_BYTES = Limit(1_000_000, "bytes of entity expansion")
NESTING = Limit(200, "levels of nesting")
CLEAN_CHARACTERS = Limit(150_000_000, "characters of articles")
SECONDS = Limit(60, "seconds of parsing")

ITEM_BYTES = Limit(5_000_000, "bytes in one item")
ITEM_TAGS = Limit(50_000, "tags in one item")
HTML_NESTING = Limit(1_000, "levels of nesting in an article")
ATTRIBUTES = Limit(1_000, "attributes on one tag")
COPIED_BYTES = Limit(10_000_000, "bytes of repeated markup in an article")
