"""How much a feed may ask of the parser. Each limit is well above real use."""

from reader.errors import Refusal

ITEMS = 20_000
ITEM_BYTES = 5_000_000
ITEM_ELEMENTS = 20_000
NESTING = 200
ENTITY_BYTES = 1_000_000
SECONDS = 60


class OverLimit(Refusal):
    """The feed is past one of the limits, which the message names."""
