"""Precision and recall of story grouping on thin samples of labelled headlines.

The file is gzipped JSON Lines, each with `title`, `source`, `url`, `published` (ISO 8601) and `story`.
"""

import argparse
import gzip
import json
import random
from collections import Counter, defaultdict
from datetime import datetime
from itertools import combinations

from reader.text.headlines import Headline
from reader.text.stories import regroup

SAMPLES = 200


def load(path: str) -> list[list[dict]]:
    stories = defaultdict(list)
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            stories[row["story"]].append(row)
    return [stories[name] for name in sorted(stories)]


def tally(rows: list[dict]) -> Counter[str]:
    """Pairs of articles from different feeds: those merged, those truly of one story, and both."""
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
    pairs: Counter[str] = Counter()
    for (m, a), (n, b) in combinations(enumerate(rows, 1), 2):
        merged = found[m] == found[n] != 0
        true = a["story"] == b["story"] and a["source"] != b["source"]
        if merged or true:
            pairs.update(merged=int(merged), true=int(true), both=int(merged and true))
    return pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    stories = load(parser.parse_args().file)
    print("stories   headlines a story  merged pairs  precision  recall")
    for name, part, seed in ("tuning", stories[::2], 1), ("held out", stories[1::2], 2), ("all", stories, 3):
        for size in 2, 3, 5, 10:
            chance, pairs = random.Random(seed), Counter[str]()
            for _ in range(SAMPLES):
                pairs += tally([row for story in part for row in chance.sample(story, min(size, len(story)))])
            precision, recall = pairs["both"] / max(pairs["merged"], 1), pairs["both"] / pairs["true"]
            print(f"{name:9} {size:17} {pairs['merged']:13} {precision:10.3f} {recall:7.3f}")


if __name__ == "__main__":
    main()
