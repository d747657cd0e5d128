from datetime import UTC, datetime, timedelta

import pytest

from reader.fetch.schedule import after_failure, after_success

NOW = datetime(2026, 3, 2, 12, tzinfo=UTC)
HOUR = timedelta(hours=1)


@pytest.mark.parametrize(("ten_articles_took", "wait"), [(1, 0.25), (40, 2), (9000, 6)])
def test_busy_feeds_are_checked_more_often(ten_articles_took, wait):
    assert after_success(NOW, NOW - ten_articles_took * HOUR, 0, {}) == NOW + wait * HOUR


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"Cache-Control": "public, max-age=10800", "Age": "3600"}, 2),
        ({"Cache-Control": "max-age=" + "9" * 5000}, 24),
        ({"Cache-Control": "no-cache, max-age=10800"}, 0.25),
        ({"Expires": "Mon, 02 Mar 2026 15:00:00 GMT"}, 3),
        ({"Expires": "Mon, 01 Jan 2001 04:00:00 GMT", "Date": "Mon, 01 Jan 2001 00:00:00 GMT"}, 4),
        ({"Expires": "-1"}, 0.25),
    ],
)
def test_cache_lifetimes_are_honoured_up_to_a_day(headers, wait):
    assert after_success(NOW, NOW, 0, headers) == NOW + wait * HOUR


def test_a_feeds_own_ttl_is_honoured():
    assert after_success(NOW, NOW, 120, {}) == NOW + 2 * HOUR


def test_errors_back_off_up_to_a_day():
    assert [(after_failure(NOW, count, {}) - NOW) / HOUR for count in (1, 2, 3, 5000)] == [0.25, 0.5, 1, 24]


@pytest.mark.parametrize(
    ("value", "wait"), [("7200", 2), ("Wed, 04 Mar 2026 12:00:00 GMT", 48), ("soon", 0.25)]
)
def test_retry_after_is_honoured(value, wait):
    assert after_failure(NOW, 1, {"Retry-After": value}) == NOW + wait * HOUR
