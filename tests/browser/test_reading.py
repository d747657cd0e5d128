"""Listening, jumping and direction in a real browser."""

import io
import wave

import pytest
from playwright.sync_api import expect

from rig.installation import eventually
from tests.browser.acts import follow
from tests.site import rss

PROSE = "<p>The keeper tended the lamp for forty years, and wrote down every ship that passed.</p>" * 40


@pytest.fixture
def episode(site):
    """Five minutes of silence, from a server that lets a player seek."""
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(b"\x80" * 8000 * 300)
    body = file.getvalue()

    def serve(handler):
        start = int(handler.headers.get("Range", "bytes=0-")[6:].partition("-")[0])
        handler.send_response(206)
        handler.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
        handler.send_header("Content-Length", str(len(body) - start))
        handler.end_headers()
        handler.wfile.write(body[start:])

    return site.publish("/episode", serve)


def open_article(page, site, fields, more=""):
    follow(page, site.publish("/feed", rss(fields).replace(b"</item>", f"{more}</item>".encode())))
    page.get_by_role("link", name=fields["title"]).click()
    page.locator("article.reading").wait_for()
    page.wait_for_load_state()


@pytest.mark.parametrize("attached", [True, False], ids=["attached", "in the text"])
def test_an_episode_plays_on_through_a_fetch_and_resumes_later(owner, site, episode, attached):
    page, player = owner, owner.locator("audio")
    link = site.publish("/notes", f"<article>{PROSE}</article>".encode(), "text/html")
    notes = "Notes" if attached else f'<p>Notes</p><audio src="{episode}"></audio>'
    enclosure = f'<enclosure url="{episode}" type="audio/wav"/>' * attached
    open_article(page, site, {"title": "Foghorns", "link": link, "description": notes}, enclosure)
    with page.expect_response(lambda response: "/playback/" in response.url):
        player.evaluate("player => (window.first = player).play()")
    page.get_by_role("button", name="Fetch the full text").click()
    expect(page.locator(".text")).to_contain_text("The keeper")
    assert player.evaluate("player => player === window.first && !player.paused")

    page.get_by_label("Speed").select_option("1.5")
    player.evaluate("player => { player.pause(); player.currentTime = 200 }")
    saved = f"{page.url.partition('?')[0]}playback/?file={player.get_attribute('data-file')}"
    eventually(lambda: page.request.get(saved).json() == {"seconds": 200, "speed": 1.5})
    page.reload()
    expect(page.get_by_text("You stopped after 3 min.")).to_be_visible()
    player.click(position={"x": 22, "y": 27})
    expect(player).to_have_js_property("playbackRate", 1.5)
    assert player.evaluate("player => player.currentTime") >= 200


def test_a_footnote_and_back_stay_within_the_page(owner, site):
    text = f'<p>Silt<a href="#main">[1]</a></p>{PROSE}<p id="main">In winter.</p>'
    open_article(page := owner, site, {"title": "Dredging", "description": text})
    page.evaluate("window.drawn = document.querySelector('#main')")
    page.get_by_role("link", name="[1]").click()
    expect(page.get_by_text("In winter.")).to_be_in_viewport()
    page.go_back()
    expect(page.get_by_role("link", name="[1]")).to_be_in_viewport()
    assert page.evaluate("window.drawn.isConnected") and len(page.context.pages) == 1


def test_beside_the_list_back_returns_from_a_footnote_and_versions_stay_there(owner, site):
    page = owner
    page.set_viewport_size({"width": 1440, "height": 900})
    link = site.publish("/post", b"<p>The whole story of the dredger, told at length.</p>", "text/html")
    text = f'<p>Silt<a href="#n">[1]</a></p>{PROSE}<p id="n">In winter.</p>'
    follow(page, site.publish("/feed", rss({"title": "Dredging", "link": link, "description": text})))
    page.get_by_text("View", exact=True).click()
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.locator("[name=open_beside]").last.check()
    page.reload()
    page.get_by_role("link", name="Dredging").click()
    page.get_by_role("link", name="[1]").click()
    expect(page.locator("#beside").get_by_text("In winter.")).to_be_in_viewport()
    page.go_back()
    expect(page.get_by_role("link", name="[1]")).to_be_in_viewport()

    page.get_by_role("button", name="Fetch the full text").click()
    page.locator(".versions").wait_for()
    was_fetched = "dredger" in page.locator(".text").inner_text()
    page.locator(".versions a").click()
    expect(page.locator("#beside .text")).to_contain_text("Silt" if was_fetched else "dredger")
