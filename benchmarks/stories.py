"""Precision and recall of story grouping on thin samples of labelled headlines.

The file is gzipped JSON Lines, each with `title`, `source`, `url`, `published` (ISO 8601) and `story`.
The vectors are a .npy file with a row of signed bytes for each line, as `Model.embed` gives them.
"""

import argparse
import gzip
import json
import random
from collections import Counter, defaultdict
from datetime import datetime
from itertools import combinations

import numpy as np

from reader.text.headlines import Headline
from reader.text.likeness import in_english, regroup_by_vectors
from reader.text.stories import regroup

SAMPLES = 200


def load(path: str, vectors: str | None) -> list[list[dict]]:
    stories = defaultdict(list)
    points = np.load(vectors) if vectors else None
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for number, row in enumerate(map(json.loads, lines)):
            if points is not None and in_english("en", row["title"], ""):
                row["vector"] = points[number].tobytes()
            stories[row["story"]].append(row)
    return [stories[name] for name in sorted(stories)]


def tally(rows: list[dict]) -> Counter[str]:
    """Pairs of articles from different feeds: merged, only loosely grouped, and truly of one story."""
    feeds = {source: number for number, source in enumerate({row["source"] for row in rows})}
    headlines = [
        Headline(
            n,
            feeds[r["source"]],
            datetime.fromisoformat(r["published"]).timestamp(),
            r["url"],
            r["title"],
            "en",
        )
        for n, r in enumerate(rows, 1)
    ]
    found = regroup(headlines)
    for headline in headlines:
        headline.story = found[headline.id]
    vectors = {n: row["vector"] for n, row in enumerate(rows, 1) if "vector" in row}
    places = {n: (story, 0) for n, story in found.items()} | regroup_by_vectors(headlines, vectors, vectors)
    pairs: Counter[str] = Counter()
    for (m, a), (n, b) in combinations(enumerate(rows, 1), 2):
        merged = places[m][0] == places[n][0] != 0
        if not merged and places[m][1] == places[n][1] != 0:
            pairs.update(loose=1, loose_and_true=int(a["story"] == b["story"]))
        true = a["story"] == b["story"] and a["source"] != b["source"]
        if merged or true:
            pairs.update(merged=int(merged), true=int(true), both=int(merged and true))
    return pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("vectors", nargs="?", help="without them, only words are compared")
    arguments = parser.parse_args()
    stories = load(arguments.file, arguments.vectors)
    print("stories   headlines a story  merged pairs  precision  recall  loose pairs  precision")
    for name, part, seed in ("tuning", stories[::2], 1), ("held out", stories[1::2], 2), ("all", stories, 3):
        for size in 2, 3, 5, 10:
            chance, pairs = random.Random(seed), Counter[str]()
            for _ in range(SAMPLES):
                pairs += tally([row for story in part for row in chance.sample(story, min(size, len(story)))])
            precision, recall = pairs["both"] / max(pairs["merged"], 1), pairs["both"] / pairs["true"]
            loose = f"{pairs['loose']:12} {pairs['loose_and_true'] / max(pairs['loose'], 1):10.3f}"
            print(f"{name:9} {size:17} {pairs['merged']:13} {precision:10.3f} {recall:7.3f} {loose}")


if __name__ == "__main__":
    main()
