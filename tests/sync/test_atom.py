import re

import feedparser
import pytest
from django.test import Client
from django.utils import timezone

from reader.articles import events, tags
from reader.models import User
from reader.portability.export import records
from reader.ranking.card_text import headline
from reader.sync import atom
from tests.reading import article, shelf


def get(token, **headers):
    return Client().get("/atom/", {"token": token}, headers=headers)


def entries(token):
    parsed = feedparser.parse(get(token).content)
    assert parsed.version == "atom10" and not parsed.bozo and parsed.feed.id and parsed.feed.updated
    return parsed.entries


def test_saved_is_dated_by_the_save_and_unchanged_until_it_changes(signed_in, user, feeds, still_clock):
    token = re.search(r"token=(\w+)", signed_in.post("/settings/atom/", {"list": "saved"}).text)[1]
    empty = get(token)["ETag"]
    still_clock(hours=1)
    assert get(token, if_none_match=empty).status_code == 304
    events.record(user, pk := article("The violin of alder2"), "saved")
    [entry] = entries(token)
    assert (entry.title, entry.link) == ("The violin of alder2", "https://alder.example/2")
    assert entry.published == entry.updated == timezone.now().isoformat()
    assert get(token, if_none_match=empty).status_code == 200
    assert entries(atom.create(user, "saved"))[0].id == entry.id
    events.record(user, pk, "done")
    assert entries(token) == []


def test_a_tags_feed_follows_its_name_and_goes_with_it(user, feeds):
    tags.add(user, [pk := article("The violin of alder2")], "Q&A <1>")
    token = atom.create(user, "tag", "q&a <1>")
    events.record(user, pk, "done"), events.record(user, article("The violin of birch2"), "saved")
    tags.rename(user, "Q&A <1>", "R&D")
    assert [[tag.term for tag in entry.tags] for entry in entries(token)] == [["R&D"]]
    tags.delete(user, "R&D")
    assert get(token).status_code == 404


def test_top_picks_have_their_reasons(user, feeds, still_clock):
    events.record(user, article("The violin of alder2"), "saved")
    found, best = entries(token := atom.create(user, "picks")), next(iter(shelf(user).values()))
    assert len(found) == 20 and "violin" in headline(best)
    assert found[0].title == best.article.title and headline(best) in found[0].content[0].value
    still_clock(minutes=1)
    assert entries(token)[0].updated == found[0].updated


def test_a_token_opens_nothing_else_and_is_not_stored(user):
    token = atom.create(user, "saved")
    assert not get(token).cookies and Client().get("/saved/", {"token": token}).status_code == 302
    app = Client(headers={"Authorization": f"GoogleLogin auth={token}"})
    assert app.get("/reader/api/0/user-info").status_code == 401
    assert token not in f"{list(user.atom_feeds.values())} {list(records(user))}"


@pytest.mark.parametrize("how", ["revoked", "password", "deactivated"])
def test_an_address_stops_working_and_stays_out_of_the_log(signed_in, user, how, caplog):
    token = atom.create(user, "saved")
    if how == "revoked":
        signed_in.post(f"/settings/atom/{user.atom_feeds.get().pk}/revoke/")
    elif how == "password":
        user.set_password("another-long-phrase"), user.save()
    else:
        User.objects.update(is_active=False)
    assert get(token).status_code == 404 and "/atom/" in caplog.text and token not in caplog.text
