import re
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reader import tasks
from reader.articles import index
from reader.articles.events import record
from reader.articles.search import Highlighter
from reader.articles.syntax import Mistake, parse, without_quotes
from reader.models import Article, Body, Feed, Subscription, User
from reader.models.outdating import revise
from reader.subscriptions.following import subscribe, unsubscribe
from tests.reading import search

NOON = datetime(2026, 5, 1, 12, tzinfo=UTC)


@pytest.fixture
def feed(user):
    return Subscription.objects.create(
        user=user, feed=Feed.objects.create(url="https://example.org/rss")
    ).feed


def add(feed, text, title="Notes", age=0):
    at = NOON - timedelta(hours=age)
    article = Article.objects.create(
        feed=feed, revision=revise(feed.pk), title=title, published=at, first_seen=at
    )
    Body.objects.create(article=article, title=title, text=text)
    return article.pk


def matching(user, text):
    return index.matching(user, [index.Sought((" ".join(index.words(text)),))])


def found(user, text, **filters):
    return [hit.id for hit in search(user, text, **filters)]


@pytest.mark.parametrize(
    ("text", "query", "marked"),
    [
        ("A new Telescope.", "TELESCOPE", "Telescope"),
        ("Le CAFÉ ferme", "cafe", "CAFÉ"),
        ("Le cafe ferme", "café", "cafe"),
        ("Le cafe\u0301 ferme", "café", "cafe\u0301"),
        ("Größe… der Straße hier", "strasse", "Straße"),
        ("W Łodzi pada", "lodzi", "Łodzi"),
        ("İstanbul’da kar", "istanbul", "İstanbul"),
        ("Ο ΚΌΣΜΟΣ σήμερα", "κοσμος", "ΚΌΣΜΟΣ"),
        ("Новая Ёлка стоит", "елка", "Ёлка"),
        ("هذا كِتَاب جديد", "كتاب", "كِتَاب"),
        ("今日は東京で雨が降った。", "東京", "東京"),
        ("新しいiPhoneのカメラ", "iphone", "iPhone"),
        ("新しいiPhoneのカメラ", "ｶﾒﾗ", "カメラ"),
        ("我的猫很好", "猫", "猫"),
        ("서울에서 만나요", "서울", "서울"),
        ("วันนี้ฝนตกหนัก", "ฝนตก", "ฝนตก"),
        ("यह नई किताब।", "किताब", "किताब"),
        ("Modern C++20 idioms", "c++", "C++"),
        ("Why C# won", "C#", "C#"),
        ("Lift-off🚀 today", "🚀", "🚀"),
        ("Don’t panic", "don't", "Don’t"),
        ("Acme™ tele\u00adscopes", "acme", "Acme"),
        ("Acme™ tele\u00adscopes", "telescopes", "tele\u00adscopes"),
        ("the black,\n hole", "“black hole”", "black,\n hole"),
        ("this AND that", 'AND "', "AND"),
        ("see example.org/a_b now", "example.org", "example.org"),
    ],
)
def test_a_word_is_found_and_marked_however_it_is_written(user, feed, text, query, marked):
    add(feed, "Vitamin C, 京都の東, कुतुब, a hole that is black")
    wanted = add(feed, text)
    (hit,) = search(user, query)
    assert hit.id == wanted
    assert hit.snippet == text.replace(marked, f"<mark>{marked}</mark>")
    assert matching(user, query) == [wanted]


def test_every_word_is_needed_but_only_a_phrase_has_an_order(user, feed):
    add(feed, "black cats")
    apart, together = add(feed, "hole", title="Black", age=1), add(feed, "a black hole", age=2)
    assert found(user, "hole black") == [apart, together]
    assert found(user, '"black hole"') == matching(user, "black hole") == [together]


def test_only_the_marks_are_html(user, feed):
    add(feed, "<script>start art</script> & more", title='<b>"Art"</b>')
    (hit,) = search(user, "art")
    assert hit.title == "&lt;b&gt;&quot;<mark>Art</mark>&quot;&lt;/b&gt;"
    assert hit.snippet == "&lt;script&gt;start <mark>art</mark>&lt;/script&gt; &amp; more"


def test_a_huge_body_is_searched_to_its_end(user, feed):
    add(feed, " ".join(f"the w{n}" for n in range(150_000)) + f" {'x7' * 5000} the last word")
    (hit,) = search(user, '"the last word"')
    assert hit.snippet.startswith("… ") and hit.snippet.endswith("<mark>the last word</mark>")
    assert len(hit.snippet) < 300


def test_a_long_query_of_signs_is_marked_without_backtracking(user, feed):
    add(feed, "+" * 5000 + " tide")
    assert search(user, f'"{"+" * 40} tide"')[0].snippet.endswith("+ tide</mark>")


def test_the_index_follows_edits_and_purges(user, feed):
    pk = add(feed, "première")
    Body.objects.update(text="second")
    assert (matching(user, "premiere"), matching(user, "second")) == ([], [pk])
    Body.objects.all().delete()
    assert matching(user, "second") == []


@pytest.mark.only_on("postgresql")
def test_postgresql_reads_no_article_that_lacks_the_words(user, feed):
    def scans():
        with connection.cursor() as cursor:
            cursor.execute("SELECT seq_scan FROM pg_stat_xact_user_tables WHERE relname = 'reader_body'")
            return cursor.fetchone()

    pk, before = add(feed, "tide7"), scans()
    assert index.matching(user, [index.Sought(tuple(f"tide{n}" for n in range(100)))]) == [pk]
    assert scans() == before


def test_hits_are_filtered_and_paged_newest_first(user, feed, signed_in):
    def listed(**filters):
        page = signed_in.get("/search/", {"q": "tide"} | filters).text
        return [int(pk) for pk in dict.fromkeys(re.findall(r'href="/articles/(\d+)/', page))]

    leaving = subscribe(user, "https://example.org/left")
    old, new = add(feed, "tide", age=9), add(feed, "tide")
    kept, _ = add(leaving.feed, "tide", age=5), add(leaving.feed, "tide")
    record(user, kept, "saved")
    record(user, new, "read")
    unsubscribe(leaving)
    assert listed() == [new, kept, old]
    assert found(user, "tide", offset=1, limit=1) == listed(saved=1) == [kept]
    assert listed(unread=1) == [kept, old]
    assert listed(feed=feed.pk) == [new, old]
    assert listed(feed=feed.pk + 99) == found(user, "tide", offset=10**30) == []
    assert found(User.objects.create_user("bob"), "tide") == []


SYNTAX = [
    *"\"'*^:()-+#%_\\&|!/\0 \ud800",
    "NEAR",
    "OR",
    "NOT",
    "AND",
    "tide",
    "title:",
    "is:",
    "%s",
    "(?i)",
    " ",
]
ANY_TEXT = st.lists(st.sampled_from(SYNTAX) | st.characters()).map("".join)
any_text = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))


@any_text
@given(ANY_TEXT)
def test_any_text_in_quotes_finds_itself(user, feed, text):
    pk = add(feed, "tide " + text.replace("\0", " ").encode(errors="replace").decode())
    assert pk in found(user, f'"tide {without_quotes(text)}"', limit=1000)
    assert pk in matching(user, f"tide {text}")


@any_text
@given(ANY_TEXT)
def test_any_text_means_the_same_as_its_key_or_is_a_mistake(user, feed, text):
    try:
        query = parse(text)
    except Mistake as mistake:
        assert mistake.parts[1]
    else:
        assert (parse(query.text).text, parse(query.text).tree) == (query.text, query.tree)
        assert found(user, text) == []


@pytest.mark.parametrize("before", range(113, 127))
def test_a_snippet_finds_a_phrase_wherever_it_is_in_a_long_text(before):
    text = "café " * before + "blackest black hole " + "naïve " * 200
    assert "<mark>black hole</mark>" in Highlighter({"black hole"}).snippet(text)


@pytest.mark.only_on("postgresql")
def test_postgresql_has_an_index_for_titles_and_compiles_no_query(user):
    with CaptureQueriesContext(connection) as asked:
        index.matching(user, [index.Sought(("cat", "cats"), in_title=True)])
    with connection.cursor() as cursor:
        cursor.execute(f"SET LOCAL enable_seqscan = off; EXPLAIN {asked[0]['sql'].split(';')[1]}")
        cursor.nextset()
        assert "body_title_words" in str(cursor.fetchall())
        cursor.execute("SHOW jit")
        assert cursor.fetchone() == ("off",)


@pytest.mark.only_on("sqlite")
def test_the_hourly_task_compacts_the_index_and_loses_nothing(user, feed, monkeypatch):
    def segments():
        return (
            connection.cursor().execute("SELECT count(DISTINCT segid) FROM reader_search_idx").fetchone()[0]
        )

    monkeypatch.setattr(index, "MERGED_PAGES", 1)
    ids = [add(feed, "comet " + " ".join(f"w{n}x{age}" for n in range(900)), age=age) for age in range(12)]
    Body.objects.filter(pk=ids.pop()).delete()
    assert segments() > 8

    tasks.purge_old()

    assert segments() <= 2
    assert sorted(matching(user, "comet")) == ids
    assert matching(user, "w899x3") == [ids[3]]


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(st.sampled_from(["\u1112\u1161\u11ab", "か\u3099", "ｶﾞ", "e\u0301", "ß", "…", "™", " ", "a"])))
def test_a_match_is_marked_in_its_place_after_letters_that_fold_to_more_or_fewer(pieces):
    before = "".join(pieces * 3)
    assert Highlighter({"target"}).highlight(f"{before} target é") == f"{before} <mark>target</mark> é"


@pytest.mark.parametrize("text", ["Große {} Wör\u00adter", "Wait… {} \u2764\ufe0f \u2764\ufe0f"])
def test_a_match_is_marked_in_its_place_though_folding_keeps_the_length(text):
    assert Highlighter({"target"}).highlight(text.format("target")) == text.format("<mark>target</mark>")
