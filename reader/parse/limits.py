"""How much a feed may ask of the parser. Each limit is well above real use."""

from typing import NamedTuple

from reader.errors import Refusal


class OverLimit(Refusal):
    def __init__(self, limit: "Limit") -> None:
        super().__init__(f"The feed is past the limit of {limit}.")
        self.limit = limit

    def __reduce__(self) -> tuple[object, ...]:  # it is pickled on its way out of a child process
        return OverLimit, (self.limit,)


class Limit(NamedTuple):
    most: int
    what: str

    def check(self, amount: float) -> None:
        if amount > self.most:
            raise OverLimit(self)

    def __str__(self) -> str:
        return f"{self.most:,} {self.what}"


# A feed past one of these is refused.
ITEMS = Limit(25_000, "items")
TAGS = Limit(5_000_000, "tags")
SECTIONS = Limit(500_000, "CDATA sections and comments")
JSON_VALUES = Limit(2_000_000, "JSON values")
ENTITY_BYTES = Limit(1_000_000, "bytes of entity expansion")
NESTING = Limit(200, "levels of nesting")
CLEAN_CHARACTERS = Limit(150_000_000, "characters of articles")
SECONDS = Limit(60, "seconds of parsing")

# An item past one of these loses only its body.
ITEM_BYTES = Limit(5_000_000, "characters in an article")
ITEM_TAGS = Limit(50_000, "tags in an article")
TABLE_TAGS = Limit(250_000, "tags of table rows and cells in an article")
HTML_NESTING = Limit(1_000, "levels of nesting in an article")
ATTRIBUTES = Limit(1_000, "attributes on one tag")
COPIED_BYTES = Limit(10_000_000, "bytes of repeated markup in an article")
