class Refusal(Exception):
    """Something cannot be done, and the message tells the reader why in one plain sentence."""
