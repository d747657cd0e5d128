from itertools import permutations

import numpy as np
import pytest

from reader.text.headlines import WINDOW, Headline
from reader.text.likeness import in_english, regroup_by_vectors
from reader.text.stories import regroup

TRAM = "Port Ansel council approves harbour tram after midnight vote"
TRAM_AGAIN = "Harbour tram approved by Port Ansel council"
COMET = "Comet Halloran splits while rounding the Sun"


def headline(number, title, *, feed=None, link="", at=0, language="en"):
    return Headline(number, feed or number, at, link, title, language)


def merged(a, b, language="en"):
    return regroup([headline(1, a, language=language), headline(2, b, language=language)]) == {1: 1, 2: 1}


@pytest.mark.parametrize(
    ("a", "b", "language"),
    [
        (TRAM, TRAM_AGAIN, "en"),
        (TRAM, TRAM.title(), "en"),
        ("Sturm legt Fähren im Hafen von Ansel lahm", "Hafen Ansel: Fähren wegen Sturm gestoppt", "de"),
        ("安塞尔市议会批准港口电车计划", "港口电车计划获安塞尔市议会批准", "zh"),
    ],
)
def test_two_tellings_are_one_story(a, b, language):
    assert merged(a, b, language)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (TRAM, COMET),
        ("Weekly update", "Weekly update"),
        ("Episode 12", "Episode 12"),
        ("Weekly Linux kernel security roundup", "Weekly Linux kernel security roundup"),
        ("Happy New Year 2030", "Happy New Year 2030"),
        ("Quill editor 4.1 brings spelling checker", "Spelling checker lands in Quill editor 4.2"),
        ("Monday crossword puzzle clues and hints", "Hints and clues: Tuesday crossword puzzle"),
        ("Floods Close Roads And Schools In Kent", "Floods Close Roads And Schools In Devon"),
        ("Deadly earthquake flattens villages in Orrin", "Villages flattened by deadly Veldmark earthquake"),
        ("", ""),
    ],
)
def test_headlines_that_only_look_alike_stay_apart(a, b):
    assert not merged(a, b)


def test_articles_of_one_feed_or_days_apart_stay_apart():
    assert regroup([headline(1, TRAM), headline(2, TRAM, feed=1)]) == {1: 0, 2: 0}
    assert regroup([headline(1, TRAM), headline(2, TRAM, at=WINDOW + 1)]) == {1: 0, 2: 0}


def test_a_headline_copied_by_many_feeds_is_one_story():
    assert set(regroup([headline(number, TRAM_AGAIN) for number in range(1, 61)]).values()) == {1}


@pytest.mark.parametrize("numbers", list(permutations([1, 2, 3])))
@pytest.mark.parametrize("bridge", [(f"{TRAM}: {COMET}", ""), (COMET, "https://a.example/tram")])
def test_a_third_feed_cannot_bridge_two_stories_in_any_order(numbers, bridge):
    tram = headline(numbers[0], TRAM, link="https://a.example/tram")
    comet, third = headline(numbers[1], COMET), headline(numbers[2], bridge[0], link=bridge[1])
    arrived = {}
    for each in sorted([tram, comet, third], key=lambda each: each.id):
        arrived[each.id] = each
        for number, story in regroup(list(arrived.values())).items():
            arrived[number].story = story
    assert third.story
    assert tram.story != comet.story
    assert not bridge[1] or third.story == tram.story


TRAM_IN_OTHER_WORDS = "Harbour district will get its tram at last, say officials"
TRAM_COST = "Who is going to pay for a tram to the harbour?"


def by_vectors(headlines, degrees):
    """The vectors lie in a plane, at these angles. Stories are within 55°, and loose groups within 60°."""
    vectors = {
        each.id: np.rint([127 * np.cos(angle), 127 * np.sin(angle)]).astype(np.int8).tobytes()
        for each, angle in zip(headlines, np.radians(degrees), strict=True)
    }
    return regroup_by_vectors(headlines, vectors, vectors)


@pytest.mark.parametrize(("angle", "place"), [(30, (1, 0)), (58, (0, 1)), (65, None)])
def test_the_cosine_decides_between_a_story_a_loose_group_and_nothing(angle, place):
    found = by_vectors([headline(1, TRAM), headline(2, TRAM_IN_OTHER_WORDS)], [0, angle])
    assert (found.get(1), found.get(2)) == (place, place)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (TRAM, COMET),
        ("Harbour tram", "The harbour tram"),
        ("Weekly Linux kernel security roundup", "Weekly Linux kernel security roundup"),
        ("Quill editor 4.1 brings spelling checker", "Spelling checker lands in Quill editor 4.2"),
        ("Monday crossword puzzle clues and hints", "Hints and clues: Tuesday crossword puzzle"),
        ("Floods Close Roads And Schools In Kent", "Floods Close Roads And Schools In Devon"),
        ("Deadly earthquake flattens villages in Orrin", "Villages flattened by deadly Veldmark earthquake"),
    ],
)
def test_equal_vectors_do_not_overrule_the_guards(a, b):
    assert not any(story for story, _ in by_vectors([headline(1, a), headline(2, b)], [0, 0]).values())


def test_vectors_join_nothing_across_the_window():
    assert not by_vectors([headline(1, TRAM), headline(2, TRAM_AGAIN, at=WINDOW + 1)], [0, 0])


def test_a_feed_that_repeats_itself_makes_a_loose_group_and_no_story():
    assert by_vectors([headline(1, TRAM), headline(2, TRAM_AGAIN, feed=1)], [0, 20]) == {1: (0, 1), 2: (0, 1)}


def test_words_that_a_feed_keeps_using_join_nothing():
    titles = "otters return home", "why kelp matters", "a night with the pilots", "storm season begins early"
    assert not by_vectors(
        [headline(n, f"Ansel Harbour Radio: {title}", feed=9) for n, title in enumerate(titles, 1)], [0] * 4
    )


def test_a_loose_group_is_not_a_chain():
    headlines = [headline(1, TRAM), headline(2, TRAM_IN_OTHER_WORDS), headline(3, TRAM_COST)]
    assert by_vectors(headlines, [0, 58, 117]) == {1: (0, 1), 2: (0, 1)}


def test_a_whole_story_joins_a_loose_group():
    headlines = [headline(1, TRAM), headline(2, TRAM_AGAIN), headline(3, TRAM_COST)]
    assert by_vectors(headlines, [0, 0, 58]) == {1: (1, 1), 2: (1, 1), 3: (0, 1)}


def test_only_english_counts_whatever_the_feed_declares():
    assert in_english("", TRAM, "")
    assert not in_english("de", "Hafen Ansel: Fähren wegen Sturm gestoppt", "")
    assert not in_english("en", "安塞尔市议会批准港口电车计划", "")


def test_a_shared_name_is_not_enough_for_a_story():
    a, b = "Mira Halloran fan arrested backstage", "Costume mishap delays Mira Halloran in Omaha"
    assert not by_vectors([headline(1, a), headline(2, b)], [0, 48])
