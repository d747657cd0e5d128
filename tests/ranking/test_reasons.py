"""Causes, the sentence, and what "less like this" does to the front page."""

from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from reader.articles import events
from reader.models import Adjustment, Article, Kinship
from reader.models.outdating import revise
from reader.ranking.card_text import headline
from reader.ranking.shelf import CurrentShelf, bring_up_to_date
from reader.ranking.standing import standing
from reader.ranking.teaching import key_for, teach, undo
from tests.reading import article, follow, headlines, newsstand, shelf, terms


def give_subject(word, name):
    for feed in Article.objects.values_list("feed", flat=True).distinct():
        Article.objects.filter(feed=feed, title__contains=word).update(subject=name, revision=revise(feed))


def front(user):
    return list(shelf(user).values())[:25]


@pytest.fixture
def stargazer(still_clock, user):
    """Has saved three of the 40 articles on Space, among 320."""
    for name in "alder", "birch", "coast", "delta", "elm", "fir", "gorse", "holly":
        follow(user, name, headlines(name, 40), hours_apart=0.5)
    give_subject("telescope", "Space")
    for name in "alder32", "birch32", "coast32":
        events.record(user, article(f"The telescope of {name}"), "saved")
    return user


def test_terms_that_share_a_cause_are_one_reason(stargazer):
    card = shelf(stargazer)[article("The telescope of alder0")]
    about, feed = card.why["listwise"]["reasons"][:1], card.why["causes"]
    assert (about[0]["key"], about[0]["name"]) == ("subject:space", "Space")
    assert set(about[0]["terms"]) == {"subject:space", "kw:telescope"}
    [feed] = [cause for cause in feed if cause["name"] == "Alder"]
    assert set(feed["terms"]) == {feed["key"], "outlet:alder.example"}
    assert headline(card) == "You saved 3 articles about Space and 1 from Alder."


def test_every_term_is_in_exactly_one_cause(stargazer):
    for card in shelf(stargazer).values():
        assert sorted(key for cause in card.why["causes"] for key in cause["terms"]) == sorted(terms(card))
        assert sum(cause["value"] for cause in card.why["causes"]) == pytest.approx(card.score)


def test_a_feed_of_links_is_not_one_publication_with_their_sites(user):
    follow(
        user, "links", [{"title": f"Link {n}", "link": f"https://site{n % 3}.example/{n}"} for n in range(9)]
    )
    follow(user, "other", 20)
    events.record(user, article("Link 0"), "saved")
    names = [cause["name"] for cause in shelf(user)[article("Link 3")].why["causes"]]
    assert {"Links", "site0.example"} <= set(names)


@pytest.mark.parametrize("key", ["subject:space", "kw:telescope", "outlet:alder.example"])
def test_each_press_halves_the_front_page_cards_and_says_so(stargazer, key):
    was = sum(key in terms(card) for card in front(stargazer))
    assert (least := was // 2 - 2) >= 0
    while was:
        message = teach(stargazer, key, "less").message
        now = sum(key in terms(card) for card in front(stargazer))
        assert least <= now <= was // 2
        assert message.endswith(f": {now or 'none'} of your top 25, down from {was}.")
        was, least = now, 0  # the smallest step may take all that are left


def test_with_nothing_else_to_show_a_press_says_so_and_buries_nothing(user):
    feed = follow(user, "alder", 30)
    assert "still 25 of your top 25" in teach(user, f"source:{feed.pk}", "less").message
    assert Adjustment.objects.get().value == pytest.approx(-0.5, abs=0.01)


def test_the_pressed_card_goes_down_and_undo_brings_it_back(stargazer, signed_in):
    before = list(shelf(stargazer))
    page = signed_in.post(
        f"/teach/?article={before[0]}", {"key": "subject:space", "action": "less"}, follow=True
    )
    assert list(shelf(stargazer))[-1] == before[0] and "The telescope of" in signed_in.get("/lowered/").text
    signed_in.post("/undo/", {"undo": page.text.split('name="undo" value="')[1].partition('"')[0]})
    assert list(shelf(stargazer)) == before


def test_less_never_claims_that_the_reader_asked_for_more(stargazer):
    taught = teach(stargazer, "kw:telescope", "less")
    assert (
        "asked for more"
        not in terms(shelf(stargazer)[article("The telescope of elm0")])["kw:telescope"]["label"]
    )
    assert undo(stargazer, taught.changes)


def test_a_near_repeat_sinks_and_stays_on_the_shelf(still_clock, user, feeds):
    first, second = list(shelf(user))[:2]
    Kinship.objects.bulk_create(
        Kinship(user=user, article_id=pk, kin=first, compared=True) for pk in (first, second)
    )
    for feed in feeds:
        feed.articles.update(revision=revise(feed.pk))
    cards = shelf(user)
    assert "repeat" not in terms(cards[first]) and terms(cards[second])["repeat"]["value"] == -1
    assert cards[second].rank > 10


def test_why_gives_the_place_that_a_read_article_would_really_have(stargazer):
    for card in list(shelf(stargazer).values())[20:200:30]:
        events.record(stargazer, card.article_id, "skipped")
        assert standing(CurrentShelf(stargazer).ranking, card.article_id).card.rank == card.rank
        events.take_back(stargazer, card.article_id, "skipped")


def test_why_leads_with_what_holds_a_buried_article_down(stargazer, signed_in):
    teach(stargazer, "kw:violin", "less")
    page = signed_in.get(f"/articles/{article('The violin of elm34')}/why/").text
    assert "What holds it down" in page and "What holds it there" not in page


def test_a_save_while_learning_is_paused_is_not_said_to_have_taught(user, feeds, signed_in):
    signed_in.post("/profile/learning/", {"learning": "off"})
    signed_in.post("/mark/", {"mark": f"{(pk := article('The violin of alder2'))} saved on"})
    assert "taught" not in signed_in.get(f"/articles/{pk}/why/").text
    assert "Learning is paused" in signed_in.get("/").text


def test_a_glance_keeps_an_article_and_only_reading_teaches(user, feeds, signed_in):
    pk, other = article("The violin of alder2"), article("The violin of birch2")
    signed_in.post("/mark/", {"mark": f"{pk} read glance"})
    assert pk not in shelf(user) and "kw:violin" not in terms(shelf(user)[other])
    for state in "on", "glance":
        signed_in.post("/mark/", {"mark": f"{pk} read {state}"})
        assert "kw:violin" in terms(shelf(user)[other])


def test_not_interested_offers_the_articles_own_features(stargazer, signed_in):
    mark = {"mark": f"{article('The telescope of elm0')} disliked on"}
    for page in (
        signed_in.post("/mark/", mark, headers={"HX-Request": "true"}),
        signed_in.post("/mark/", mark, follow=True),
    ):
        assert all(f"Less like this: {name}" in page.text for name in ("Space", "telescope", "Elm"))


def test_a_new_reader_is_offered_the_subjects_in_their_feeds(user, feeds, signed_in):
    give_subject("chess", "Chess")
    assert 'value="subject:chess"' in signed_in.get("/").text
    signed_in.post("/profile/subjects/", {"offered": "subject:chess", "subject": "subject:chess"})
    assert [headline(card) for card in front(user)[:4]] == ["You asked for more articles about Chess."] * 4
    assert "Tick what interests you" not in signed_in.get("/").text
    signed_in.post("/profile/subjects/", {"offered": "subject:chess"})
    assert not Adjustment.objects.exists()


def test_a_mute_ends_on_time(still_clock, user, feeds):
    teach(user, "kw:violin", "mute", until=timezone.now() + timedelta(minutes=1))
    bring_up_to_date(user)
    still_clock(minutes=2)
    assert len(shelf(user)) == 64


def test_reset_says_that_it_ends_a_mute_and_switches_age_on_with_freshness(user, feeds, signed_in):
    teach(user, "kw:violin", "mute")
    assert "no longer muted" in teach(user, "kw:violin", "reset").message
    signed_in.post("/profile/freshness/", {"factor": "0"})
    teach(user, "freshness", "reset")
    assert not Adjustment.objects.exists()


def test_a_typed_feed_site_or_subject_finds_its_feature(user, feeds):
    give_subject("chess", "Board games")
    typed = {"Alder": f"source:{feeds[0].pk}", "https://www.birch.example/a?b": "outlet:birch.example"}
    typed |= {"board games": "subject:board games", "https://new.example/": "outlet:new.example"}
    typed |= dict.fromkeys(["www.new.example", "new.example/blog"], "outlet:new.example") | {
        "node.js": "phrase:node.js"
    }
    assert {text: key_for(CurrentShelf(user).snapshot, text) for text in typed} == typed


def test_in_a_folder_a_press_halves_that_folders_page(stargazer, signed_in):
    stargazer.subscriptions.filter(feed__title__in=["Elm", "Fir", "Gorse"]).update(folder="Wood")
    teach(stargazer, "freshness", "reset")
    was = signed_in.get("/?folder=Wood").text.count("via <bdi>Elm")
    press = {"key": "outlet:elm.example", "action": "less", "next": "/?folder=Wood"}
    page = signed_in.post("/teach/", press, follow=True).text
    assert 0 < (now := page.count("via <bdi>Elm")) <= was // 2
    assert f"{now} of the top 25 here, down from {was}." in page


def test_less_of_a_term_that_many_cards_share_never_makes_it_a_penalty(user, feeds):
    follow(user, "seldom", 3, hours_apart=24 * 20)
    for _ in range(3):
        teach(user, "rare", "less")
    assert Adjustment.objects.get().value == 0


def test_presses_on_two_cards_of_one_drawn_page_both_count(stargazer):
    for pk in list(shelf(stargazer))[:2]:
        assert teach(stargazer, "subject:space", "less", press="page", article=pk).lowered == pk


def test_less_does_not_bury_a_subject_to_get_past_a_must_read(stargazer):
    teach(stargazer, "outlet:alder.example", "pin")
    teach(stargazer, "subject:space", "less")
    assert Adjustment.objects.get(key="subject:space").value > -5


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_word_that_only_one_feed_keeps_repeating_names_no_reason(user, elsewhere):
    follow(user, "alder", [f"The lantern of alder{n}" for n in range(10)])
    follow(user, "birch", [*headlines("birch", 60), *["A lantern"] * elsewhere])
    for n in range(3):
        events.record(user, article(f"The lantern of alder{n}"), "saved")
    card = shelf(user)[article("The lantern of alder5")]
    assert terms(card)["kw:lantern"]["value"] > 0.5
    assert ("kw:lantern" in [cause["key"] for cause in card.why["causes"]]) == elsewhere


@pytest.mark.parametrize("hour", [0, 13])  # which draws the lot
def test_less_of_something_different_lets_no_other_card_take_its_place(still_clock, user, hour):
    still_clock(seconds=(datetime(2027, 1, 1, hour, tzinfo=UTC) - timezone.now()).total_seconds())
    newsstand(user, 30)
    for title in headlines("alder", 8):
        events.record(user, article(title), "saved")
    [card] = [card for card in front(user) if "different" in terms(card)]
    taught = teach(user, "different", "less", article=card.article_id)
    assert taught.message.endswith("none of your top 25, down from 1.")
    assert not any("different" in terms(card) for card in front(user))
