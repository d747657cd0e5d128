import re

import pytest

from reader.models import Event, User
from reader.web.prose import Prose
from reader.web.views.images import proxied
from tests.reading import article, follow

GIF = b"GIF89a\x01\x00\x01\x00\x00\x00\x00;"


def test_fetching_the_page_does_not_mark_it_read(signed_in, feeds):
    assert signed_in.get(f"/articles/{article('The violin of alder2')}/").status_code == 200
    assert not Event.objects.exists()


def test_times_are_in_the_readers_zone(signed_in, user):
    follow(user, "alder", [{"title": "Dawn", "pubDate": "Tue, 12 Mar 2024 23:30:00 GMT"}])
    signed_in.post("/settings/", {"time_zone": "Asia/Tokyo"})
    assert "13 March 2024, 08:30" in signed_in.get(f"/articles/{article('Dawn')}/").text


def test_every_image_address_goes_through_the_proxy_and_players_wait():
    drawn = Prose(
        '<picture><source srcset="https://p.example/a,b.png 1x, https://p.example/c.png 2x">'
        '<img src="https://p.example/d e.png">'
        '</picture><video poster="https://p.example/f.png"><source src="https://p.example/film.mp4"></video>',
        user_id=1,
        article_id=1,
        link="",
    ).html
    assert re.findall(r"https://[^\"]+", drawn) == ["https://p.example/film.mp4"]
    assert f"{proxied(1, 'https://p.example/a,b.png')} 1x, " in drawn
    assert proxied(1, "https://p.example/d e.png") in drawn
    assert 'preload="none"' in drawn


def test_the_proxy_serves_a_signed_image_without_telling_the_publisher_of_the_browser(signed_in, user, site):
    response = signed_in.get(
        proxied(user.pk, site.publish("/a.gif", GIF, "image/gif")), headers={"User-Agent": "Mine"}
    )
    assert (response.content, response["Content-Type"]) == (GIF, "image/gif")
    assert "sandbox" in response["Content-Security-Policy"]
    assert site.requests[0][1]["User-Agent"].startswith("Whyshelf")


def test_the_proxy_serves_nothing_else(signed_in, user, site):
    image, other = site.publish("/a.gif", GIF, "image/gif"), User.objects.create_user("bob")
    assert signed_in.get(proxied(other.pk, image)).status_code == 404
    assert signed_in.get(proxied(user.pk, image).replace(".", "0.", 1)).status_code == 404
    assert site.requests == []
    assert signed_in.get(proxied(user.pk, site.publish("/page", b"<p>Hello", "text/html"))).content == b""


@pytest.mark.parametrize("said", ["", "text/plain", "image/png"])
@pytest.mark.parametrize(("body", "kind"), [(GIF, "image/gif"), (b"<?xml?>\n<svg></svg>", "image/svg+xml")])
def test_an_image_is_judged_by_its_bytes(signed_in, user, site, said, body, kind):
    assert signed_in.get(proxied(user.pk, site.publish("/a", body, said)))["Content-Type"] == kind


def test_an_image_is_asked_for_as_from_its_publishers_site_and_then_as_from_its_own(signed_in, user, site):
    signed_in.get(proxied(user.pk, site.publish("/a", status=403), "https://ada:pw@news.example/1?key=2"))
    assert [headers["Referer"] for _, headers in site.requests] == ["https://news.example/", site.base + "/"]
