"""kill -9 at seeded moments. tests/ingest/test_crashes.py does the same to a refresh in mid-ingest."""

import random
import threading
import time
from contextlib import suppress
from datetime import timedelta
from itertools import count

import requests
from django.db.models import F
from django.utils import timezone

from reader.models import Adjustment, Article, Card, Event, Feed
from rig.installation import eventually
from tests.faults.checks import (
    all_grouped,
    assert_cards_are_whole,
    assert_no_errors,
    assert_stored_once,
    settled,
)
from tests.visitor import Visitor

KILLS = 5


def half_a_minute_passes():
    Feed.objects.update(leased_until=F("leased_until") - timedelta(seconds=30))


def test_a_killed_server_keeps_all_that_it_acknowledged_and_resumes(whyshelf, papers):
    whyshelf.run("refresh")
    chance, ada, saved, taught, keys = random.Random(1), None, set(), set(), count()
    articles = list(Article.objects.values_list("pk", flat=True))
    for _ in range(KILLS):
        stored = Article.objects.count()
        papers.publish()
        half_a_minute_passes()
        Feed.objects.update(next_fetch_at=timezone.now())
        with whyshelf.serving() as server, suppress(requests.RequestException):
            ada = ada or Visitor(server)
            ada.base, killer = server.base, threading.Timer(chance.uniform(0, 0.1), server.kill)
            while True:  # each press starts a re-rank
                article, key = chance.choice(articles), f"kw:word{next(keys)}"
                assert ada.save(article).status_code == 200
                saved.add(article)
                assert ada.less(key).status_code == 200
                taught.add(key)
                if not killer.ident and Article.objects.count() > stored:
                    killer.start()
        assert server.returncode == -9
        assert_cards_are_whole()
        assert saved <= set(Event.objects.values_list("article", flat=True))
        assert taught <= set(Adjustment.objects.values_list("key", flat=True))

    half_a_minute_passes()
    with whyshelf.serving() as server:
        eventually(lambda: Article.objects.count() >= len(papers.titles) and settled())
    assert_stored_once(papers)
    assert_no_errors(server)


def test_refresh_all_does_not_wait_for_a_dead_process(whyshelf, papers, site):
    asked, pages = threading.Event(), dict(site.pages)
    site.pages = dict.fromkeys(pages, lambda handler: asked.set() or handler.rfile.read())
    with whyshelf.running(*whyshelf.command, "refresh") as refresh:
        assert asked.wait(60)
        refresh.kill()
    assert not Feed.objects.filter(leased_until=None).exists()
    Feed.objects.update(leased_until=timezone.now() + timedelta(days=1))
    site.pages = pages
    whyshelf.run("refresh", "--all")
    assert_stored_once(papers)


def test_a_refresh_killed_as_it_ranks_leaves_whole_cards_and_the_work_due(whyshelf, papers):
    whyshelf.run("refresh")
    chance = random.Random(1)
    for _ in range(3):
        papers.publish()
        with whyshelf.running(*whyshelf.command, "refresh", "--all") as refresh:
            eventually(lambda: Article.objects.count() == len(papers.titles) and all_grouped())
            time.sleep(chance.uniform(0, 0.1))
            refresh.kill()
        assert_cards_are_whole()
    whyshelf.run("refresh")
    assert settled() and all(card.why["listwise"] for card in Card.objects.all())
    assert_stored_once(papers)
