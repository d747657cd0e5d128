"""The expected results are spelled out, so the two databases are held to the same ones."""

import re
from datetime import UTC, datetime
from html import unescape

import pytest

from reader.articles import events, texts
from reader.articles.events import record
from reader.articles.syntax import Mistake, key_of_query, parse, spelled_key
from reader.errors import Refusal
from reader.models import Article, Feed, Tag
from reader.ranking.cache import holdings_of
from reader.ranking.teaching import teach
from tests.reading import article, follow, search, shelf

ALDER = [
    ("Linux kernel news", "A telescope runs it.", "Ann Lee"),
    ("Ubuntu Linux 30", "Two telescopes and a black hole.", "Bo Chan"),
    ("Deal of the day", "Sponsored by the Lee company.", ""),
]
BIRCH = [
    ("Iraq says deal reached", "The hole is black.", "Ann Léon"),
    ("Re: budget for C++", "See https://example.org/a_(b)?x=1|2 for a deal.", ""),
]
FINDS = {
    "linux -ubuntu": "A",
    "linux NOT ubuntu": "A",
    "linux AND ubuntu": "B",
    "-linux": "CDE",
    "kernel OR iraq": "AD",
    "kernel|iraq": "AD",
    "kernel or iraq": "",
    "linux kernel OR iraq": "AD",
    "(kernel OR iraq) -linux": "D",
    "-(linux OR deal)": "",
    'hole -"black hole"': "D",
    "telescopes": "AB",
    "telescope": "AB",
    '"telescope"': "A",
    "reaching": "D",
    "new": "",
    "lee": "AC",
    "lee kernel": "A",
    '"ann leon"': "D",
    "author:lee": "A",
    "author:(lee OR chan)": "AB",
    "deal": "CDE",
    "deal title:-deal": "E",
    "title:deals": "CD",
    "Title: deal -iraq": "C",
    'title:"deal reached"': "D",
    'title:"reached the"': "",
    "title:/^deal|LINUX \\d+$/": "BC",
    "title:/linux \\D/": "A",
    "-title:/linux/ hole": "D",
    "(?i)deal|sponsor": "CD",
    "/^deal|kernel/": "AC",
    "feed:alder": "ABC",
    "folder:SEA deal": "DE",
    'folder:"tall trees"': "ABC",
    "outlet:birch.example": "DE",
    "outlet:irch.example": "",
    "subject:space": "B",
    "tag:später": "C",
    "is:saved": "C",
    "is:unread deal": "CE",
    "after:2020-05-03": "ABC",
    "before:2020-05-03": "DE",
    "after:2020-05 before:yesterday": "ABCDE",
    "(iraq, a) OR kernel": "A",
    "C++": "E",
    "re: budget": "E",
    "https://example.org/a_(b)?x=1|2": "E",
}


def publish(user, name, articles, folder=""):
    items = [dict(zip(("title", "description", "author"), each, strict=True)) for each in articles]
    return follow(user, name, items, folder)


def test_each_query_finds_its_articles_as_a_search_and_as_a_key(user):
    publish(user, "alder", ALDER, "Tall trees")
    publish(user, "birch", BIRCH, "Sea")
    ids = {letter: article(each[0]) for letter, each in zip("ABCDE", ALDER + BIRCH, strict=True)}
    for day, pk in zip(range(5, 0, -1), ids.values(), strict=True):
        Article.objects.filter(pk=pk).update(published=datetime(2020, 5, day, 12, tzinfo=UTC))
    Article.objects.filter(pk=ids["B"]).update(subject="Space")
    Tag.objects.create(user=user, article_id=ids["C"], name="SPÄTER")
    record(user, ids["C"], "saved")
    record(user, ids["D"], "read")
    letters = {pk: letter for letter, pk in ids.items()}
    assert {query: "".join(letters[hit.id] for hit in search(user, query)) for query in FINDS} == FINDS
    held = holdings_of(user)
    by_key = {query: held.corpus.ids[held.rows_with(spelled_key(f"query:{query}"))] for query in FINDS}
    assert {query: "".join(sorted(map(letters.get, found))) for query, found in by_key.items()} == FINDS


ORDINARY = """C++ / C# vs. F# / re: budget / subject: the budget / the question is: why / Portland, OR / OR
a - b / printf() / 401(k) plans / nice :) / so sad :( / 1) first / step 2) then / a 5" disk / --verbose
10:30 / 50% off
C:\\Windows\\System32 / /r/linux/ / M*A*S*H / what?! / a -> b / me@example.org / AT&T
https://a.example/x?title:y&z=(1)#-a"""


@pytest.mark.parametrize("text", re.split(" / |\n", ORDINARY))
def test_ordinary_text_is_only_words(text):
    assert parse(text).plain and parse(text).tree


@pytest.mark.parametrize(
    "title",
    [
        "Bank to name its new chief -sources",
        "Episode 12: BATS NOT BALLS",
        "Harbour opens early | The Courier",
        'Mayor says "we will build it, and  ...',
        "Shares of Acme (ADR)(NYSE …",
        "Is Shi* About To Get Real?",
        "Subject:Matter (a play in two acts",
    ],
)
def test_a_pasted_headline_finds_its_article_and_no_other(user, signed_in, title):
    follow(user, "alder", [title, "The courier"])
    page = signed_in.get("/search/", {"q": title}).text
    assert len(re.findall(r'id="card-\d+"', page)) == 1 and 'id="problem"' not in page
    key = unescape(re.search(r'form="preview-mute" name="key" value="([^"]+)', page)[1])
    teach(user, key, "mute")
    assert set(shelf(user)) == {article("The courier")}
    events.record(user, pk := int(re.search(r'id="card-(\d+)', page)[1]), "saved")
    assert f'id="card-{pk}"' in signed_in.get("/saved/", {"q": title}).text


@pytest.mark.parametrize("text", ['"hole black', "black (hole", "black hole*"])
def test_a_stray_sign_among_words_is_pointed_at_and_the_words_are_still_found(user, signed_in, text):
    follow(user, "alder", ["A black hole", "Other"])
    page = signed_in.get("/search/", {"q": text}).text
    assert 'id="problem"' in page and f'id="card-{article("A black hole")}"' in page
    assert "Keep in sidebar" not in page


@pytest.mark.parametrize(
    "marked",
    [
        "[(]linux OR (bsd)",
        "linux OR bsd[)]",
        "linux [OR]",
        "linux [OR] OR bsd",
        'a ["]black hole',
        "linux [title:]",
        "is:[unraed]",
        "before:[2026-02-30]",
        "title:[/a(/]",
        "title:[/open]",
        "author:[/a|b/]",
        "title:[/(a{999}){999}/]",
        "[deal.*sponsor]",
        "EntryTitle=([?i])deal",
        "[\\bdeal\\b]",
    ],
)
def test_a_mistake_is_pointed_at(marked):
    parts = tuple(re.split(r"[\[\]]", marked))
    with pytest.raises(Mistake) as raised:
        key_of_query("".join(parts))
    assert raised.value.parts == parts


@pytest.mark.parametrize("text", ["a" * 1001, "a " * 201, "(" * 400 + "a" + ")" * 400])
def test_a_query_past_the_limits_is_refused(text):
    with pytest.raises(Refusal, match="up to"):
        parse(text)


def test_a_slow_pattern_is_refused_and_one_that_turns_slow_says_so(user, signed_in, monkeypatch):
    monkeypatch.setattr(texts, "SECONDS_A_TITLE", 0.05)
    slow = "title:/^(a|aa|a)+$/"
    follow(user, "alder", ["aaa", "Other"])
    teach(user, f"query:{slow}", "mute")
    follow(user, "birch", ["a" * 80 + "!", "aaaa"])
    assert set(shelf(user)) == {article("Other"), article("a" * 80 + "!")}
    assert "its pattern is too slow" in signed_in.get("/hidden/").text
    with pytest.raises(Refusal, match="takes too long"):
        search(user, slow)
    with pytest.raises(Refusal, match="takes too long"):
        teach(user, f"query:x OR {slow}", "more")


@pytest.mark.parametrize(
    ("language", "text", "query"),
    [
        ("en", "Stories of running", "story runs"),
        ("en", "A story of a run", "stories running"),
        ("de", "Mit den Teleskopen", "Teleskop"),
        ("fr", "Les journaux", "journal"),
        ("", "О новых телескопах", "новый телескоп"),
    ],
)
def test_other_forms_of_a_word_are_found_and_marked(user, language, text, query):
    follow(user, "alder", [text, "Other"])
    Feed.objects.update(language=language)
    [hit] = search(user, query)
    assert hit.title.count("<mark>") == len(query.split())


def test_a_language_s_endings_count_only_in_its_own_feeds(user):
    follow(user, "alder", ["Around the corner"])
    Feed.objects.filter(pk=follow(user, "birch", ["Anderes"]).pk).update(language="de")
    assert search(user, "corn") == []
    follow(user, "cedar", ["Corn at the corner"])
    assert search(user, "corn")[0].title == "<mark>Corn</mark> at the corner"


def test_results_are_ordered_by_date_relevance_or_score(user, signed_in):
    def listed(order):
        page = signed_in.get("/search/", {"q": "tide", "order": order}).text
        return [titles[int(pk)] for pk in re.findall(r'id="card-(\d+)"', page)]

    publish(user, "alder", [("Once", "tide a b", ""), ("Often", "tide, tides", ""), ("Tide", "a b c", "")])
    titles = dict(Article.objects.values_list("pk", "title"))
    teach(user, "query:often", "pin")
    assert listed("") == ["Once", "Often", "Tide"]
    assert listed("relevance") == ["Tide", "Often", "Once"]
    assert listed("score")[0] == "Often"
