import pytest

from reader.fetch.sites import feeds_of, profile_of

CASES = """
www.youtube.com/channel/UCa-b_c/videos?view=0  www.youtube.com/feeds/videos.xml?channel_id=UCa-b_c
m.youtube.com/user/harbour                     www.youtube.com/feeds/videos.xml?user=harbour
youtube.com/playlist?list=PLab&si=x            www.youtube.com/feeds/videos.xml?playlist_id=PLab
www.youtube.com/@harbour
www.youtube.com/feeds/videos.xml?user=harbour
old.reddit.com/r/sailing/                      www.reddit.com/r/sailing/.rss
reddit.com/r/sailing/top/?t=week               www.reddit.com/r/sailing/top/.rss?t=week
reddit.com/u/ada                               www.reddit.com/user/ada/.rss
www.reddit.com/r/sailing/.rss
bsky.app/profile/ada.bsky.social               bsky.app/profile/ada.bsky.social/rss
bsky.app/profile/did:plc:abc/rss
github.com/ada/tide.js.git  github.com/ada/tide.js/releases.atom github.com/ada/tide.js/commits.atom
github.com/ada/tide/tags                       github.com/ada/tide/tags.atom
github.com/ada/tide/releases/tag/v1.2          github.com/ada/tide/releases.atom
github.com/ada/tide/tree/main/                 github.com/ada/tide/commits/main.atom
github.com/ada                                 github.com/ada.atom
github.com/ada/tide/releases.atom
github.com/ada/tide/commits/main.atom
social.example/@ada                            social.example/@ada.rss
social.example/@ada@home.example               home.example/@ada.rss
social.example/@ada.rss
notgithub.com/ada/tide
"""


@pytest.mark.parametrize("line", CASES.strip().splitlines())
def test_a_known_sites_address_gives_its_feeds(line):
    url, *feeds = (f"https://{address}" for address in line.split())
    assert feeds_of(url) == feeds


def test_a_mastodon_handle_is_its_profile():
    assert profile_of(" @ada@social.example ") == "https://social.example/@ada"
    assert profile_of("ada@news.example/f") == "ada@news.example/f"
