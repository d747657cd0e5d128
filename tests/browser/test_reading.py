"""Listening, jumping and direction in a real browser."""

import io
import wave

import pytest
from playwright.sync_api import expect

from rig.installation import eventually
from tests.browser.acts import follow, go, hold, settle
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
    go(page.get_by_role("link", name=fields["title"]))


@pytest.mark.parametrize("attached", [True, False], ids=["attached", "in the text"])
def test_an_episode_plays_on_through_a_fetch_and_resumes_later(owner, site, episode, attached):
    page, player = owner, owner.locator("audio")
    link = site.publish("/notes", f"<article>{PROSE}</article>".encode(), "text/html")
    notes = "Notes" if attached else f'<p>Notes</p><audio src="{episode}"></audio>'
    enclosure = f'<enclosure url="{episode}" type="audio/wav"/>' * attached
    open_article(page, site, {"title": "Foghorns", "link": link, "description": notes}, enclosure)
    player.evaluate("player => (window.first = player).play()")
    eventually(lambda: player.evaluate("player => player.currentTime"))
    page.get_by_role("button", name="Fetch the full text").click()
    expect(page.locator(".text")).to_contain_text("The keeper")
    assert player.evaluate("player => player === window.first && !player.paused")

    page.get_by_label("Speed").select_option("1.5")
    player.evaluate("player => { player.pause(); player.currentTime = 200 }")
    eventually(lambda: stored(player) == {"seconds": 200, "speed": 1.5})
    page.reload()
    expect(page.get_by_text("You stopped after 3 min.")).to_be_visible()
    player.click(position={"x": 22, "y": 27})
    expect(player).to_have_js_property("playbackRate", 1.5)
    assert player.evaluate("player => player.currentTime") >= 200


@pytest.fixture
def player(owner, site, episode):
    open_article(owner, site, {"title": "Foghorns"}, f'<enclosure url="{episode}" type="audio/wav"/>')
    return owner.locator("audio")


def stored(player):
    path = player.page.url.partition("?")[0]
    return player.page.request.get(f"{path}playback/?file={player.get_attribute('data-file')}").json()


def test_saves_that_arrive_last_first_leave_the_last_place(player):
    page = player.page
    page.clock.set_fixed_time("2090-01-01")  # a device's clock is not to be trusted
    page.evaluate("() => { window.saves = []; navigator.sendBeacon = (...save) => saves.unshift(save) }")
    player.evaluate("player => player.play()")
    for seconds in 100, 200:
        player.evaluate(f"player => {{ player.pause(); player.currentTime = {seconds} }}")
        eventually(lambda seconds=seconds: page.evaluate("saves[0]?.[1].get('seconds')") == str(seconds))
    page.evaluate("async () => { for (const [to, body] of saves) await fetch(to, {method: 'POST', body}) }")
    assert stored(player) == {"seconds": 200, "speed": 1}


def test_a_late_answer_leaves_the_place_and_speed_that_the_reader_has_chosen(player):
    page = player.page
    player.evaluate("async player => { await player.play(); player.pause() }")
    player.evaluate("player => { player.playbackRate = 2; player.currentTime = 100 }")
    eventually(lambda: stored(player)["speed"] == 2)
    page.reload()
    request = hold(page, "**/playback/?*", "GET")
    player.evaluate("player => player.play()")
    eventually(lambda: player.evaluate("player => player.currentTime"))
    player.evaluate("player => { player.pause(); player.playbackRate = 3; player.currentTime = 200 }")
    request().continue_()
    eventually(lambda: stored(player) == {"seconds": 200, "speed": 3})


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
    page.locator("[name=open_beside]").last.check()
    settle(page)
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
