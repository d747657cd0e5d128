"""Similar-article terms, from the task to the card."""

import json

import numpy as np
import pytest

from explain.scoring.learning import History
from reader.articles.corpus import Corpus
from reader.articles.events import record, take_back
from reader.models import Article
from reader.models.embeddings import Embedding
from reader.models.outdating import revise
from reader.ranking import similar
from reader.ranking.shelf import CurrentShelf
from reader.ranking.similar import SimilarArticles
from reader.ranking.teaching import teach
from reader.similarity import model, vectors
from reader.tasks import embed_pending

pytestmark = pytest.mark.usefixtures("on")


def terms_of(card):
    return {term["key"]: term for term in card.why["terms"]}


def as_another_process_would(snapshot):
    return SimilarArticles().likeness(
        Corpus(snapshot.user).updated(snapshot.corpus.extents, snapshot.corpus.ids), snapshot.history
    )


def same(one, other):
    return np.array_equal(one.rows, other.rows) and np.array_equal(one.values, other.values)


def test_three_saves_bring_their_subject_to_the_top_without_a_word_in_common(user, ids):
    embed_pending()
    for article in ids["food"][:3]:
        record(user, article, "saved")
    cards = CurrentShelf(user).explained_cards()
    assert {card.article_id for card in cards[:3]} == set(ids["food"][3:])
    labels = {term["label"] for card in cards[:3] for term in card.why["terms"]}
    assert any(label.endswith("ike “A recipe for lemon cake”, which you saved") for label in labels)


def test_a_dislike_counts_against_what_is_like_it(user, ids):
    embed_pending()
    record(user, ids["space"][0], "disliked")
    last = CurrentShelf(user).explained_cards()[-1]
    assert last.article_id in ids["space"]
    assert terms_of(last)[f"unlike:{ids['space'][0]}"]["value"] < 0


def test_less_lowers_one_similar_term_by_half_a_point_or_to_nothing(user, ids):
    embed_pending()
    record(user, ids["food"][0], "saved")
    key, top = f"similar:{ids['food'][0]}", CurrentShelf(user).explained_cards()[0]
    teach(user, key, "less")
    [after] = [card for card in CurrentShelf(user).explained_cards() if card.article_id == top.article_id]
    assert terms_of(after).get(key, {"value": 0})["value"] <= max(terms_of(top)[key]["value"] - 0.499, 0)


def test_ranking_never_loads_the_model(user, ids):
    assert CurrentShelf(user).snapshot.likeness is None
    embed_pending()
    model.load.cache_clear()
    record(user, ids["food"][0], "saved")
    assert CurrentShelf(user).snapshot.likeness.values.any()
    assert model.load.cache_info().currsize == 0


def test_turning_the_model_off_removes_its_terms(user, ids, settings):
    embed_pending()
    record(user, ids["food"][0], "saved")
    settings.SIMILARITY_MODEL = "Off"
    assert CurrentShelf(user).snapshot.likeness is None


def test_the_terms_depend_on_the_data_and_not_on_how_it_came_about(user, ids, publish):
    def purge():
        Article.objects.filter(pk=ids["sport"][5]).update(purged=True, revision=revise(feed.pk))

    def retitle():
        Article.objects.filter(pk=ids["food"][0]).update(title="Tennis tonight", revision=revise(feed.pk))

    feed = Article.objects.first().feed
    embed_pending()
    for step in [
        lambda: record(user, ids["food"][0], "saved"),
        lambda: publish("Pancakes with syrup"),
        embed_pending,
        lambda: record(user, ids["sport"][0], "disliked"),
        lambda: publish("Rocket lifts off", "Rugby season opens"),
        embed_pending,
        lambda: record(user, ids["space"][1], "read"),
        lambda: take_back(user, ids["sport"][0], "disliked"),
        retitle,
        embed_pending,
        purge,
        embed_pending,
    ]:
        step()
        snapshot = CurrentShelf(user).snapshot
        assert snapshot.likeness.values.any()
        assert same(snapshot.likeness, as_another_process_would(snapshot))


def test_an_event_or_a_new_article_reads_no_other_vectors(user, ids, publish, monkeypatch):
    embed_pending()
    corpus = CurrentShelf(user).snapshot.corpus
    likeness, history = SimilarArticles().likeness, History(np.array([0]), np.array([4.0]), np.zeros(1))
    likeness(corpus, history)
    [new], asked = publish("Pancakes with syrup"), []
    monkeypatch.setattr(similar, "stored", lambda ids: asked.extend(ids) or vectors.stored(ids))
    likeness(corpus, History(np.array([0, 1]), np.array([4.0, 1.0]), np.zeros(2)))
    embed_pending()
    likeness(CurrentShelf(user).snapshot.corpus, history)
    assert set(asked) == {new}


def test_dumped_vectors_give_the_same_terms_again(user, ids):
    embed_pending()
    record(user, ids["food"][0], "saved")
    snapshot = CurrentShelf(user).snapshot
    before, dumped = snapshot.likeness, vectors.dump(snapshot.corpus.ids.tolist())
    vectors.adopt("another/model")
    vectors.load({pk: json.loads(json.dumps(each)) for pk, each in dumped.items()})
    assert same(before, as_another_process_would(snapshot))


@pytest.mark.parametrize(
    "damage",
    [
        {"model": "a/b"},
        {"digest": "0" * 64},
        {"vector": "AAAA"},
        {"vector": "é"},
        {"made": 1e30},
        {"made": None},
    ],
)
def test_a_damaged_or_foreign_vector_is_passed_over(ids, damage):
    embed_pending()
    first, second, third = ids["food"][:3]
    dumped = vectors.dump([first, second])
    Embedding.objects.all().delete()
    vectors.load({first: dumped[first] | damage, second: dumped[second], third: None})
    assert [embedding.pk for embedding in Embedding.objects.all()] == [second]
