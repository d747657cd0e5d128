import pytest

from reader.articles import tags
from reader.errors import Refusal
from reader.models import Shelf
from tests.portability.papers import reports
from tests.reading import follow


@pytest.fixture
def ids(user):
    return list(follow(user, "north", reports("north")).articles.values_list("pk", flat=True))


def test_a_tag_saves_its_article_and_is_one_tag_in_any_case(user, ids):
    assert tags.add(user, ids[:1], " Café\n stories ") == 1
    assert tags.add(user, ids[:2], "CAFE\u0301 STORIES") == 1
    tags.add(user, ids[:1], "bees")
    assert tags.counts(user) == {"bees": 1, "Café stories": 2}
    assert tags.on(user, ids[:1]) == {ids[0]: ["bees", "Café stories"]}
    version = Shelf.objects.get(user=user).version
    assert tags.remove(user, ids, "café STORIES") == 2
    assert Shelf.objects.get(user=user).version > version
    assert (tags.counts(user), user.events.filter(kind="saved").count()) == ({"bees": 1}, 2)


def test_nobody_tags_or_untags_what_is_not_theirs(user, bob, ids):
    tags.add(user, ids, "Sky")
    assert (tags.add(bob, ids, "Sky"), tags.remove(bob, ids, "Sky"), tags.counts(user)) == (0, 0, {"Sky": 6})


@pytest.mark.parametrize("name", ["", " \0", "x" * 101])
def test_a_name_has_limits(user, ids, name):
    with pytest.raises(Refusal, match="100 characters"):
        tags.add(user, ids, name)


def test_imported_names_are_shortened_and_not_refused():
    assert tags.tidied(["Sky", "sky", " ", "x" * 500]) == ["Sky", "x" * 99 + "…"]
