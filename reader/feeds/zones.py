"""Time zones, however they are written."""

import re
from datetime import UTC, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

OFFSET = re.compile(r"(?<![\w/])(gmt|utc?|z)? ?([+-])(?(1) ?)(\d{1,2}?):?(\d\d)?(?![\d:])")
HOURS = {
    **dict.fromkeys(("z", "ut", "utc", "gmt", "wet", "0000"), 0),
    "est": -5,
    "edt": -4,
    "cst": -6,
    "cdt": -5,
    "mst": -7,
    "mdt": -6,
    "pst": -8,
    "pdt": -7,
    "ast": -4,
    "bst": 1,
    "cet": 1,
    "mez": 1,
    "cest": 2,
    "mesz": 2,
    "msk": 3,
    "мск": 3,
    "ist": 5.5,
    "wib": 7,
}
# An abbreviation that several countries use, and a language or region that tells them apart.
LOCAL = {
    ("cst", "zh"): 8,
    ("ist", "he"): 2,
    ("ist", "ie"): 1,
    ("bst", "bn"): 6,
    ("ast", "ar"): 3,
    ("pst", "ph"): 8,
}
REGIONS = {
    **dict.fromkeys(("et", "eastern"), "America/New_York"),
    **dict.fromkeys(("ct", "central"), "America/Chicago"),
    **dict.fromkeys(("mt", "mountain"), "America/Denver"),
    **dict.fromkeys(("pt", "pacific"), "America/Los_Angeles"),
}


def zone(text: str, language: str) -> tzinfo | None:
    """The zone that lower-case `text` names: UTC if it is empty, None if it cannot be told."""
    if offset := OFFSET.search(text):
        _, sign, hours, minutes = offset.groups("0")
        ahead = timedelta(hours=int(hours), minutes=int(minutes))
        return timezone(-ahead if sign == "-" else ahead) if int(hours) <= 14 and int(minutes) < 60 else None
    name = text.strip(" ,.()[]")
    if not name:
        return UTC
    if american := re.fullmatch(r"(eastern|central|mountain|pacific)(?: (standard|daylight))? time", name):
        name = f"{american[1][0]}{american[2][0]}t" if american[2] else american[1]
    known = [LOCAL.get((name, part)) for part in language.split("-")] + [HOURS.get(name)]
    if found := [hours for hours in known if hours is not None]:
        return timezone(timedelta(hours=found[0]))
    return ZoneInfo(REGIONS[name]) if name in REGIONS else _rare_zone(name)


def _rare_zone(name: str) -> tzinfo | None:
    if "/" in name:
        return ZoneInfo(_places()[name]) if name in _places() else None
    from dateparser.timezones import timezone_info_list

    offsets = {
        seconds
        for group in timezone_info_list
        for short, seconds in group["timezones"]
        if short == name.upper()
    }
    return timezone(timedelta(seconds=offsets.pop())) if len(offsets) == 1 else None


@cache
def _places() -> dict[str, str]:
    return {place.lower(): place for place in available_timezones()}
