"""Feeds that keep publishing. Every title is different, so a lost or doubled article can be counted."""

import random
from datetime import UTC, datetime

from tests.site import rss

WORDS = "harbour telescope violin glacier orchard turbine library cheese comet ferry pottery wolf".split()  # noqa: SIM905


class Papers:
    def __init__(self, site, feeds=8):
        self.site, self.items, self.chance = site, [[] for _ in range(feeds)], random.Random(1)
        self.titles = []

    def publish(self, each=5):
        """Returns the feeds' addresses."""
        for items in self.items:
            for _ in range(each):
                self.titles.append(
                    title := f"{' and '.join(self.chance.sample(WORDS, 3))} {len(self.titles)}"
                )
                items.insert(0, {"guid": title, "title": title, "pubDate": datetime.now(UTC)})
        self.urls = [self.site.publish(f"/{n}", rss(*items)) for n, items in enumerate(self.items)]
        return self.urls

    def opml(self, folder):
        outlines = "".join(f'<outline type="rss" xmlUrl="{url}"/>' for url in self.publish())
        (path := folder / "feeds.opml").write_text(f'<opml version="2.0"><body>{outlines}</body></opml>')
        return path
