"""Requests that overtake each other."""

from playwright.sync_api import expect

from tests.browser.acts import follow, go, hold, pressed, settle
from tests.reading import headlines, items
from tests.site import rss


def test_of_the_presses_that_wait_when_a_page_is_left_only_each_marks_last_is_sent(visit, demo):
    page = visit(demo)
    page.goto("/latest/")
    request = hold(page, "**/mark/")
    page.keyboard.type("jljssmjs")
    request()
    sent = page.evaluate("""() => {
        const sent = [];
        navigator.sendBeacon = (path, fields) => path === "/mark/" && sent.push(fields.get("mark"));
        dispatchEvent(new Event("pagehide"));
        return sent;
    }""")
    second, third = (page.locator("article").nth(n).get_attribute("data-id") for n in (1, 2))
    assert sent == [f"{second} saved off", f"{second} skipped on", f"{third} saved on"]


def test_two_forms_sent_at_once_both_show(visit, demo):
    page = visit(demo)
    page.goto("/settings/")
    request = hold(page, "**/settings/clients/")
    page.get_by_label("The app’s name").fill("Pocket")
    page.get_by_role("button", name="Make a password").click()
    slow = request()
    page.locator("#save").click()
    expect(page.get_by_role("status")).to_contain_text("Saved")
    slow.continue_()
    expect(page.get_by_role("button", name="Revoke")).to_be_visible()


def test_a_slow_redraw_does_not_take_back_a_mark(owner, site):
    follow(page := owner, site.publish("/feed", rss(*items("alder", headlines("alder", 1)))))
    go(page.locator("a.open"))
    request = hold(page, "**/articles/1/?*", "GET")
    page.evaluate("window.old = main; document.dispatchEvent(new Event('redraw'))")
    drawn = (slow := request()).fetch()
    page.keyboard.press("s")
    settle(page)
    slow.fulfill(response=drawn)
    page.wait_for_function("() => !old.isConnected")
    expect(pressed(page, "Save")).to_be_visible()
