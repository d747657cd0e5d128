class Refusal(Exception):
    """Something cannot be done, and the message tells the reader why in one plain sentence."""


class NotAFeed(Refusal):
    """The bytes are a web page, or something else that is no feed."""

    def __init__(self, message: str = "This address does not give an RSS, Atom or JSON feed.") -> None:
        super().__init__(message)
