from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reader.errors import Refusal
from reader.fetch.address import credentials, tidy, without_credentials


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" news.example/Feed?a=1\n", "https://news.example/Feed?a=1"),
        ("news.example:8443", "https://news.example:8443"),
        ("ada:secret@news.example/f", "https://ada:secret@news.example/f"),
        ("feed://news.example/f", "http://news.example/f"),
        ("feed:http://news.example/f", "http://news.example/f"),
        ("<HTTP://news.example/F>", "http://news.example/F"),
    ],
)
def test_a_pasted_address_is_understood(typed, url):
    assert tidy(typed) == url


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "some words",
        "javascript:alert(1)",
        "file:///feed.xml",
        "mailto:a@b.example",
        "http://",
        "http://a/\0",
    ],
)
def test_anything_else_is_refused(typed):
    with pytest.raises(Refusal, match="not a web address"):
        tidy(typed)


def test_only_credentials_are_removed():
    assert without_credentials("https://ada:p@ss@news.example/@ada") == "https://news.example/@ada"
    assert without_credentials("https://news.example?by=a@b") == "https://news.example?by=a@b"


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    st.lists(st.sampled_from(["http://", "feed:", "a.b", "é", "\ud800", "℀", *"@:/?#[]% 8\t"])).map("".join)
)
def test_any_text_is_refused_or_becomes_an_address_that_stays_put(typed):
    with suppress(Refusal):
        url = tidy(typed)
        assert tidy(url) == url
        assert not credentials(without_credentials(url))
