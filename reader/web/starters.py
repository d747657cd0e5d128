"""Well-known feeds to offer on an empty shelf. None is contacted until the reader picks it."""

STARTERS = [
    ("BBC News", "World news", "https://feeds.bbci.co.uk/news/world/rss.xml"),
    ("The Guardian", "World news", "https://www.theguardian.com/world/rss"),
    ("NPR", "News from the United States", "https://feeds.npr.org/1001/rss.xml"),
    ("Ars Technica", "Technology", "https://feeds.arstechnica.com/arstechnica/index"),
    ("Hacker News", "Links for programmers", "https://news.ycombinator.com/rss"),
    ("Quanta Magazine", "Science and mathematics", "https://www.quantamagazine.org/feed/"),
    ("Aeon", "Essays", "https://aeon.co/feed.rss"),
    ("xkcd", "A comic", "https://xkcd.com/atom.xml"),
]
