from playwright.sync_api import expect

from tests.browser.acts import card, follow, press, titles
from tests.reading import headlines, items
from tests.site import rss

SAVED, KIN = "The violin of alder2", "The violin of alder10"


def test_sign_up_follow_save_see_why_press_less_and_undo(owner, site):
    page = owner
    follow(page, site.publish("/feed", rss(*items("alder", headlines("alder", 16)))))
    at_first = titles(page)
    assert at_first == headlines("alder", 16)

    card(page, SAVED).get_by_role("button", name="Save").click()
    expect(card(page, SAVED).get_by_role("button", name="Saved")).to_be_visible()
    assert titles(page) == at_first  # nothing moves under the pointer
    page.reload()
    learned = titles(page)
    assert learned[0] == KIN
    expect(card(page, KIN).locator("[data-explainer]")).to_contain_text("You saved 1 article about “violin”")

    card(page, KIN).get_by_text("Why?").click()
    expect(card(page, KIN).locator(".waterfall").first).to_contain_text(f"Saved {SAVED}")

    press(page, "Less like this: violin", card(page, KIN).locator(".sentence"))
    expect(page.get_by_role("status")).to_contain_text("Fewer articles about “violin”")
    assert titles(page).index(KIN) > 5
    expect(page.locator("[data-explainer]")).to_have_count(15)  # from the worker, without a reload

    press(page, "Undo")
    assert titles(page) == learned


def test_a_site_with_several_feeds_offers_a_choice_and_one_with_none_says_so(owner, site):
    for name in ("alder", "birch"):
        site.publish(f"/{name}", rss(*items(name, [f"News from {name}"]), title=name))
    links = "".join(
        f'<link rel="alternate" type="application/rss+xml" title="{n}" href="/{n}">'
        for n in ("alder", "birch")
    )
    owner.get_by_label("A site or a feed").fill(site.publish("/plain", b"<html><p>Hello", "text/html"))
    owner.get_by_role("button", name="Follow", exact=True).click()
    expect(owner.get_by_role("status")).to_contain_text("feed")
    owner.get_by_label("A site or a feed").fill(
        site.publish("/", f"<html><head>{links}".encode(), "text/html")
    )
    press(owner, "Follow")
    owner.get_by_label("alder").uncheck()
    owner.get_by_label("birch").check()
    press(owner, "Follow the ticked feeds")
    expect(owner.locator("article h2")).to_have_text(["News from birch"])


def test_the_buttons_work_without_javascript(visit, demo):
    page = visit(demo, java_script_enabled=False)
    first = titles(page)[0]
    page.locator(".chip button").first.click()
    expect(page.locator("article h2").first).not_to_have_text(first)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("article h2").first).to_have_text(first)
    card(page, first).get_by_role("button", name="Save").click()
    expect(card(page, first)).to_have_count(0)
    page.get_by_role("link", name="Saved").click()
    expect(page.locator("article h2").first).to_have_text(first)
