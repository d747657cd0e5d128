"""Numbers and times as a sentence needs them."""

_PLACES = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_UNITS = (("year", 365 * 86400), ("month", 30 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def place(rank: int) -> str:
    if rank <= len(_PLACES):
        return _PLACES[rank - 1]
    return f"{rank:,}{'th' if 10 < rank % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(rank % 10, 'th')}"


def span(seconds: float) -> str:
    for unit, length in _UNITS:
        if seconds >= length:
            return count(int(seconds // length), unit)
    return "moments"


def duration(seconds: int) -> str:
    """Of a recording, to the nearest minute."""
    hours, minutes = divmod(max(1, round(seconds / 60)), 60)
    return " ".join(f"{number} {unit}" for number, unit in ((hours, "h"), (minutes, "min")) if number)
