"""How many of MIND's headlines get a subject, and how well the subjects agree with MIND's sections.

LOG is a folder with articles.jsonl.gz, whose rows have a `title` and, as `source`, a section.
"""

import argparse
import gzip
import json
import os
import random
import time
from collections import Counter, defaultdict
from pathlib import Path

import django
import numpy as np

SECTIONS = ("sports", "foodanddrink", "autos", "health", "weather", "travel", "finance", "music", "movies")
EACH, FEEDS = 80, 15


def deal(rows: list[dict], seed: int) -> list[list[dict]]:
    """Feeds of random headlines, so that a feed says nothing about its articles."""
    chance, feeds = random.Random(seed), defaultdict(list)
    for section in SECTIONS:
        for row in chance.sample([row for row in rows if row["source"] == section], EACH):
            feeds[chance.randrange(FEEDS)].append(row)
    return list(feeds.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reader.settings")
    django.setup()
    from reader.similarity import model
    from reader.similarity.subjects import Subjects

    with gzip.open(arguments.log / "articles.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    loaded, began = model.load(model.chosen() or model.DEFAULT), time.process_time()
    subjects = Subjects(loaded)
    print(f"fitted in {time.process_time() - began:.1f} s of CPU")
    for seed in range(1, arguments.seeds + 1):
        sections = defaultdict[str, Counter[str]](Counter)
        for feed in deal(rows, seed):
            vectors = np.array([loaded.embed(row["title"], "") for row in feed])
            for row, name in zip(feed, subjects.name(vectors, vectors), strict=True):
                if name and subjects.reads("en", row["title"], ""):
                    sections[name][row["source"]] += 1
        named = sum(found.total() for found in sections.values())
        # A subject is taken to belong to the section that most of its articles are in.
        rightly = sum(max(found.values()) for found in sections.values())
        print(f"seed {seed}: named {named / (EACH * len(SECTIONS)):.1%}, rightly {rightly / named:.1%}")


if __name__ == "__main__":
    main()
