import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reader.text.plain import line


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" a\0\n\tb\ud83d ", "a b"),
        ("one two, three", "one two…"),
        ("新しい橋が開通しました", "新しい橋が開通しま…"),
    ],
)
def test_a_line_is_printable_and_cut_between_words(text, expected):
    assert line(text, 10) == expected


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("ab ,\n\0…"), st.integers(1, 12))
def test_a_line_fits_and_is_not_cut_again(text, most):
    once = line(text, most)
    assert len(once) <= most and line(once, most) == once
