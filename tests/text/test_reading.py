import pytest

from reader.text.plain import minutes


@pytest.mark.parametrize(
    ("text", "expected"),
    [("", 0), ("word", 1), ("word " * 1200, 5), ("港は閉鎖中" * 500, 5), ("港口" * 500 + " word" * 480, 4)],
    ids=["empty", "short", "English", "Japanese", "mixed"],
)
def test_reading_time_counts_words_or_characters(text, expected):
    assert minutes(text) == expected
