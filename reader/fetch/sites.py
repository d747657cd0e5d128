"""Where well-known sites keep their feeds. Their pages often name none, or turn programs away."""

import re
from urllib.parse import urlsplit

_YOUTUBE = r"(?:www\.|m\.|music\.)?youtube\.com"
_VIDEOS = "https://www.youtube.com/feeds/videos.xml"
_REDDIT = r"(?:\w+\.)?reddit\.com"
_GITHUB = r"(?:www\.)?github\.com"
_REPOSITORY = rf"{_GITHUB}/([\w-]+/(?![\w.-]*\.atom\b)[\w.-]+?)(?:\.git)?"
_QUERY = r"/?(?:\?.*)?"
_TAB = r"(?:/(?:with_replies|media|featured))?"

# A pattern for an address without its scheme, and its feeds, best first. The first row that matches counts.
_SITES = [
    (rf"{_YOUTUBE}/channel/([\w-]+)(?:/\w+)?{_QUERY}", [rf"{_VIDEOS}?channel_id=\1"]),
    (rf"{_YOUTUBE}/user/([\w.-]+)(?:/\w+)?{_QUERY}", [rf"{_VIDEOS}?user=\1"]),
    (rf"{_YOUTUBE}/(?:playlist|watch)\?(?:.*&)?list=([\w-]+).*", [rf"{_VIDEOS}?playlist_id=\1"]),
    (rf"{_YOUTUBE}/.*", []),  # only the page of a @handle knows its channel's id, and it declares the feed
    (
        rf"{_REDDIT}/(r/[\w+]+(?:/(?:hot|new|top|rising))?)/?(\?.*)?",
        [r"https://www.reddit.com/\1/.rss\2"],
    ),
    (rf"{_REDDIT}/u(?:ser)?/([\w-]+){_QUERY}", [r"https://www.reddit.com/user/\1/.rss"]),
    (rf"bsky\.app/profile/([\w.:-]+){_QUERY}", [r"https://bsky.app/profile/\1/rss"]),
    (rf"{_REPOSITORY}/(releases|tags|commits){_QUERY}", [r"https://github.com/\1/\2.atom"]),
    (rf"{_REPOSITORY}/releases/(?:latest|tag/[^/]+){_QUERY}", [r"https://github.com/\1/releases.atom"]),
    (
        rf"{_REPOSITORY}/(?:commits|tree)/(?!.*\.atom\b)([\w./-]+?){_QUERY}",
        [r"https://github.com/\1/commits/\2.atom"],
    ),
    (
        rf"{_REPOSITORY}{_QUERY}",
        [r"https://github.com/\1/releases.atom", r"https://github.com/\1/commits.atom"],
    ),
    (rf"{_GITHUB}/([\w-]+){_QUERY}", [r"https://github.com/\1.atom"]),
    # Mastodon runs on any host, and shows other servers' profiles too.
    (rf"[^/]+/(?:deck/)?@(\w+)@([\w.-]+){_TAB}{_QUERY}", [r"https://\2/@\1.rss"]),
    (rf"([^/]+)/(?:deck/)?(@\w+|users/\w+){_TAB}{_QUERY}", [r"//\1/\2.rss"]),
]


def feeds_of(url: str) -> list[str]:
    """Guesses, which may not exist. `url` has no credentials or fragment."""
    scheme = urlsplit(url).scheme
    for pattern, feeds in _SITES:
        if found := re.fullmatch(pattern, url.partition("//")[2], re.I):
            return [re.sub("^//", f"{scheme}://", found.expand(feed)) for feed in feeds]
    return []


def profile_of(typed: str) -> str:
    """The address of a Mastodon handle such as @ada@social.example. Anything else is left as it is."""
    return re.sub(r"\A\s*@(\w+)@([\w.-]+)\s*\Z", r"https://\2/@\1", typed)
