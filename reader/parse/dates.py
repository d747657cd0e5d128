"""Dates as publishers write them. One that cannot be read for certain is no date: nothing is guessed."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from email.utils import parsedate_to_datetime
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

MONTHS = "january february march april may june july august september october november december"
ENGLISH = {name[:length]: number for number, name in enumerate(MONTHS.split(), 1) for length in (3, 4, 9)}
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
LANGUAGES = "ar bg ca cs da de el es et fi fr he hi hr hu id it lt lv nb nl pl pt ro ru sk sl sr sv tr uk"

ISO = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:?\d\d)|\d{8}T\d{6}(?:Z|[+-]\d{4})?")
RFC_822 = re.compile(  # a short cut for the commonest form
    r"[A-Z][a-z]{2}, [0-3]\d (?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec) 20\d\d"
    r" (?:[01]\d|2[0-3]):\d\d:[0-5]\d (?:GMT|(?!-0000)[+-]0\d[03]0)"
)
CLOCK = re.compile(
    r"(?P<before>\b[ap]m|上午|下午|午前|午後|오전|오후)? ?(?<![\d:+])(?P<hour>\d\d?)"
    r"(?:(?:[:h时時]|시 ?|(?:(?<= \d)|(?<= \d\d))\.(?=\d\d(?:\.\d\d)?(?: |$)))"  # 13.00, not 14.03.2024
    r"(?P<minute>\d\d?)[分분]?(?:[:.](?P<second>\d\d?)(?:[.,]\d+)?)?"
    r"|(?= ?[ap]\.? ?m\b(?! ?\d+:)))"  # "8 a.m."
    r"(?: ?(?P<half>[ap])\.? ?m\b\.?| ?(?:uhr|uur|hrs?|hs?)\b)?"
)
AFTERNOON = ("p", "pm", "下午", "午後", "오후")
YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})[-/.年년] ?(\d\d?)[-/.月월] ?(\d\d?)(?!\d)日?")
DAY_FIRST = re.compile(r"(\d\d?) (\d\d?)[月월] (\d{4})")
YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})(?!\d)")
WORD = re.compile(r"[^\s\d,./-]+")

OFFSET = re.compile(r"(?<![\w/])(gmt|utc?|z)? ?([+-])(?(1) ?)(\d{1,2}?):?(\d\d)?(?![\d:])")
HOURS = {
    **dict.fromkeys(("z", "ut", "utc", "gmt", "wet", "zeč", "0000"), 0),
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
    **dict.fromkeys(("cet", "mez", "seč"), 1),
    **dict.fromkeys(("cest", "mesz", "selč", "več"), 2),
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


def read_date(text: str, language: str = "") -> datetime | None:
    """The moment in UTC. `language`, in lower case, settles what would otherwise be ambiguous."""
    try:
        moment = _moment(" ".join(text.split()), language) if len(text) <= 100 else None
        moment = moment and moment.astimezone(UTC)
    except (ValueError, OverflowError):
        return None
    # Software writes year 1, or the start of 1970, when it has no date.
    return moment if moment and moment.year > 1900 and abs(moment.timestamp()) > 86_400 else None


def _moment(text: str, language: str) -> datetime | None:
    if text.isdecimal() and len(text) in (8, 14):
        text = f"{text[:8]}T{text[8:]:0<6}"
    if ISO.fullmatch(text) and "T24" not in text:
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC)
    if RFC_822.fullmatch(text):
        return parsedate_to_datetime(text)
    if text.isdecimal() and len(text) in (10, 13):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    text = text.lower().replace("−", "-")
    clock = CLOCK.search(text)
    before, after = (text[: clock.start()], text[clock.end() :]) if clock else (text, "")
    if not clock and (named := re.search(r"(?: [a-z]{1,3}t|z| utc| ?[+-]\d\d:\d\d| [+-]\d{4})$", text)):
        before, after = text[: named.start()], named[0]
    elif not re.search(r"\d", before):  # "10:30 GMT, 14 March 2024"
        after, before = re.split(r",| - |(?= \d\d?\b)|$", after, maxsplit=1)
    elif not re.search(r"\d{4}", before) and (
        year := re.search(r" \d{4}\b", after)
    ):  # "Mar 14 10:30 CET 2024"
        before, after = before + year[0], after.replace(year[0], "", 1)
    day, place = _day(before, language), _zone(after, language)
    if not day or not place:
        return None
    return datetime.combine(day, time(), place) + (_since_midnight(clock) if clock else timedelta())


def _since_midnight(clock: re.Match[str]) -> timedelta:
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    if (half := clock["half"] or clock["before"]) and hour <= 12:
        hour = hour % 12 + 12 * (half in AFTERNOON)
    if hour > 24 or minute > 59 or second > 60:
        raise ValueError(clock[0])
    return timedelta(hours=hour, minutes=minute, seconds=second)


def _day(text: str, language: str) -> date | None:
    if len(re.findall(r"\d+", text)) > 3:  # a time that was not understood
        return None
    if found := YEAR_FIRST.search(text):
        return date(*map(int, found.groups()))
    if found := DAY_FIRST.search(text):
        return date(*map(int, reversed(found.groups())))
    if found := YEAR_LAST.search(text):
        a, b, year = int(found[1]), int(found[3]), int(found[4])
        if a <= 12 and b <= 12:  # Drupal puts the month first whatever the language, but names the weekday
            days = date(year, a, b), date(year, b, a)
            named = {day for day in days if text.startswith(WEEKDAYS[day.weekday()])}
            if len(named) == 1:
                return named.pop()
        if b > 12 or (a <= 12 and found[2] != "." and language == "en-us"):
            return date(year, a, b)
        day_first = a > 12 or a == b or found[2] == "." or language not in ("", "en", "en-ca", "en-ph")
        return date(year, b, a) if day_first else None
    pieces = re.split(r"(\d+)(?:st|nd|rd|th|er|º)?", text)
    if len(pieces) != 5:
        return None
    lead, first, between, second, _ = pieces
    day, year = (int(second), int(first)) if len(first) == 4 else (int(first), int(second))
    if len(first) < 4 and len(second) == 2:
        year += 2000 if year < 70 else 1900
    # Only the words next to the day count: the French "mar., 10 déc." is no day in March.
    month = _month(WORD.findall(between) or WORD.findall(lead)[-1:], language)
    return date(year, month, day) if month else None


def _month(words: list[str], language: str) -> int | None:
    for word in words:
        if word in ENGLISH:
            return ENGLISH[word]
    for languages in ([language.partition("-")[0]], LANGUAGES.split()):
        months = {_month_names(each).get(_bare(word)) for word in words for each in languages} - {None}
        if len(months) == 1:
            return months.pop()
    return None


@lru_cache(maxsize=100)
def _month_names(language: str) -> dict[str, int]:
    """dateparser's lists. Given a whole date it guesses, and takes seconds to give up."""
    from dateparser.languages.loader import LocaleDataLoader

    try:
        names = LocaleDataLoader().get_locale(language).info
    except ValueError:  # an unknown language
        return {}
    return {_bare(name): number for number, month in enumerate(MONTHS.split(), 1) for name in names[month]}


def _bare(word: str) -> str:
    """Without accents, which publishers often leave out."""
    letters = unicodedata.normalize("NFKD", word.lower().rstrip("."))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _zone(text: str, language: str) -> tzinfo | None:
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


@lru_cache(maxsize=1_000)
def _rare_zone(name: str) -> tzinfo | None:
    if "/" in name:
        return ZoneInfo(_places()[name]) if name in _places() else None
    if not re.fullmatch("[a-z]{2,5}", name) or name in ("lmt", "zzz"):  # these two name no one zone
        return None
    from dateparser.date import DateDataParser

    parser = DateDataParser(languages=["en"], settings={"PARSERS": ["absolute-time"], "TIMEZONE": "UTC"})
    noon = parser.get_date_data(f"2024-01-15 12:00 {name.upper()}").date_obj
    return timezone(datetime(2024, 1, 15, 12, tzinfo=UTC) - noon) if noon and noon.tzinfo else None


@cache
def _places() -> dict[str, str]:
    return {place.lower(): place for place in available_timezones()}
