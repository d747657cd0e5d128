from playwright.sync_api import expect

from tests.browser.acts import leaving


def test_a_search_is_mended_kept_counted_taught_and_removed(visit, demo):
    page = visit(demo)
    page.goto("/search/?q=(the OR a")
    expect(page.get_by_role("alert").locator("mark")).to_have_text("(")
    page.get_by_role("searchbox").fill("feed:crumb -zebra")
    with leaving(page):
        page.keyboard.press("Enter")
    page.get_by_role("button", name="Keep in sidebar").click()
    link = page.locator("#places a[title='feed:crumb -zebra']")
    expect(link).to_have_attribute("aria-current", "page")
    unread = int(link.locator(".count").inner_text())
    page.locator("article.card .read[aria-pressed=false]").first.click()
    expect(link.locator(".count")).to_have_text(str(unread - 1))
    page.get_by_role("button", name="Must-read").click()
    expect(page.locator("#notice")).to_contain_text("that match “feed:crumb -zebra” must-reads")
    page.get_by_role("button", name="Remove from sidebar").click()
    expect(link).to_have_count(0)
