import random

import pytest

from reader.articles import events
from reader.articles.query import Scope
from reader.ingest.stories import group_stories
from reader.models import Article
from reader.ranking.teaching import teach
from tests.reading import edition, follow, headlines, shelf, terms


def ids(cards):
    return [card.article_id for card in cards]


@pytest.mark.parametrize("seed", range(5))
def test_every_story_appears_exactly_once_whatever_is_pressed(user, feeds, seed):
    for name in "east", "west":
        follow(
            user, name, [{"title": f"{name} on {n}", "link": f"https://wire.example/{n}"} for n in range(6)]
        )
    group_stories()
    stories = {pk: card.article_id for card in shelf(user).values() for pk in [card.article_id, *card.others]}
    chance, shown = random.Random(seed), []
    assert len(stories) == len(shelf(user)) + 6
    while cards := edition(user, shown, 10).cards:
        shown += ids(cards[: chance.randint(1, 10)])  # the others never come on screen
        key = chance.choice([key for key in terms(cards[0]) if key != "lowered"])
        if chance.random() < 0.5:
            teach(user, key, chance.choice(["less", "more"]), article=cards[0].article_id)
        else:
            events.record(user, cards[0].article_id, chance.choice(["saved", "liked", "disliked", "skipped"]))
    assert sorted(stories[pk] for pk in shown) == sorted(set(stories.values()))


def test_the_rest_is_told_by_folder_and_inside_one_by_feed(user, feeds):
    whole = edition(user)
    rest = Article.objects.exclude(pk__in=ids(whole.cards))
    assert whole.rest.sum() == whole.cards_left == 39
    assert {group.name: group.articles for group in whole.groups()} == {
        "Trees": rest.filter(feed__in=feeds[:2]).count(),
        "Sea": rest.filter(feed=feeds[2]).count(),
        "Delta": rest.filter(feed=feeds[3]).count(),
    }
    assert {group.name for group in edition(user, scope=Scope("Trees")).groups()} == {"Alder", "Birch"}


def test_without_folders_the_rest_is_told_by_subject(user):
    follow(user, "alder", headlines("alder", 16))
    for word, subject in ("violin", "Music"), ("telescope", "Space"):
        Article.objects.filter(title__contains=word).update(subject=subject)
    groups = edition(user, size=1).groups()
    assert [(group.name, group.articles) for group in groups] == [("Music", 2), ("Space", 1)]
    assert [card.article.subject for card in edition(user, scope=groups[0].scope).cards] == ["Music"] * 2
