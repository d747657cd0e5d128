"""The sample feeds. Every outlet, writer and news item in them is invented."""

import csv
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from django.utils.feedgenerator import Rss201rev2Feed
from django.utils.html import format_html
from django.utils.text import slugify


class Sample(NamedTuple):
    link: str
    published: datetime
    title: str
    text: str
    author: str
    topic: str
    events: str  # what the demo's reader did with it, such as "read liked"


class SampleFeed(NamedTuple):
    name: str  # of its host and of its file in feeds/
    title: str
    folder: str

    @property
    def site(self) -> str:
        return f"https://{self.name}.example/"

    def samples(self, now: datetime) -> list[Sample]:
        with (Path(__file__).with_name("feeds") / f"{self.name}.tsv").open(encoding="utf-8") as file:
            return [
                Sample(
                    link=f"https://{row.pop('outlet', self.name)}.example/{slugify(row['title'])}",
                    published=now - timedelta(hours=float(row.pop("hours"))),
                    **row,
                )
                for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
            ]

    def rss(self, now: datetime) -> bytes:
        feed = Rss201rev2Feed(self.title, self.site, "", language="en")
        for sample in self.samples(now):
            feed.add_item(
                sample.title,
                sample.link,
                format_html("<p>{}</p>", sample.text),
                author_name=sample.author,
                pubdate=sample.published,
                categories=[sample.topic] if sample.topic else [],
            )
        return feed.writeString("utf-8").encode()


FEEDS = [
    SampleFeed("nightledger", "The Night Ledger", "Science"),
    SampleFeed("fieldandfathom", "Field & Fathom", "Science"),
    SampleFeed("solderandstack", "Solder & Stack", "Technology"),
    SampleFeed("kilowattpost", "Kilowatt Post", "Technology"),
    SampleFeed("lanternlinks", "Lantern Links", "Technology"),
    SampleFeed("meridianwire", "Meridian Wire", "News"),
    SampleFeed("portanselcourier", "Port Ansel Courier", "News"),
    SampleFeed("touchlinealmanac", "Touchline Almanac", "News"),
    SampleFeed("thecrumb", "The Crumb", "Weekend"),
    SampleFeed("slowletters", "Slow Letters", "Weekend"),
]
