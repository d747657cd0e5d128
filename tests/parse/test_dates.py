from datetime import UTC, datetime

import pytest

from reader.parse.dates import read_date

NOON = datetime(2024, 3, 14, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    "written",
    """Thu, 14 Mar 2024 12:00:00 GMT
    Thu, 14 Mar 2024 12:00:00 -0000
    Thu, 14 Mar 2024 12:00:00 0000
    Thu, 14 Mar 2024 13:00:00 +0100
    Thu, 14 Mar 2024 13:00:00 +01:00
    Thu, 14 Mar 2024 13:00:00+01
    Thu, 14 Mar 2024 17:30:00 +530
    Thu, 14 Mar 2024 19:00:00 GMT+7
    Thu, 14 Mar 2024 09:00:00 UTC-03:00
    Thu, 14 Mar 2024 17:30:00 IST
    Thu, 14 Mar 2024 21:00:00 JST
    Thu, 14 Mar 2024 23:00:00 AEDT
    Thu, 14 Mar 2024 13:00:00 Europe/Madrid
    Thu, 14 Mar 2024 09:00:00 America/Sao_Paulo
    Thu, 14 Mar 2024 07:00:00 Etc/GMT+5
    Thu, 14 Mar 2024 08:00 ET
    Thu, 14 Mar 2024 05:00:00 Pacific Daylight Time
    Thu, 14 Mar 24 12:00:00 Z
    Mon, 14 Mar 2024 12:00
    Thursday, 14-Mar-24 12:00:00 UT
    Thu Mar 14 2024 13:00:00 GMT+0100 (Central European Standard Time)
    Thu Mar 14 13:00:00 CET 2024
    Thu Mar 14 13:00:00 +0100 2024
    March 14th, 2024 at 12:00 PM
    March 14, 2024 8 a.m. EDT
    Thu, 14 Mar 2024 01:00:00 PM +0100
    Thu, 14 Mar 2024 13:00:00 PM CET
    Fri, 15 Mar 2024 12:00:00 AM +1200
    13:00 CET, 14 March 2024
    Thu, 03/14/2024 - 12:00
    14/03/2024 12:00
    14.03.2024 13:00 MEZ
    2024-03-14T12:00:00.000Z
    2024-03-14t13:00:00+01
    2024-03-14T12:00:00
    2024-03-13T24:00:00-12:00
    2024-03-14T13:00:00+01:00[Europe/Paris]
    2024-03-14 13:00:00 +0100 CET
    2024/3/14 12:00
    2024/3/14 PM 1:00 GMT + 1
    14.3.2024 9.00 -0300
    20240314T120000Z
    20240314120000
    1710417600
    mar., 14 mars 2024 13:00:00 +0100
    jeudi 14 mars 2024 à 13h00 CET
    Do, 14 Mär 2024 13:00:00 +0100
    Do, 14 Mrz 2024 13:00:00 +0100
    14. März 2024, 13.00 Uhr MEZ
    jueves, 14 de marzo de 2024 1:00 p. m. +0100
    Qui, 14 Março 2024 09:00:00 -0300
    Чт, 14 марта 2024 г. 15:00:00 MSK
    14 मार्च 2024 17:30 +0530
    2024年3月14日 午後9時00分 JST
    木, 14 3月 2024 21:00:00 +0900
    2024년 3월 14일 오후 9시 00분 KST""".splitlines(),
)
def test_every_spelling_gives_the_same_moment(written):
    assert read_date(written) == NOON


@pytest.mark.parametrize("written", ["2024-03-14", "14 March 2024", "Thu, 14 Mar 2024 GMT", "2024-03-14Z"])
def test_a_day_without_a_time_starts_at_midnight(written):
    assert read_date(written) == NOON.replace(hour=0)


@pytest.mark.parametrize(
    ("written", "language", "moment"),
    [
        ("03/04/2024 12:00", "en-us", "2024-03-04 12:00"),
        ("03/04/2024 12:00", "en-gb", "2024-04-03 12:00"),
        ("03/04/2024 12:00", "fr", "2024-04-03 12:00"),
        ("14 Mar 2024 20:00 CST", "zh-cn", "2024-03-14 12:00"),
        ("14 Mar 2024 06:00 CST", "en", "2024-03-14 12:00"),
        ("14 März 2024", "xx", "2024-03-14 00:00"),
        ("3 listopada 2024", "pl", "2024-11-03 00:00"),
        ("3 listopada 2024", "hr", "2024-10-03 00:00"),
    ],
)
def test_the_feeds_language_settles_what_is_ambiguous(written, language, moment):
    assert read_date(written, language) == datetime.fromisoformat(moment + "Z")


@pytest.mark.parametrize(
    "written",
    [
        "",
        "yesterday",
        "14 March",
        "03/04/2024",
        "3 listopada 2024",
        "mar., 14 xyz 2024",
        "31 Feb 2024",
        "2024-03-14 1200",
        "14 Mar 2024 10:00 - 12:00",
        "14 Mar 2024 25:00",
        "14 Mar 2024 12:00 XYZT",
        "14 Mar 2024 12:00 zzz",
        "14 Mar 2024 12:00 ago",
        "14 Mar 2024 12:00 +9900",
        "0001-01-01T00:00:00+01:00",
        "Thu, 01 Jan 1970 01:00:00 +0100",
        "Wed, 30 Nov -0001 00:00:00 +0000",
    ],
)
def test_a_doubtful_date_is_no_date(written):
    assert read_date(written) is None


@pytest.mark.parametrize("language", ["", "de", "en-us"])
def test_a_weekday_settles_the_order_of_day_and_month(language):
    assert read_date("Tue, 03/05/2024 - 12:00", language) == NOON.replace(day=5)
    assert read_date("Fri, 03/05/2024 - 12:00", language) == NOON.replace(month=5, day=3)
