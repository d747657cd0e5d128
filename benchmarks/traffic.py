"""What a reader does in a sitting, with the time that each step took."""

import random
import re
import time
from collections import Counter, defaultdict

import numpy as np

from benchmarks.client import Client
from benchmarks.newsroom import SEARCH_WORD


class Traffic:
    def __init__(self) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.errors: Counter[str] = Counter()

    def sitting(self, client: Client, chance: random.Random, pause: float) -> None:
        """Open the shelf, read an article, ask why, and sometimes save, teach or search."""

        def step(name: str, path: str, **form: str) -> str:
            time.sleep(chance.uniform(0, 2 * pause))
            start = time.perf_counter()
            try:
                page = client.press(path, **form) if form else client.request(path)
            except (RuntimeError, OSError) as error:
                self.errors[f"{name}: {error}"] += 1
                return ""
            self.seconds[name].append(time.perf_counter() - start)
            return page

        if not (cards := re.findall(r'id="card-(\d+)"', step("shelf", "/"))):
            return
        card = chance.choice(cards)
        keys = re.findall(r'name="key" value="(kw:\w+)"', step("why", f"/articles/{card}/why/"))
        step("article", f"/articles/{card}/")
        step("mark", "/mark/", mark=f"{card} {chance.choice(['read', 'read', 'saved'])} on")
        if chance.random() < 0.3:
            key = chance.choice(keys or ["freshness"])
            step("teach", "/teach/", key=key, action=chance.choice(["less", "more"]))
        if chance.random() < 0.2:
            step("search", f"/search/?q={SEARCH_WORD}")

    def report(self) -> None:
        print("| Step | Requests | Median, ms | 95th percentile | 99th |\n|---|---|---|---|---|")
        for name, seconds in self.seconds.items():
            percentiles = " | ".join(f"{1000 * each:.0f}" for each in np.percentile(seconds, [50, 95, 99]))
            print(f"| {name} | {len(seconds)} | {percentiles} |")
        print(f"Failed requests: {self.errors.total()}", *self.errors, sep="\n")
