from playwright.sync_api import expect

from tests.browser.acts import card, follow, go, press, pressed, titles
from tests.reading import headlines, items
from tests.site import rss

SAVED, KIN = "The violin of alder2", "The violin of alder10"


def test_sign_up_follow_save_see_why_press_less_and_undo(owner, site):
    page = owner
    follow(page, site.publish("/feed", rss(*items("alder", headlines("alder", 16)))))
    at_first = titles(page)
    assert at_first == headlines("alder", 16)

    on_screen = page.locator("article").evaluate_all(
        "cards => cards.filter(card => card.getBoundingClientRect().top < innerHeight).length"
    )
    card(page, SAVED).get_by_role("button", name="Save").click()
    expect(pressed(card(page, SAVED), "Save")).to_be_visible()
    assert titles(page)[:on_screen] == at_first[:on_screen]  # only those below are ranked anew
    page.reload()
    learned = titles(page)
    assert learned[0] == KIN
    expect(card(page, KIN).locator(".sentence")).to_contain_text("You saved 1 article about “violin”")

    card(page, KIN).get_by_text("Why?").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"Saved {SAVED}")

    page.get_by_role("group", name="violin").get_by_role("button", name="Less like this").click()
    expect(page.locator("article").first.get_by_role("status")).to_contain_text(
        "Fewer articles about “violin”"
    )
    expect(card(page, KIN)).to_have_count(0)
    other = page.context.new_page()
    other.goto("/")
    assert titles(other).index(KIN) > 5

    page.get_by_role("button", name="Undo").click()
    expect(card(page, KIN)).to_be_visible()
    page.reload()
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
    first, *others = titles(page)
    go(page.locator(".chip button").first)
    expect(page.get_by_role("status")).to_contain_text("down from")
    expect(card(page, first)).to_have_count(0)
    go(page.get_by_role("button", name="Undo"))
    go(card(page, first).get_by_role("button", name="Save"))
    expect(pressed(card(page, first), "Save")).to_be_visible()
    assert titles(page) == [first, *others]
    go(page.get_by_role("link", name="25 more"))
    assert len(titles(page)) == 25 and not set(titles(page)) & set(others)
    go(page.get_by_role("link", name="Saved"))
    expect(page.locator("article h2").first).to_have_text(first)
