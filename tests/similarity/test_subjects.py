"""The list of subjects, the classifier, and how stored articles get their subjects."""

import numpy as np
import pytest

from reader.articles.events import record
from reader.ingest.store import ingest
from reader.models import Article, Feed, Shelf, Subscription, User
from reader.models.embeddings import Embedding, Encoder
from reader.models.outdating import revise
from reader.similarity import model, pending, subjects, vectors
from reader.subscriptions.following import subscribe
from reader.tasks import embed_pending
from tests.site import rss

GALAXY, BREAD = "Astronomers spot a distant galaxy", "A simple loaf of rye bread to bake at home"


@pytest.fixture
def namer(sentence_model):
    return subjects.fitted(sentence_model)


@pytest.fixture
def embed(sentence_model):
    return lambda *titles: np.array([sentence_model.embed(title, "") for title in titles])


@pytest.fixture
def embedded(on, namer, monkeypatch):
    """The titles that the model is given from now on."""
    titles, embed = [], model.Model.embed
    subjects.fitted(model.load(model.DEFAULT))

    def counting(self, title, summary):
        titles.append(title)
        return embed(self, title, summary)

    monkeypatch.setattr(model.Model, "embed", counting)
    return titles


def named():
    return dict(Article.objects.values_list("title", "subject"))


def version(user):
    return Shelf.objects.get(user=user).version


def settle():
    for _ in range(3):
        embed_pending()
    assert Encoder.objects.get().settled == {str(feed.pk): feed.revision for feed in Feed.objects.all()}


def forget_subjects():
    """Leave the tables as an upgrade does."""
    Article.objects.update(subject="")
    Embedding.objects.update(subjects_version=0)
    Encoder.objects.update(subjects_version=0)


def test_every_subject_has_its_own_name_and_enough_examples():
    listed = [subject for subject in subjects.LISTED if subject.name]
    assert len({subject.name.lower() for subject in listed}) == len(listed)
    assert min(len(subject.examples) for subject in listed) >= 6
    assert subjects.SECTIONS["Space"] == "Science"


@pytest.mark.parametrize(
    ("title", "subject"),
    [
        ("Probe reaches the moons of Jupiter", "Space"),
        ("Attackers exploit a flaw in VPN appliances to install malware", "Computer security"),
        ("Bills quarterback runs for two touchdowns", "American football"),
        (BREAD, "Baking"),
        ("Version 3.1.4 is out", ""),
        ("Another test entry", ""),
        ("On second thought", ""),
        ("", ""),
    ],
)
def test_a_headline_gets_its_subject_or_none(namer, embed, title, subject):
    assert namer.name(embed(title)) == [subject]


def test_empty_input_is_fine(namer, embed):
    none = embed(GALAXY)[:0]
    assert namer.name(none, none) == []
    assert namer.name(embed(GALAXY), none) == namer.name(embed(GALAXY), embed("")) == ["Space"]


def test_a_feed_does_not_lend_its_subject_to_an_unrelated_article(namer, embed):
    feed = embed(*[GALAXY, "Probe reaches the moons of Jupiter", "Rocket lifts off for the Moon"] * 20)
    assert "Space" not in namer.name(embed(BREAD, "On second thought", ""), feed)


def test_an_article_has_its_subject_when_its_vector_is_stored_and_is_embedded_once(embedded, publish):
    publish(GALAXY, BREAD, "Untitled note")
    embed_pending()
    assert named() == {GALAXY: "Space", BREAD: "Baking", "Untitled note": ""}
    settle()
    assert len(embedded) == 3


def test_an_upgrade_names_articles_from_their_vectors(embedded, user, publish):
    publish(GALAXY, BREAD)
    settle()
    forget_subjects()
    revision, before = Feed.objects.get().revision, version(user)
    settle()
    assert named() == {GALAXY: "Space", BREAD: "Baking"}
    assert Article.objects.filter(revision__gt=revision).count() == 2
    assert version(user) > before
    assert len(embedded) == 2


def test_a_changed_list_stamps_only_the_articles_that_it_renames(embedded, publish, monkeypatch):
    galaxy, _ = publish(GALAXY, BREAD)
    settle()
    Article.objects.filter(pk=galaxy).update(subject="Astronomy")
    monkeypatch.setattr(subjects, "VERSION", subjects.VERSION + 1)
    settle()
    assert Article.objects.get(revision=Feed.objects.get().revision).subject == "Space"
    assert len(embedded) == 2


def test_restored_vectors_are_named(embedded, publish):
    ids = publish(GALAXY)
    settle()
    records = vectors.dump(ids)
    Embedding.objects.all().delete()
    Article.objects.update(subject="")
    vectors.load(records)
    settle()
    assert (named(), embedded) == ({GALAXY: "Space"}, [GALAXY])


@pytest.mark.parametrize(("title", "subject"), [(BREAD, "Baking"), ("Untitled note", "")])
def test_an_edited_article_is_named_again(embedded, publish, title, subject):
    publish(GALAXY)
    settle()
    Article.objects.update(title=title, revision=revise(Feed.objects.get().pk))
    settle()
    assert (named(), embedded) == ({title: subject}, [GALAXY, title])


def test_an_edit_during_a_run_is_not_lost(on, publish, monkeypatch):
    publish(GALAXY)
    name = pending.name_all

    def edit_first(*arguments):
        Article.objects.filter(title=GALAXY).update(title=BREAD, revision=revise(Feed.objects.get().pk))
        monkeypatch.setattr(pending, "name_all", name)
        return name(*arguments)

    monkeypatch.setattr(pending, "name_all", edit_first)
    settle()
    assert named() == {BREAD: "Baking"}


def test_another_model_names_everything_again(on, publish):
    publish(GALAXY)
    settle()
    Article.objects.update(subject="Baking")
    Encoder.objects.update(name="someone/else")
    settle()
    assert named() == {GALAXY: "Space"}


def test_a_reader_who_left_the_feed_learns_the_subjects_of_what_they_read(on, user, publish):
    record(user, publish(GALAXY)[0], "saved")
    settle()
    Subscription.objects.all().delete()
    forget_subjects()
    before = version(user)
    settle()
    assert version(user) > before


@pytest.mark.parametrize(
    ("language", "title"),
    [
        ("de", "NASA startet SpaceX-Rakete zum Mars"),
        ("en", "Die NASA und SpaceX wollen mit einer Rakete auf den Mars, aber nicht vor dem Sommer"),
    ],
)
def test_the_english_model_names_nothing_in_another_language(on, namer, embed, publish, language, title):
    assert namer.name(embed(title)) == ["Space"]
    publish(title)
    Feed.objects.update(language=language)
    settle()
    assert named() == {title: ""}


def test_an_upload_is_named_but_is_no_context_and_disturbs_no_other_reader(on, user, publish, monkeypatch):
    _, upload = publish(GALAXY, BREAD)
    subscribe(bob := User.objects.create_user("bob"), Feed.objects.get().url)
    Article.objects.filter(pk=upload).update(owner=bob)
    sizes, name = [], subjects.Subjects.name

    def spy(self, vectors, context):
        sizes.append(len(context))
        return name(self, vectors, context)

    monkeypatch.setattr(subjects.Subjects, "name", spy)
    settle()
    Article.objects.filter(pk=upload).update(subject="")
    Embedding.objects.update(subjects_version=0)
    Encoder.objects.update(subjects_version=0)
    before = version(user), version(bob)
    settle()
    assert sizes == [1, 1]
    assert named()[BREAD] == "Baking"
    assert (version(user), version(bob)) == (before[0], before[1] + 1)


def test_each_feed_is_named(on, user, publish):
    publish(GALAXY)
    ingest(subscribe(user, "https://bread.example/rss").feed, rss({"title": BREAD, "guid": "1"}))
    settle()
    assert named() == {GALAXY: "Space", BREAD: "Baking"}


def test_a_model_of_another_width_and_scale_that_translates_names_every_language(sentence_model):
    class Other:
        """Narrower, and like many models it finds all texts alike."""

        embed_all = model.Model.embed_all

        def embed(self, title, summary):
            title = subjects.ENGLISH if title in subjects.TRANSLATIONS else title
            return sentence_model.embed(title, summary)[:256] // 2 + 40

    namer = subjects.Subjects(other := Other())
    found = namer.name(np.array([other.embed(title, "") for title in (GALAXY, BREAD, "On second thought")]))
    assert found == ["Space", "Baking", ""]
    assert namer.reads("de", "NASA startet SpaceX-Rakete zum Mars", "")
