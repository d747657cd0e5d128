from reader.articles import events
from reader.ingest.stories import group_stories
from reader.models import Subscription, User
from reader.ranking.shelf import CurrentShelf
from reader.ranking.standing import differences, standing
from reader.ranking.teaching import teach
from reader.subscriptions.following import unsubscribe
from tests.reading import article, follow, headlines, shelf, terms


def test_sentences_quote_real_counts(user, feeds):
    for title in ("The violin of alder2", "The violin of birch2", "The violin of coast2"):
        events.record(user, article(title), "saved")
    card = shelf(user)[article("The violin of delta2")]
    assert terms(card)["kw:violin"]["label"] == "You saved 3 articles about “violin”"
    assert terms(card)["freshness"]["label"] == "Published 3 hours ago"
    assert (
        terms(card)["outlet:delta.example"]["label"]
        == "You have not opened any of the 16 articles from delta.example"
    )


def test_an_undated_article_does_not_claim_a_date(user):
    follow(user, "alder", [{"title": "Timeless", "pubDate": ""}])
    assert terms(shelf(user)[article("Timeless")])["freshness"]["label"] == "First seen moments ago"


def test_ties_go_to_the_newer_article(user):
    follow(user, "alder", ["Newer", "Middle", "Older"], hours_apart=10_000)
    assert {card.score for card in shelf(user).values()} == {-4}
    assert list(shelf(user)) == [article("Newer"), article("Middle"), article("Older")]


def test_marking_in_bulk_teaches_nothing(user, feeds):
    events.record_all(user, [each.pk for each in feeds[0].articles.all()], "skipped")
    assert len(shelf(user)) == 48
    assert {key for card in shelf(user).values() for key in terms(card)} <= {"freshness", "variety"}


def test_a_feed_that_rarely_posts_is_lifted(user, feeds):
    follow(user, "quiet", ["A rare letter", "Another letter"], hours_apart=24 * 10)
    term = terms(shelf(user)[article("A rare letter")])["rare"]
    assert (term["label"], term["value"] > 0) == ("Quiet rarely posts (about once in 10 days)", True)
    assert "rare" not in terms(shelf(user)[article("The telescope of alder0")])


def test_one_article_from_a_neglected_feed_reaches_the_front_page(user):
    liked = [follow(user, f"liked{n}", headlines(f"l{n}x", 5)) for n in range(14)]
    neglected = follow(user, "neglected", headlines("n", 60))
    for feed in liked:
        events.record(user, feed.articles.latest("pk").pk, "saved")
    [card] = [card for card in shelf(user).values() if "different" in terms(card)]
    assert card.article.feed == neglected
    assert card.rank <= 25 < terms(card)["different"]["rank_without"]
    teach(user, f"source:{neglected.pk}", "less")
    assert not any("different" in terms(card) for card in shelf(user).values())


def test_a_story_is_one_card_until_the_reader_separates_it(user):
    shared = {"title": "Lighthouse keeper retires", "link": "https://news.example/keeper"}
    follow(user, "alder", [shared])
    follow(user, "birch", [shared])
    group_stories()
    [card] = shelf(user).values()
    assert standing(CurrentShelf(user).ranking, card.others[0]).lead == card.article_id
    events.record(user, card.article_id, "read")
    assert shelf(user) == {}
    events.record(user, card.others[0], "separated")
    assert list(shelf(user)) == card.others


def test_leaving_a_feed_takes_its_cards_but_not_what_it_taught(user, feeds):
    events.record(user, article("The violin of alder2"), "saved")
    shelf(user)
    unsubscribe(Subscription.objects.get(feed=feeds[0]))
    assert len(shelf(user)) == 48
    assert terms(shelf(user)[article("The violin of birch2")])["kw:violin"]["value"] > 0


def test_readers_of_one_feed_have_their_own_shelves(user, feeds):
    other = User.objects.create_user("bob")
    follow(other, "alder", headlines("alder", 16))
    events.record(user, article("The violin of alder2"), "saved")
    assert len(shelf(other)) == 16
    assert not any("kw:violin" in terms(card) for card in shelf(other).values())


def test_any_article_knows_its_gap_to_the_front_page(user, feeds):
    cards = list(shelf(user).values())
    found = standing(CurrentShelf(user).ranking, cards[40].article_id)
    assert (found.card.rank, found.gap) == (41, cards[24].score - cards[40].score)


def test_the_differences_between_two_cards_add_up(user, feeds):
    events.record(user, article("The violin of alder2"), "saved")
    first, *_, last = shelf(user).values()
    assert abs(sum(each.value for each in differences(first, last)) - (first.score - last.score)) < 1e-9


def test_without_a_model_a_new_keyword_counts_for_the_company_it_keeps(user, feeds):
    follow(user, "sky", ["A comet", "The comet and the quasar", "A quasar flares"])
    events.record(user, article("A comet"), "saved")
    related = terms(shelf(user)[article("A quasar flares")])["related:kw:quasar"]
    assert related["label"] == "“quasar” appears alongside subjects that you read"
    teach(user, "related:kw:quasar", "less")
    assert (
        terms(shelf(user)[article("A quasar flares")])["related:kw:quasar"]["value"] < related["value"] - 0.49
    )
    teach(user, "kw:quasar", "less")
    assert "related:kw:quasar" not in terms(shelf(user)[article("A quasar flares")])


def test_a_backlog_on_a_liked_subject_gives_way_to_the_days_news(user, feeds):
    old = follow(user, "archive", ["A violin", "The violin", "That violin"], hours_apart=24 * 60)
    for pk in old.articles.order_by("pk").values_list("pk", flat=True)[:2]:
        events.record(user, pk, "saved")
    card = shelf(user)[article("A violin")]
    assert terms(card)["age"]["label"] == "No longer news, after 2 months"
    assert terms(card)["age"]["rank_without"] < card.rank
    teach(user, "age", "less")
    assert terms(shelf(user)[card.article_id])["age"]["value"] < terms(card)["age"]["value"]
