import pytest

from reader.text.features import KEYWORDS, WORDS, features
from reader.text.keywords import is_telling


def found(namespace, title="", text="", author="", language="en"):
    names = features(
        title=title, text=text, link="", author=author, categories=[], language=language, feed_title=""
    )
    return [name.partition(":")[2] for name in names if name.startswith(f"{namespace}:")]


def wholes(title, text="", **fields):
    return [keyword for keyword in found("kw", title, text, **fields) if " " in keyword]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("New teaser reminds us that Dragon Age: Dreadwolf still exists", ["Dragon Age"]),
        ("Hollow Knight finally gets a sequel", ["Hollow Knight"]),
        ("Tesla CEO Elon Musk's appeal reaches the Supreme Court", ["Elon Musk", "Supreme Court"]),
        ("On Monday President Donald Trump visited New York", ["Donald Trump", "New York"]),
        ("Voters reject Republican Jane Doe", ["Jane Doe"]),
        ("Ursula von der Leyen visits the Bank of Japan", ["Ursula von der Leyen", "Bank of Japan"]),
        ("An evening with Tim Cook of Apple", ["Tim Cook"]),
        ("New York Yankees change their pitcher", ["New York Yankees", "New York"]),
        ("Floods reach France, Spain and Italy. Portugal waits", []),
        ("Debugging Rust without tears", []),
        ("Reviewing the iPhone Pro on Reddit Example.com", []),
        ("Black Holes Are Older Than Stars", ["black hole"]),
        ("A climate-change denier meets the electric cars", ["climate change", "electric car"]),
        ("The screen went black. Holes appeared", []),
        ("A blue origin story", []),
        ("Giant Squid Filmed Near Deep Trench", []),
        ("Elon Musk Buys Another Rocket Maker", ["Elon Musk"]),
    ],
)
def test_names_and_set_phrases_stay_whole(title, expected):
    assert wholes(title) == expected


def test_the_summary_settles_a_name_in_a_title_case_headline():
    assert wholes("Hollow Knight Gets Sequel", "Players of Hollow Knight waited years.") == ["Hollow Knight"]


def test_capitals_mark_names_in_french_but_not_in_german():
    assert wholes("Le discours de Marine Tondelier divise", language="fr") == ["Marine Tondelier"]
    assert wholes("Warum die Regierung Bauern Geld zahlen möchte", language="de") == []


def test_the_words_of_a_name_are_keywords_too():
    assert found("kw", "Judges rebuke Donald Trump")[:1] == ["Donald Trump"]
    assert "Trump" in found("kw", "Judges rebuke Donald Trump")
    assert "climate" in found("kw", "On climate change")


def test_names_never_crowd_out_single_words():
    text = "Guests included " + ", ".join(f"Zo{letter}a Ku{letter}o" for letter in "bcdfghjklmnp")
    keywords = found("kw", text=text)
    assert len(keywords) == KEYWORDS
    assert sum(" " not in keyword for keyword in keywords) == WORDS


def test_vague_words_are_no_keywords():
    assert found("kw", "Setup Errors And User Updates", "The thing about tutorials") == []


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        *((word, ["AI"]) for word in ("AI-powered", "AI-Powered", "non-AI", "anti-AI", "AI-driven")),
        ("US-based", ["US"]),
        ("EU-wide", ["EU"]),
        ("US-China", ["US", "China"]),
        ("EU-US", ["EU", "US"]),
        *((word, [word]) for word in ("Wi-Fi", "e-mail", "X-ray", "GPT-4", "MS-DOS", "USB-C", "Al-Qaeda")),
    ],
)
def test_a_hyphen_does_not_hide_a_short_name(word, expected):
    assert found("kw", word) == expected


@pytest.mark.parametrize(
    ("byline", "expected"),
    [
        ("Ann Lee and Bo Chan", ["Ann Lee", "Bo Chan"]),
        ("Ann Lee, Bo Chan", ["Ann Lee", "Bo Chan"]),
        ("Ann, Bo & Cy", ["Ann", "Bo", "Cy"]),
        ("Ann Lee, Bo Chan, Cy Dunn, and Di Eng", ["Ann Lee", "Bo Chan", "Cy Dunn"]),
        ("Ann Lee (Paris) und Bo Chan (Rom)", ["Ann Lee", "Bo Chan"]),
        ("Smith, John; Lee, Ann", ["Smith, John", "Lee, Ann"]),
        ("Ann Lee and Bo Chan, Staff Writers", ["Ann Lee", "Bo Chan"]),
        ("Jane Doe, Staff Writer", ["Jane Doe"]),
        ("Jane Doe, Harbour News", ["Jane Doe"]),
        ("Smith, John", ["Smith, John"]),
        ("Barnes & Noble", ["Barnes & Noble"]),
        ("Food and Drug Administration", ["Food and Drug Administration"]),
        ("Harbour Books, Inc.", ["Harbour Books"]),
    ],
)
def test_co_authors_are_separate_authors(byline, expected):
    assert found("author", author=byline) == expected


@pytest.mark.parametrize(
    "keyword",
    ["black hole", "Dragon Age", "Trump", "NASA", "AI", "iPhone", "Nvidia", "Ukraine", "C++", "GPT-4"],
)
def test_a_name_or_a_set_phrase_is_telling(keyword):
    assert is_telling(keyword)


@pytest.mark.parametrize(
    "keyword", ["", "telescope", "Telescope", "Setup", "User", "John", "CEO", "PDF", "Hersteller", "e-mail"]
)
def test_a_common_word_is_not_telling_even_with_a_capital(keyword):
    assert not is_telling(keyword, {"en", "de"})
