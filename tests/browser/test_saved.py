from playwright.sync_api import expect

from tests.browser.acts import go, leaving, pressed, settle
from tests.browser.test_every_page import PHONE
from tests.web.test_saved import PAGE


def test_done_by_key_and_swipe_moves_nothing_and_can_be_undone(visit, demo):
    page = visit(demo, **PHONE)
    page.goto("/saved/")
    cards, count = page.locator("article"), page.locator(".heading .count")
    total, boxes = cards.count(), [card.bounding_box() for card in cards.all()]
    page.keyboard.press("j"), page.keyboard.press("e")
    expect(count).to_have_text(str(total - 1))
    touch, y = page.context.new_cdp_session(page), boxes[1]["y"] + 30
    for kind, x in ("touchStart", 220), ("touchMove", 160), ("touchMove", 100):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(pressed(cards.nth(1), "Done")).to_be_visible()
    settle(page)
    assert [card.bounding_box() for card in cards.all()] == boxes
    page.keyboard.press("z")
    expect(count).to_have_text(str(total - 1))
    go(page.get_by_role("link", name="Archive"))
    expect(cards).to_have_count(1)


def test_the_bookmarklet_saves_a_page_which_is_then_tagged_and_finished(owner, site):
    owner.goto("/saved/add/")
    bookmarklet = owner.locator("#bookmarklet").get_attribute("href")
    owner.goto(site.publish("/comet", PAGE.replace(b"alert(1)", b""), "text/html"))
    with leaving(owner):
        owner.evaluate("address => { location.href = address }", bookmarklet)
    owner.get_by_label("Tags, with commas between").fill("Sky")
    owner.get_by_role("button", name="Save", exact=True).click()
    expect(owner.get_by_role("heading", name="A comet over the telescope", exact=True)).to_be_visible()
    go(owner.get_by_role("link", name="Read it"))
    owner.get_by_label("Tags to add").fill("Later")
    owner.keyboard.press("Enter")
    expect(owner.locator("#sidebar").get_by_role("link", name="Later")).to_be_visible()
    owner.get_by_role("button", name="Remove the tag Sky").click()
    expect(owner.get_by_role("link", name="Sky")).to_have_count(0)
    owner.get_by_role("button", name="Done").click()
    expect(pressed(owner, "Done")).to_be_visible()
    owner.goto("/saved/archive/?tag=Later")
    expect(owner.locator("article")).to_have_count(1)
