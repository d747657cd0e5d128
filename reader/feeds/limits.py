"""How much a feed may ask of the parser. Each limit is well above real use."""

from reader.errors import Refusal

ITEMS = 25_000
PARTS = 1_000_000  # CDATA sections and comments, or JSON values, in a whole feed
ITEM_BYTES = 5_000_000
ITEM_TAGS = 50_000
XML_NESTING = 200
HTML_NESTING = 1_000
REOPENED_BYTES = 10_000_000
ENTITY_BYTES = 1_000_000
SECONDS = 30


class OverLimit(Refusal):
    """The feed is past one of the limits, which the message names."""


def limit(amount: float, most: int, what: str) -> None:
    if amount > most:
        raise OverLimit(f"The feed is past the limit of {most:,} {what}.")
