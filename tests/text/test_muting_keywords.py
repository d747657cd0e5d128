import pytest

from reader.ranking.teaching import teach
from tests.reading import article, follow, shelf


@pytest.mark.parametrize(
    ("key", "title"),
    [
        ("kw:ai", "An AI-powered toaster"),
        ("kw:musk", "Judges rebuke Elon Musk"),
        ("kw:elon musk", "Judges rebuke Elon Musk"),
        ("author:bo chan", "A toaster"),
    ],
)
def test_a_mute_catches_a_part_of_a_compound_a_name_or_a_byline(user, key, title):
    follow(user, "alder", [{"title": title, "author": "Ann Lee and Bo Chan"}, "The glacier"])
    teach(user, key, "mute")
    assert list(shelf(user)) == [article("The glacier")]
