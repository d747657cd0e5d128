"""How far a card falls without its top reason, and how Q-LISTEN fares, on real shelves.

    python benchmarks/faithfulness.py [FOLDER_OF_FEED_FILES]

Without a folder, the feeds are the demo's. Readers are simulated, in a temporary database.
Set WHYSHELF_SIMILARITY_MODEL to a model's folder to include similar articles.
"""

import argparse
import os
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import django
import numpy as np

SCRATCH = tempfile.TemporaryDirectory()
os.environ |= {"WHYSHELF_DATA_DIR": SCRATCH.name, "DATABASE_URL": "", "REDIS_URL": ""}
os.environ.setdefault("WHYSHELF_SIMILARITY_MODEL", "off")
os.environ["DJANGO_SETTINGS_MODULE"] = "reader.settings"
django.setup()

# ruff: noqa: E402
from django.core.management import call_command
from django.test import override_settings

from benchmarks.qlisten import speed_up
from benchmarks.real_shelves import readers_of
from explain import Listen, QListen, total
from explain.scoring.variety import FRONT_PAGE
from reader.experiments.training import train
from reader.kinds import CAUSES
from reader.models import Card
from reader.models.cards import Estimator
from reader.ranking.cards import cards_of
from reader.ranking.causes import Causes
from reader.ranking.heuristics import Heuristics
from reader.ranking.rank import Ranking
from reader.ranking.reasons import add_reasons
from reader.ranking.shelf import STORED_CARDS, CurrentShelf
from rig.rankings import cpu_seconds

READERS = 20


def explained(ranking: Ranking, cards: list[Card], explainer: str) -> list[str]:
    """The key of each card's top reason. A reader whose Q-LISTEN is not trusted gets LISTEN's."""
    with override_settings(EXPLAINER=explainer):
        add_reasons(ranking, cards)
    return [next((reason["key"] for reason in card.why["listwise"]["reasons"]), "") for card in cards]


def with_every_point(ranking: Ranking, cards: list[Card]) -> list[str]:
    features = Causes(ranking, ranking.order).matrix()
    labels = Listen.fit(total, [features], always=[0]).explain(features, np.arange(len(cards)))
    keys = [{CAUSES.index(cause["cause"]): cause["key"] for cause in favourable(card)} for card in cards]
    columns, _ = labels.top(np.array([[column in own for column in range(len(CAUSES))] for own in keys]))
    return [own.get(best, "") for own, best in zip(keys, columns[:, 0], strict=True)]


def favourable(card: Card) -> list[dict]:
    return [cause for cause in card.why["causes"] if cause["key"] and cause["value"] > 0]


def top_reasons(ranking: Ranking, cards: list[Card], random: np.random.Generator) -> dict[str, list[str]]:
    causes = [[cause["key"] for cause in favourable(card)] or [""] for card in cards]
    heuristics = Heuristics(ranking.snapshot)
    return {
        "Largest cause": [keys[0] for keys in causes],
        "LISTEN": explained(ranking, cards, "listen"),
        "Q-LISTEN": explained(ranking, cards, "qlisten"),
        "LISTEN with points below zero too": with_every_point(ranking, cards),
        "Heuristic": [heuristics.of(card).key for card in cards],
        "Random favourable cause": [random.choice(keys) for keys in causes],
    }


def places_lost(ranking: Ranking, card: Card, key: str) -> int:
    """Without the cause that has this term. Zero if the card has none, or it counts against the card."""
    value = next((cause["value"] for cause in card.why["causes"] if key in cause["terms"]), 0)
    [[without]] = ranking.ranks_at(ranking.order[[card.rank - 1]], np.array([[card.score - value]]))
    return max(0, without - card.rank)


def print_faithfulness(rankings: list[Ranking]) -> None:
    random, keys, cards, of = np.random.default_rng(0), defaultdict(list), [], []
    for ranking in rankings:
        cards += (page := cards_of(ranking, ranking.order[:FRONT_PAGE]))
        of += [ranking] * len(page)
        for method, chosen in top_reasons(ranking, page, random).items():
            keys[method] += chosen
    lost = {method: np.array(list(map(places_lost, of, cards, chosen))) for method, chosen in keys.items()}
    print(
        "| Top reason | Mean places lost | Median | Moves nothing, though another would | Same as LISTEN's |"
    )
    print("|---|---|---|---|---|")
    for method, places in lost.items():
        idle = np.mean((places == 0) & (lost["Largest cause"] > 0))
        same = np.mean(np.array(keys[method]) == keys["LISTEN"])
        print(f"| {method} | {places.mean():.1f} | {np.median(places):.0f} | {idle:.1%} | {same:.1%} |")


def print_qlisten(rankings: list[Ranking]) -> None:
    rows = []
    for ranking in rankings:
        if (estimator := Estimator.objects.get(user=ranking.snapshot.user)).trusted:
            quick, cards = (
                QListen.from_bytes(total, estimator.model),
                cards_of(ranking, ranking.order[:STORED_CARDS]),
            )
            exact, estimated = (
                cpu_seconds(partial(explained, ranking, cards, kind)) for kind in ("listen", "qlisten")
            )
            alone = speed_up(quick, Causes(ranking, ranking.order).matrix(), STORED_CARDS)
            rows.append((alone, 1000 * exact, 1000 * estimated))
    agreements = [each.agreement for each in Estimator.objects.exclude(agreement=None)]
    print(f"Q-LISTEN is trusted for {len(rows)} of {len(rankings)} readers.")
    if rows:
        print(f"Agreement on later shelves: mean {np.mean(agreements):.1%}, lowest {min(agreements):.1%}.")
        alone, exact, estimated = np.median(rows, axis=0)
        print(f"For {STORED_CARDS} cards it is {alone:.1f}× as fast as LISTEN.")
        print(f"The whole explaining step takes {estimated:.1f} ms instead of {exact:.1f} ms.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?")
    if (folder := parser.parse_args().folder) and not folder.is_dir():
        parser.error(f"there is no folder {folder}")
    call_command("migrate", verbosity=0)
    readers = readers_of(folder, READERS)
    start = time.process_time()
    for user in readers:
        train(user)
    seconds = (time.process_time() - start) / READERS
    rankings = [ranking for user in readers if len((ranking := CurrentShelf(user).ranking).order)]
    sizes, lessons = [len(each.order) for each in rankings], [len(each.snapshot.lessons) for each in rankings]
    print(f"{len(rankings)} shelves of {min(sizes):,} to {max(sizes):,} candidates,", end=" ")
    print(f"from {min(lessons)} to {max(lessons)} events each. Training took {seconds:.2f} s a reader.\n")
    print_faithfulness(rankings)
    print()
    print_qlisten(rankings)


if __name__ == "__main__":
    main()
