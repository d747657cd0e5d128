import pytest
from django.utils import timezone

from reader.articles.events import record
from reader.models import Adjustment, Article
from reader.models.outdating import revise
from reader.ranking.heuristics import Heuristics
from reader.ranking.shelf import CurrentShelf, top_cards
from reader.subscriptions.following import subscribe

FEATURES = "outlet:gazette.example\nauthor:Ann Lee\ntopic:Boats"


@pytest.mark.parametrize(
    ("history", "given", "sentence"),
    [
        ([], {"pin": True}, "this is not one to miss"),
        ([("read", FEATURES)] * 3, {}, "you read a lot by Ann Lee"),
        ([("read", "topic:Boats")] * 3, {}, "you read a lot on “Boats”"),
        ([("read", "outlet:gazette.example")] * 3, {}, "you read a lot from gazette.example"),
        ([("saved", FEATURES)], {}, "“Boats” matters to you"),
        ([("read", FEATURES)], {"minutes": 12}, "you sometimes make time for a longer piece"),
        ([("read", FEATURES)], {}, "“Boats” might appeal to you"),
        ([("read", "outlet:gazette.example")], {}, "gazette.example might appeal to you"),
        ([], {"folder": "Harbour"}, "you keep up with “Harbour”"),
        ([("disliked", FEATURES)] * 3, {"minutes": 12}, "you subscribe to Gazette"),
    ],
)
def test_the_most_specific_rule_of_thumb_is_given(user, history, given, sentence):
    feed = subscribe(
        user, "https://gazette.example/feed", title="Gazette", folder=given.get("folder", "")
    ).feed
    now, minutes = timezone.now(), given.get("minutes", 1)
    for kind, features in [*history, (None, FEATURES)]:
        article = Article.objects.create(
            feed=feed,
            revision=revise(feed.pk),
            features=features,
            minutes=minutes,
            published=now,
            first_seen=now,
        )
        if kind:
            record(user, article.pk, kind)
    if "pin" in given:
        Adjustment.objects.create(user=user, key="pin:topic:boats", value=1)
    [card] = top_cards(user, 25)
    assert Heuristics(CurrentShelf(user).snapshot).of(card).sentence == f"Because {sentence}."
