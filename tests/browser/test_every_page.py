import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PAGES = [
    *("/", "/?folder=Science", "/latest/", "/saved/", "/history/", "/disliked/", "/search/?q=telescope"),
    *("/articles/7/", "/articles/7/why/", "/articles/7/compare/", "/articles/7/compare/?with=40"),
    *("/feeds/", "/feeds/add/", "/feeds/1/", "/profile/", "/profile/evidence/?key=kw:telescope"),
    *("/mute/?key=kw:telescope", "/hidden/", "/hidden/stories/", "/insight/", "/settings/"),
    *("/saved/?tag=Sky&q=the", "/saved/archive/", "/saved/add/", "/tags/", "/articles/7/tags/"),
    *("/login/", "/nowhere/"),
]
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "color_scheme": "dark"}


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desk in light", "phone in dark"])
def test_no_page_has_a_serious_violation_or_scrolls_sideways(visit, demo, device):
    page, faults = visit(demo, **device), []
    page.route("**/image/**", lambda route: route.abort())
    page.goto("/articles/7/tags/")
    page.get_by_label("Tags to add").fill("Sky, To read on a long train journey")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Remove the tag Sky")).to_be_visible()
    for path in PAGES:
        page.goto(path)
        if path == "/?folder=Science":
            page.get_by_text("Why?").first.click()
            expect(page.locator(".waterfall").first).to_be_visible()
        for found in Axe().run(page).response["violations"]:
            if found["impact"] in ("serious", "critical"):
                faults.append((path, found["id"], found["nodes"][0]["html"]))
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append((path, "scrolls sideways"))
    assert faults == []


def test_a_phone_gets_large_buttons_and_can_install_it(visit, demo):
    page = visit(demo, **PHONE)
    boxes = [button.bounding_box() for button in page.locator("article").first.get_by_role("button").all()]
    assert min(min(box["width"], box["height"]) for box in boxes) >= 44
    found = page.context.new_cdp_session(page).send("Page.getAppManifest")
    assert found["errors"] == []
    assert found["manifest"]["display"] == "kStandalone"
    assert [page.request.get(icon["url"]).status for icon in found["manifest"]["icons"]] == [200, 200]
