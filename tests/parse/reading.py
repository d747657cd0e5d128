"""Small feeds, and the entries that they become."""

from reader.parse.feed import clean, parse

URL = "https://example.org/blog/feed.xml"


def channel(items, head="", root=""):
    return f'<rss version="2.0" {root}><channel><title>Gazette</title>{head}{items}</channel></rss>'


def atom(entries, head="", root=""):
    return f'<feed xmlns="http://www.w3.org/2005/Atom" {root}><title>Gazette</title>{head}{entries}</feed>'


def document(feed, content_type="application/xml"):
    return parse(feed.encode() if isinstance(feed, str) else feed, content_type, URL)


def entries(feed, content_type="application/xml"):
    return [clean(item) for item in document(feed, content_type).items]


def titles(feed, content_type="application/xml"):
    return [entry.title for entry in entries(feed, content_type)]


def item(elements, **feed):
    [entry] = entries(channel(f"<item>{elements}</item>", **feed))
    return entry


def atom_entry(elements, **feed):
    [entry] = entries(atom(f"<entry>{elements}</entry>", **feed))
    return entry
