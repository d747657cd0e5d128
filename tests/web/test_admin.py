import re

import pytest

from reader.articles.events import record
from reader.models import Feed
from reader.ranking.shelf import top_cards
from reader.subscriptions.following import edit, subscribe

FEEDS = "/admin/reader/feed/"


@pytest.fixture
def admin(client, django_user_model):
    client.force_login(django_user_model.objects.create_superuser("root"))
    return client


def test_refresh_now_claims_only_what_it_will_fetch(admin, user, site):
    edit(paused := subscribe(user, site.base + "/a"), paused=True)
    active = subscribe(user, site.base + "/b")
    for chosen, claims in ([paused], []), ([paused, active], ["Fetching 1 feed."]):
        form = {"action": "refresh_now", "_selected_action": [each.feed_id for each in chosen]}
        page = admin.post(FEEDS, form, follow=True).text
        assert re.findall(r"Fetching \d+ \w+\.", page) == claims and "1 feed will not be fetched" in page


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("NEWS.example", 2),
        ("https://news.example/own", 1),
        ("news.example/open", 1),
        ("secret", 0),
        ("ada:", 0),
    ],
)
def test_feeds_are_found_by_address_but_not_by_password(admin, words, found):
    for url in "https://news.example/open", "https://ada:secret@news.example/own", "https://other.example/":
        Feed.objects.create(url=url)
    assert admin.get(FEEDS, {"q": words}).context_data["cl"].result_count == found


def test_a_cards_link_outlives_a_re_rank(admin, user, feeds):
    first, second = top_cards(user, 2)
    links = re.findall(r'href="(/admin/reader/card/[\d-]+/change/)"', admin.get("/admin/reader/card/").text)
    record(user, first.article_id, "read")
    top_cards(user, 2)
    for card, link in zip((first, second), links, strict=False):
        assert card.article.title in admin.get(link).text
    assert len(links) > 2 and admin.get(f"/admin/reader/card/{user.pk}-999999/change/").status_code == 302
