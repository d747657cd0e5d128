import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reader.text.features import AUTHORS, KEYWORDS, TOPICS, features, keywords

BLANK = {
    "title": "",
    "text": "",
    "link": "",
    "author": "",
    "categories": [],
    "language": "en",
    "feed_title": "",
}


def found(**fields):
    return features(**BLANK | fields)


def words(title, text="", **fields):
    return [name.removeprefix("kw:") for name in found(title=title, text=text, **fields)]


def test_an_article_has_an_outlet_an_author_three_topics_and_its_title_words_first():
    assert found(
        title="A telescope for Berlin",
        text="The mirror of the telescope",
        link="https://ada:secret@WWW.Gazette.example:8443/a?b=c",
        author=" Jane\nDoe ",
        categories=["Uncategorized", "Space", "2030", "Optics", "Optics", "Cities", "Glass"],
    ) == [
        *("outlet:gazette.example", "author:Jane Doe", "topic:Space", "topic:Optics", "topic:Cities"),
        *("kw:telescope", "kw:Berlin", "kw:mirror"),
    ]


def test_a_broken_link_and_a_placeholder_author_give_no_feature():
    assert found(link="http://[oops/", author="Admin") == []


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("New policies for mice, children and clinics", ["policy", "mouse", "child", "clinic"]),
        ("Telescopes Find Comets Over Paris", ["telescope", "comet", "Paris"]),
        (
            "Windows news: politics, physics and Kubernetes",
            ["Windows", "news", "politics", "physics", "Kubernetes"],
        ),
        ("AI, the EU, C++, C# and .NET", ["AI", "EU", "C++", "C#", ".NET"]),
        ("The U.S. told us about NASA’s GPUs", ["US", "NASA", "GPU"]),
        ("From New York to Hong Kong with Wi-Fi", ["New York", "Hong Kong", "Wi-Fi"]),
        ("They’ve quickly said it's making the loudest 2,000 of 3rd v1.2, nevertheless", []),
        ("See https://a.example/moon, www.moon.example, moon.com or ada@moon.example", []),
        ("Tele\u00adscope cafe\u0301", ["Telescope", "café"]),
    ],
)
def test_english_keywords_are_readable_subjects(title, expected):
    assert words(title) == expected


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Die neuen Teleskope finden Planeten in der Nähe von Berlin", ["Teleskop", "Planet", "Berlin"]),
        ("Les astronomes observent des comètes avec l’observatoire", ["astronome", "comète", "observatoire"]),
        ("Los científicos descubren planetas con los telescopios", ["científico", "planeta", "telescopio"]),
        ("В Москве обнаружили новые планеты с помощью телескопов", ["Москва", "планета", "телескоп"]),
        ("भारत में किसानों ने सरकार की नई नीतियों का विरोध किया", ["भारत", "किसान", "सरकार", "नीति", "विरोध"]),
        ("東京の大学がコロナウイルスのワクチンを発表した", ["東京", "大学", "コロナウイルス", "ワクチン"]),
        ("中国科学家通过AI和望远镜发现了新的行星", ["中国", "科学家", "望远镜", "行星", "AI"]),
        ("拜登與台積電", ["拜登", "台積電"]),
        ("利上げで円安", ["利上げ", "円安"]),
        ("Les États-Unis et le Royaume-Uni", ["États-Unis", "Royaume-Uni"]),
        ("Los aranceles de EE.UU. a la plata", ["arancel", "EEUU", "plata"]),
    ],
)
def test_other_languages_give_nouns_even_when_undeclared(title, expected):
    assert words(title, language="") == expected


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("pt", "Ainda não temos também nada sobre isso"),
        ("sv", "Det finns inte heller något mellan dessa"),
        ("it", "Anche questo non è ancora nella nostra"),
        ("el", "Αυτό είναι ότι όμως από τους οποίους"),
        ("uk", "Але вже після цього було ще дуже багато"),
        ("sk", "Ale ešte totiž nie je proti tomu"),
    ],
)
def test_stop_words_follow_the_language(language, text):
    assert words(text, language=language) == []


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Comments"),
        ("en", "Continue reading → The post Kelp appeared first on Shore Watch."),
        ("en", "submitted by /u/otter to r/oceans [link] [comments]"),
        ("en", "Submitted by Jane Doe"),
        (
            "en",
            "Article URL: https://a.example/b Comments URL: https://c.example/?id=1 Points: 12 # Comments: 3",
        ),
        ("en", "Read more at the Harbour Gazette"),
        ("en", "Continue reading on Shore Watch »"),
        ("en", "Thanks for reading Shore Watch!"),
        ("en", "Learn more about your ad choices. Visit pods.fm/adchoices"),
        ("ru", "Запись Kelp впервые появилась Берег."),
        ("de", "Weiterlesen. Der Beitrag Kelp erschien zuerst auf Küstenwache."),
        ("fr", "Lire la suite. L’article Kelp est apparu en premier sur Rivage."),
        ("es", "Seguir leyendo. La entrada Kelp se publicó primero en Orilla."),
        ("ru", "Читать далее. Сообщение Kelp появились сначала на Берег."),
        ("ja", "続きを読む。コメント"),
        ("zh", "阅读全文。评论"),
    ],
)
def test_boilerplate_is_never_a_keyword(language, text):
    assert words("Kelp", text, language=language, feed_title="The Harbour Gazette - All Posts") == ["Kelp"]


def test_a_word_of_the_feeds_name_is_still_a_subject_on_its_own():
    assert words("The harbour", feed_title="Harbour Gazette") == ["harbour"]


def test_only_the_opening_is_read_and_no_word_is_cut():
    assert words("", "kelp " * 59 + "octopus " + "whale " * 100_000) == ["kelp"]
    assert words("", "AI， " + "望远镜，" * 1000) == ["AI", "望远镜"]


@pytest.mark.parametrize(
    ("typed", "language", "expected"),
    [
        ("telescopes", "en", "telescope"),
        ("ai", "en", "AI"),
        ("windows", "en", "Windows"),
        ("teleskope", "de", "Teleskop"),
    ],
)
def test_a_typed_word_finds_its_keyword(typed, language, expected):
    assert keywords(typed, language) == [expected]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(), st.text(), st.text(), st.lists(st.text()), st.sampled_from(["", "en", "ja", "hi", "../x"]))
def test_any_text_gives_bounded_single_line_features_with_unique_keys(
    title, text, name, categories, language
):
    names = features(
        title=title,
        text=text,
        link=f"https://{name}",
        author=name,
        categories=categories,
        language=language,
        feed_title=name,
    )
    assert len({name.lower() for name in names}) == len(names) <= 1 + AUTHORS + TOPICS + KEYWORDS
    assert all(name.splitlines() == [name] and name.partition(":")[2] for name in names)
