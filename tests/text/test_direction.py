import pytest

from reader.text.direction import direction


@pytest.mark.parametrize(
    ("text", "around", "expected"),
    [
        ("iPhone 15 Pro Max يصل اليوم", "ltr", "rtl"),
        ("Google משיקה טלפון", "ltr", "rtl"),
        ("https://example.org/a/long/path/of/words رابط", "ltr", "rtl"),
        ("سلام is the word for peace", "ltr", "ltr"),
        ("iPhone Pro Max vs Galaxy مقارنة", "rtl", "rtl"),
        ("A quotation in English.", "rtl", "ltr"),
        ("2024", "rtl", "rtl"),
        ("東京の天気", "ltr", "ltr"),
    ],
)
def test_most_words_decide_and_not_the_first(text, around, expected):
    assert direction(text, around) == expected
