import json

import pytest
from playwright.sync_api import expect

from rig.installation import eventually
from tests.browser.acts import card, follow, go, hold, leaving, press, pressed, settle, titles
from tests.reading import headlines, items
from tests.site import rss


def test_import_organise_and_leave_a_feed(owner, site):
    page, feed = owner, site.publish("/feed", rss(*items("alder", headlines("alder", 4))))
    lost = f'<outline text="Lost" xmlUrl="{site.base}/lost"/>'
    outlines = f'<outline text="Trees"><outline xmlUrl="{feed}"/>{lost}</outline>'
    opml = {
        "name": "feeds.opml",
        "mimeType": "text/xml",
        "buffer": f"<opml><body>{outlines}</body></opml>".encode(),
    }
    page.get_by_label("An OPML file").set_input_files(opml)
    press(page, "Import")
    expect(page.get_by_text("Added: 2")).to_be_visible()
    go(page.get_by_role("link", name="Show the new shelf"))
    page.get_by_role("button", name="Save").first.click()
    expect(pressed(page, "Save")).to_be_visible()

    page.goto("/feeds/")
    expect(page.locator(".feeds li", has_text="Lost")).to_contain_text("There is nothing at this address")
    go(page.get_by_role("link", name="Edit Harbour Gazette"))
    page.get_by_label("Name").fill("The Gazette")
    page.get_by_label("Folder").fill("Local")
    press(page, "Save")
    page.goto("/?folder=Local")
    expect(page.locator("article", has_text="via The Gazette")).to_have_count(3)

    page.goto("/feeds/")
    go(page.get_by_role("link", name="Edit The Gazette"))
    page.get_by_text("Unsubscribe", exact=True).click()
    press(page, "Yes, unsubscribe")
    go(page.get_by_role("link", name="Saved"))
    expect(page.locator("article h2")).to_have_text(headlines("alder", 1))


def test_read_listen_and_fetch_the_full_text(owner, site):
    prose = "".join(
        f"<p>Paragraph {n} tells of the keeper, who tended the lamp for forty years.</p>" for n in range(9)
    )
    whole = site.publish(
        "/whole", f"<html><body><article>{prose}</article></body></html>".encode(), "text/html"
    )
    sound = site.publish("/sound.mp3", b"ID3", "audio/mpeg")
    first = {
        "title": "The keeper",
        "link": whole,
        "description": f'<p>A teaser.</p><audio src="{sound}"></audio>',
    }
    second = {"title": "مرحبا بالعالم", "description": "<p>هذا نص عربي</p>"}
    page = owner
    follow(page, site.publish("/feed", rss(*items("alder", [first, second]))))

    go(page.get_by_role("link", name="The keeper"))
    expect(pressed(page, "Mark read")).to_be_visible()
    assert "/sound.mp3" not in dict(site.requests)
    page.locator("audio").evaluate("player => { player.play().catch(() => {}) }")
    eventually(lambda: "/sound.mp3" in dict(site.requests))
    page.get_by_role("button", name="Fetch the full text").click()
    expect(page.locator(".text")).to_contain_text("Paragraph 8")

    go(page.get_by_role("link", name="Next"))
    expect(page.locator(".text")).to_have_css("direction", "rtl")
    go(page.get_by_role("link", name="Previous"))
    expect(page.get_by_role("heading", name="The keeper")).to_be_visible()


def test_the_keyboard_keeps_its_place(visit, demo):
    page = visit(demo)
    cards, keys = page.locator("article"), page.keyboard
    keys.type("jjjk")
    expect(cards.nth(1)).to_be_focused()
    keys.press("w")
    expect(page.locator("#why .waterfall").first).to_be_visible()
    second = titles(page)[1]
    keys.press("x")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    expect(cards.nth(1)).to_be_focused()
    keys.press("z")
    expect(card(page, second)).to_be_focused()
    for key, name in (("s", "Save"), ("m", "Mark read")):
        keys.press(key)
        expect(pressed(cards.nth(1), name)).to_be_visible()
    keys.press("z")
    expect(pressed(cards.nth(1), "Mark read")).to_have_count(0)
    cards.nth(1).locator(".saved").press("Enter")
    expect(pressed(page, "Save")).to_have_count(0)
    expect(cards.nth(1).locator(".saved")).to_be_focused()
    keys.press("?")
    expect(page.get_by_role("dialog")).to_be_visible()
    keys.press("Escape")
    with leaving(page):
        keys.press("o")
    expect(page.get_by_role("heading", level=1)).to_have_text(second)
    with leaving(page):
        keys.press("/")
    page.get_by_role("searchbox").fill("telescope")
    keys.press("Enter")
    expect(page.locator("mark").first).to_have_text("telescope", ignore_case=True)


def test_mute_with_a_preview_then_find_it_under_hidden(visit, demo):
    page = visit(demo)
    page.goto("/profile/")
    page.get_by_label("Add a keyword").fill("Telescopes")
    press(page, "Mute…", page.locator("form.fields"))
    expect(page.locator(".rows li").first).to_contain_text("telescope")
    press(page, "Mute")
    expect(page).to_have_url("/hidden/")
    page.goto("/latest/")
    assert not any("telescope" in title for title in titles(page))
    page.goto("/hidden/")
    press(page, "Unmute")
    page.goto("/latest/")
    assert any("telescope" in title for title in titles(page))


def test_latest_counts_every_mark_and_keeps_the_undo_of_a_page(visit, demo):
    page = visit(demo)
    page.goto("/latest/")
    before, counts = titles(page), page.locator('[data-count="all"]')
    unread = int(counts.first.inner_text())
    page.keyboard.type("jmjmjmz")
    settle(page)  # the count is the same after the second mark
    expect(counts).to_have_text([str(unread - 2)] * 2)
    go(page.locator("a.open").nth(5))
    expect(pressed(page, "Mark read")).to_be_visible()
    page.go_back()
    expect(counts).to_have_text([str(unread - 3)] * 2)
    press(page, "Mark these read")
    assert not set(titles(page)) & set(before[6:])
    expect(page.locator("article").first).to_be_in_viewport()
    page.locator(".saved").first.click()
    expect(page.get_by_role("status")).to_contain_text("Saved")
    press(page, "Undo", page.locator("#bulk"))
    assert titles(page)[:3] == before[2:5]


def test_move_out_of_one_installation_and_into_another(visit, demo, tmp_path_factory, owner):
    old = visit(demo)
    before = titles(old)
    old.goto("/settings/")
    with old.expect_download() as download:
        old.get_by_role("link", name="Export everything").click()
    owner.goto("/settings/")
    owner.get_by_label("A Whyshelf export").set_input_files(download.value.path())
    press(owner, "Restore")
    owner.goto("/")
    assert titles(owner) == before


def test_starred_items_and_app_passwords_are_on_the_settings_page(owner):
    starred = {
        "items": [
            {
                "id": "1",
                "title": "Kept",
                "published": 1700000000,
                "alternate": [{"href": "https://a.example/1"}],
            }
        ]
    }
    owner.goto("/settings/")
    owner.get_by_label("Starred items").set_input_files(
        {"name": "s.json", "mimeType": "application/json", "buffer": json.dumps(starred).encode()}
    )
    press(owner, "Import")
    owner.get_by_label("The app’s name").fill("Phone")
    press(owner, "Make a password")
    login = {"Email": "ada", "Passwd": owner.inner_text("#new-password")}
    assert owner.request.post("/accounts/ClientLogin", form=login).ok
    press(owner, "Revoke")
    assert not owner.request.post("/accounts/ClientLogin", form=login).ok
    owner.goto("/saved/")
    assert titles(owner) == ["Kept"]


def test_quick_presses_on_a_slow_line_are_all_kept_and_a_double_click_counts_once(visit, demo):
    page = visit(demo)
    request = hold(page, "**/mark/")
    page.keyboard.type("jsjsjs")
    for _ in range(3):
        request().continue_()
    expect(pressed(page, "Save")).to_have_count(3)
    page.unroute("**/mark/")
    page.locator(".saved").nth(3).dblclick(delay=300)
    settle(page)
    expect(pressed(page, "Save")).to_have_count(4)


def test_a_stale_tab_says_what_has_happened(visit, demo):
    page = visit(demo)
    page.goto("/feeds/1/")
    other = page.context.new_page()
    other.goto("/feeds/1/")
    other.get_by_text("Unsubscribe", exact=True).click()
    other.get_by_role("button", name="Yes, unsubscribe").click()
    expect(other.get_by_role("status")).to_contain_text("You no longer follow")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_contain_text("removed in another tab")


def test_a_button_on_the_profile_stays_where_it_was_on_the_screen(visit, demo):
    page = visit(demo, viewport={"width": 360, "height": 740})
    page.goto("/profile/")
    name = page.locator("[id^=more--]").nth(6).get_attribute("id")
    button = page.locator(f'[id="{name}"]')
    button.scroll_into_view_if_needed()
    before = button.bounding_box()["y"]
    press(page, "More", button.locator(".."))
    assert button.bounding_box()["y"] == pytest.approx(before, abs=2)


def test_skimming_teaches_nothing_and_reading_does(owner, site):
    page = owner
    follow(page, site.publish("/feed", rss(*items("alder", headlines("alder", 20)))))
    page.clock.install(time=0)
    page.clock.pause_at(3600)  # or a slow page would count as one that is read
    go(page.locator("a.open").first)
    for _ in range(3):
        expect(pressed(page, "Mark read")).to_be_visible()
        with leaving(page):
            page.keyboard.press("j")
    expect(pressed(page, "Mark read")).to_be_visible()
    with page.expect_response("**/mark/"):
        page.clock.run_for(6000)
    page.goto("/profile/?kind=kw")
    expect(page.get_by_text("about “glacier”")).to_be_visible()
    expect(page.get_by_text("about “telescope”")).to_have_count(0)
