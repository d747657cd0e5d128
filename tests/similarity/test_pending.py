"""The background task, and what the profile page says of it."""

import json
import re
import shutil
import sys
from datetime import timedelta

import pytest
from django.utils import timezone

from reader.articles.events import record
from reader.ingest.addresses import save_address
from reader.ingest.fulltext import fetch_due_texts, request_full_text
from reader.ingest.refresh import refresh
from reader.ingest.retention import purge
from reader.ingest.store import ingest
from reader.models import Article, Feed, Shelf, User
from reader.models.embeddings import Embedding, Encoder
from reader.models.outdating import revise
from reader.portability.export import records
from reader.ranking.shelf import CurrentShelf, bring_up_to_date
from reader.similarity import model, pending, subjects, vectors
from reader.subscriptions.following import subscribe
from reader.tasks import embed_pending
from reader.web.views.profile import model_progress
from tests.site import rss


def describe(user):
    return model_progress(CurrentShelf(user).snapshot)


def embedded():
    return set(Embedding.objects.values_list("pk", flat=True))


def version(user):
    return Shelf.objects.get(user=user).version


@pytest.fixture
def hub(site, settings, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", site.base)
    settings.SIMILARITY_MODEL = "someone/model"
    return site


@pytest.fixture
def folder(on, settings, tmp_path):
    [downloaded] = (settings.DATA_DIR / "models").glob("*MiniLM*")
    settings.SIMILARITY_MODEL = str(shutil.copytree(downloaded, tmp_path / "mine"))
    return tmp_path / "mine"


def test_off_does_nothing(user, ids, django_assert_num_queries):
    with django_assert_num_queries(0):
        embed_pending()
    assert "is off" in describe(user)


def test_the_newest_are_read_first_and_then_the_history(on, user, ids, monkeypatch):
    monkeypatch.setattr(pending, "NEWEST", 3)
    monkeypatch.setattr(pending, "ARTICLES_A_RUN", 1)
    record(user, ids["sport"][5], "read")
    assert "will be downloaded" in describe(user)
    embed_pending()
    assert embedded() == {ids["sport"][5], *(newest for newest, *_ in ids.values())}
    assert "has read 4 of your 18 articles" in describe(user)
    while pending.embed_some():
        pass
    assert "is ready" in describe(user)
    assert not Embedding.objects.exclude(subjects_version=subjects.VERSION).exists()


def test_the_task_wakes_itself_until_nothing_is_left(on, ids, monkeypatch):
    woken = []
    monkeypatch.setattr(embed_pending, "apply_async", lambda *args, **options: woken.append(args))
    embed_pending()
    assert len(woken) == 1
    embed_pending()
    assert len(woken) == 1


def test_without_onnxruntime_nothing_is_asked_for_and_the_profile_says_why(hub, user, ids, monkeypatch):
    monkeypatch.setattr(model, "HAS_RUNTIME", False)
    embed_pending()
    assert not hub.requests and not Encoder.objects.exists()
    assert "is off" in describe(user) and "onnxruntime" in describe(user)


def test_an_onnxruntime_that_does_not_load_is_explained_and_downloads_nothing(hub, user, ids, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    embed_pending()
    assert not hub.requests and "onnxruntime cannot be loaded" in describe(user)


def test_the_shelf_shows_how_far_a_backlog_has_got_until_it_is_read(on, client, user, ids, monkeypatch):
    for name in ("NEWEST", "ARTICLES_A_RUN", "BACKLOG"):
        monkeypatch.setattr(pending, name, 4)
    client.force_login(user)
    embed_pending()
    for path in ("/", "/backlog/"):
        assert "Finding subjects: 8 of 18 articles" in client.get(path).text
    assert pending.progress(User.objects.create_user("bob")) is None
    pending.embed_some()
    shown = [re.search(r"subjects: (\d+) of", client.get(path).text)[1] for path in ("/", "/backlog/", "/")]
    assert shown == ["8", "12", "12"]  # only the poll counts again
    while pending.embed_some():
        pass
    assert "Finding subjects" not in client.get("/").text + client.get("/backlog/").text


def test_the_shelf_shows_no_progress_while_the_model_is_unavailable(hub, user, ids, monkeypatch):
    monkeypatch.setattr(pending, "BACKLOG", 4)
    embed_pending()
    assert pending.progress(user) is None


def test_a_run_keeps_what_it_has_read_when_its_time_is_up(on, ids, monkeypatch):
    monkeypatch.setattr(pending, "RUN_SECONDS", 0)
    embed_pending()
    assert embedded() == {ids["space"][0]}


def test_a_run_outdates_the_affected_shelves_once_for_subjects_and_once_for_vectors(on, user, ids):
    other = User.objects.create_user("bob")
    before = version(user), version(other)
    embed_pending()
    assert (version(user), version(other)) == (before[0] + 2, before[1])


def test_a_revision_that_leaves_the_text_alone_disturbs_no_shelf(on, user, ids):
    embed_pending()
    Article.objects.update(revision=revise(Feed.objects.get().pk))
    before = version(user)
    embed_pending()
    assert version(user) == before


def test_an_edited_article_is_read_again(on, ids):
    embed_pending()
    Article.objects.update(title="All the same", revision=revise(Feed.objects.get().pk))
    embed_pending()
    assert len({bytes(embedding.vector) for embedding in Embedding.objects.all()}) == 1


def test_with_nothing_to_do_it_looks_at_no_articles(on, ids, django_assert_num_queries):
    embed_pending()
    embed_pending()
    with django_assert_num_queries(4):
        embed_pending()


def test_purged_articles_lose_their_vectors_unless_they_taught(on, user, ids):
    embed_pending()
    taught, skipped, *_ = ids["food"]
    record(user, taught, "read")
    record(user, skipped, "skipped")
    Article.objects.update(purged=True, revision=revise(Feed.objects.get().pk))
    embed_pending()
    assert embedded() == {taught}


def test_a_run_leaves_the_work_to_one_under_way_until_its_lease_ends(on, user, ids):
    Encoder.objects.create(pk=1, name=model.DEFAULT, due_at=timezone.now() + pending.LEASE)
    embed_pending()
    assert not embedded()
    assert "is downloading" in describe(user)
    Encoder.objects.update(due_at=timezone.now())
    embed_pending()
    assert len(embedded()) == 18


@pytest.mark.parametrize("ahead", [timedelta(minutes=30), timedelta(days=3650)])
def test_reading_goes_on_after_the_clock_is_set_back(on, ids, ahead):
    Encoder.objects.create(pk=1, name=model.DEFAULT, due_at=timezone.now() + ahead)
    embed_pending()
    assert len(embedded()) == 18


def test_another_model_reads_everything_again(folder, ids, settings):
    embed_pending()
    last = max(Embedding.objects.values_list("made", flat=True))
    settings.SIMILARITY_MODEL = ""
    embed_pending()
    assert Embedding.objects.filter(made__gt=last).count() == 18


def test_a_downloaded_model_never_asks_the_hub_again(on, hub, ids, settings):
    settings.SIMILARITY_MODEL = ""
    model.load.cache_clear()
    embed_pending()
    assert embedded()
    assert not hub.requests


def test_a_failed_download_is_explained_and_tried_ever_less_often(hub, user, ids):
    embed_pending()
    asked = len(hub.requests)
    embed_pending()
    assert len(hub.requests) == asked > 0
    assert "unavailable" in describe(user)
    assert "someone/model could not be downloaded" in describe(user)
    Encoder.objects.update(due_at=timezone.now())
    embed_pending()
    assert Encoder.objects.get().due_at > timezone.now() + timedelta(seconds=100)


def test_nothing_is_downloaded_before_there_are_articles(hub, user):
    embed_pending()
    assert not hub.requests


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (shutil.rmtree, "There is no folder"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "needs a tokenizer.json"),
        (lambda folder: (folder / model.WEIGHTS[0]).write_text("nonsense"), "not a usable sentence model"),
    ],
)
def test_a_bad_folder_is_explained(folder, user, ids, spoil, why):
    spoil(folder)
    embed_pending()
    assert why in describe(user)


def test_a_text_with_no_word_that_the_model_knows_gets_zeros(sentence_model):
    assert not sentence_model.embed("", "").any()
    assert not sentence_model.embed("ฝนตกหนักทั่วกรุงเทพ 2", "").any()
    assert sentence_model.embed("Starkregen über Köln", "x" * 10**6).any()


def test_an_export_does_not_show_which_purged_articles_another_reader_kept(on, user, ids):
    subscribe(bob := User.objects.create_user("bob"), (feed := Feed.objects.get()).url)
    embed_pending()
    record(user, ids["food"][0], "disliked")
    record(bob, ids["sport"][0], "saved")
    for _ in range(2):
        ingest(feed, rss())
    purge(timezone.now() + timedelta(days=91))
    embed_pending()
    assert [each["id"] for each in map(json.loads, records(user)) if each.get("embedding")] == ids["food"][:1]


def test_a_server_that_starts_again_resumes_a_run_that_was_cut_off(on, ids):
    Encoder.objects.create(pk=1, name=model.DEFAULT, due_at=timezone.now() + pending.LEASE)
    pending.resume_reading()
    embed_pending()
    assert len(embedded()) == 18


def test_a_run_that_breaks_is_reported_and_holds_up_no_shelf(on, user, ids, monkeypatch):
    monkeypatch.setattr(pending, "name_all", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        embed_pending()
    assert "the log has the details" in describe(user)
    assert not vectors.being_made()


def test_a_run_ranks_the_shelf_unless_a_refresh_is_under_way(on, user, publish):
    publish("Comet will pass the Sun in March")
    embed_pending()
    assert CurrentShelf(user, wait_for_refresh=False).stored
    publish("A recipe for lemon cake")
    Feed.objects.update(leased_until=timezone.now() + timedelta(hours=1))
    embed_pending()
    assert len(embedded()) == 2 and not CurrentShelf(user, wait_for_refresh=False).stored


def test_a_full_shelf_is_not_ranked_by_a_page_during_a_run(on, user, publish):
    publish(*(f"Report {number}" for number in range(30)))
    bring_up_to_date(user)
    during = []
    pending.embed_some(then=lambda: during.append(CurrentShelf(user).stored))
    assert during == [True] and not CurrentShelf(user).stored


def test_a_feed_that_has_just_been_fetched_does_not_wait_for_a_run(on, user, publish, signed_in, site):
    publish(*(f"Report {number}" for number in range(30)))
    feed = subscribe(user, site.publish("/f", rss({"title": "Otters return"}))).feed
    bring_up_to_date(user)
    refresh()
    pages = []
    pending.embed_some(then=lambda: pages.append(signed_in.get("/", {"feed": feed.pk}).text))
    assert "Otters return" in pages[0]


@pytest.mark.parametrize("saved", [False, True])
def test_a_text_that_has_just_been_fetched_does_not_wait_for_a_run(on, user, publish, site, saved):
    first, *_ = publish(*(f"Report {number}" for number in range(30)))
    text = "<p>The otters are back in the river, and they have been seen near the mill. " * 150
    link = site.publish("/otters", f"<title>Otters</title><article>{text}</article>".encode(), "text/html")
    if saved:
        save_address(user, link)
    else:
        Article.objects.filter(pk=first).update(link=link)
        request_full_text(user, Article.objects.get(pk=first))
    bring_up_to_date(user)
    assert fetch_due_texts() == 1
    during = []
    pending.embed_some(then=lambda: during.append(CurrentShelf(user).stored))
    assert during == [False]
