import pytest

from reader.parse.links import without_punctuation


@pytest.mark.parametrize(
    ("path", "after"),
    [("a", ".)…"), ("Io_(moon)", ")."), ("Lee_(Jr.)", "!"), ("f(g(x))", "),"), ("?a[]", "]"), ("a", "**")],
)
def test_an_address_loses_the_punctuation_of_its_sentence_but_not_its_own_brackets(path, after):
    assert without_punctuation(f"https://a.example/{path}{after}") == f"https://a.example/{path}"
