"""An edition in Chromium: it fits, holds still and ends."""

import json
import random
import re

import pytest
from playwright.sync_api import expect

from rig.installation import Installation
from tests.browser.acts import go, intercept, leaving, pressed, settle, titles

DESK = {"viewport": {"width": 1440, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}
PLACES = "[...document.querySelectorAll('article')].map(card => [card.id, card.offsetTop, card.offsetHeight])"
ON_SCREEN = """[...document.querySelectorAll('article')].filter(card =>
    card.getBoundingClientRect().%s <= innerHeight - document.querySelector('.bottom').offsetHeight).length"""


@pytest.fixture
def whyshelf(tmp_path):
    return Installation(tmp_path, WHYSHELF_DEMO="1")


@pytest.fixture
def demo(whyshelf):
    with whyshelf.serving("--demo") as running:
        yield running


def choose(page, label):
    page.locator(".view summary").click()
    page.get_by_label(label, exact=True).check()
    page.keyboard.press("Escape")
    settle(page)


def test_the_first_screen_has_room_for_articles(visit, demo):
    desk, phone = visit(demo, **DESK), visit(demo, **PHONE)
    assert desk.evaluate(ON_SCREEN % "bottom") >= 6 and phone.evaluate(ON_SCREEN % "bottom") >= 4
    choose(desk, "List")
    desk.reload()
    assert desk.evaluate(ON_SCREEN % "bottom") >= 20


@pytest.mark.parametrize("device", [DESK, PHONE], ids=["desk", "phone"])
def test_nothing_that_was_on_screen_moves_and_every_card_comes_once(visit, demo, whyshelf, device):
    page, chance = visit(demo, **device), random.Random(1)
    candidates = whyshelf.shelf(1000)
    story = {pk: card["id"] for card in candidates for pk in [card["id"], *card["others"]]}
    first = page.evaluate(PLACES)
    for turn in range(7):
        seen = page.evaluate(PLACES)[: page.evaluate(ON_SCREEN % "top")]
        card = page.locator("article").nth(len(seen) - 2)
        card.locator(
            chance.choice([".chip button, .saved", ".chip button, .saved", ".disliked"])
        ).first.click()
        settle(page)
        assert page.evaluate(PLACES)[: len(seen)] == seen
        if turn == 1:
            assert page.evaluate(PLACES) != first and page.locator("article").count() == 25
        page.evaluate("scrollBy(0, innerHeight)")
        if turn == 3:
            page.get_by_role("link", name="25 more").click()
            settle(page)
    while (more := page.locator('#end a[rel="next"]')).count():
        more.click()
        settle(page)
    expect(page.locator("#end")).to_contain_text("Nothing else is unread")
    drawn = [story[int(name.removeprefix("card-"))] for name, *_ in page.evaluate(PLACES)]
    assert sorted(drawn) == sorted(card["id"] for card in candidates)


def test_back_and_the_articles_own_link_find_the_edition_as_it_was_left(visit, demo):
    page = visit(demo, **DESK)
    page.locator(".chip button").first.click()
    page.get_by_role("link", name="25 more").click()
    expect(cards := page.locator("article")).to_have_count(50)
    cards.nth(30).locator("a.open").hover()
    seen = page.evaluate(ON_SCREEN % "top")
    before = page.evaluate(PLACES)[:seen], page.evaluate("scrollY")
    go(cards.nth(30).locator("a.open"))
    expect(pressed(page, "Mark read")).to_be_visible()
    page.go_back()
    expect(cards.nth(30)).to_be_focused()
    settle(page)
    assert (page.evaluate(PLACES)[:seen], page.evaluate("scrollY")) == before
    expect(pressed(cards.nth(30), "Mark read")).to_be_visible()
    expect(cards.first).to_contain_text("down from")

    with leaving(page):
        page.keyboard.press("o")
    go(page.get_by_role("link", name="Previous"))
    expect(pressed(page, "Mark read")).to_be_visible()
    go(page.get_by_role("link", name="Back to the shelf"))
    expect(cards.nth(29)).to_be_focused()
    page.reload()
    expect(cards).to_have_count(25)
    assert page.evaluate("scrollY") == 0


def test_insight_has_the_places_that_the_reader_saw(visit, demo, whyshelf):
    page = visit(demo, **DESK)
    page.locator(".chip button").nth(3).click()
    go(page.locator("a.open").first)
    for _ in range(2):
        expect(pressed(page, "Mark read")).to_be_visible()
        with leaving(page):
            page.keyboard.press("j")
    expect(pressed(page, "Mark read")).to_be_visible()
    latest = "print([*Event.objects.filter(kind='read').order_by('-pk').values_list('rank', flat=True)[:3]])"
    assert json.loads(whyshelf.run("shell", "-v0", "-c", latest)) == [3, 2, 1]


def test_only_cards_that_were_on_screen_are_passed(visit, demo, whyshelf):
    page = visit(demo, **DESK)
    whole, shown = page.evaluate(ON_SCREEN % "bottom"), titles(page)
    with page.expect_response("**/shown/"):
        page.get_by_role("link", name="Saved").hover()
        page.reload()
    night = "import datetime as d, django.db.models as m; day = d.timedelta(1)\n"
    night += "Visit.objects.update(began=m.F('began') - day, last=m.F('last') - day)\n"
    whyshelf.run("shell", "-c", night + "Shelf.objects.update(version=m.F('version') + 1)")
    passed = {
        card["title"]
        for card in whyshelf.shelf(1000)
        if any(t["key"] == "passed" for t in card["why"]["terms"])
    }
    assert set(shown[:whole]) <= passed <= set(shown[: whole + 1])
    page.reload()
    expect(page.locator("#line")).to_contain_text("0 new since")


def test_cards_are_marked_read_on_scroll_only_if_the_reader_asks(visit, demo):
    page = visit(demo, **DESK)
    for wanted in False, True:
        page.goto("/settings/")
        page.get_by_label("Mark cards read as I scroll").set_checked(wanted)
        page.locator("#save").click()
        expect(page.get_by_role("status")).to_contain_text("Saved")
        with page.expect_response("**/shown/"):
            page.goto("/")
        with page.expect_response("**/shown/"):
            page.locator("article").nth(3).evaluate("card => scrollTo(0, card.offsetTop)")
        settle(page)
        expect(pressed(page, "Mark read")).to_have_count(3 * wanted)


def test_the_end_marks_the_rest_and_no_notice_covers_a_control(visit, demo):
    page = visit(demo, viewport={"width": 320, "height": 640}, has_touch=True)
    page.locator(".saved").first.click()
    expect(page.get_by_role("status")).to_contain_text("Saved")
    before = titles(page)[:3]
    page.get_by_role("button", name="Mark the rest read").click()
    expect(page.locator("#end")).to_contain_text("Nothing else is unread")
    assert titles(page)[:3] == before and len(titles(page)) == 25
    page.locator("#bulk").get_by_role("button", name="Undo").click()
    expect(page.get_by_role("link", name="25 more")).to_be_visible()
    notice, top = (page.locator(part).bounding_box() for part in ("#notice", ".top"))
    assert notice["y"] + notice["height"] <= top["height"] < 50
    row = page.locator(".foot").last.locator(".ask, .actions > button, summary").all()
    edges = sorted((box["x"], box["x"] + box["width"]) for box in (each.bounding_box() for each in row))
    assert sorted(sum(edges, ())) == pytest.approx(sum(edges, ()))


def test_an_article_opens_beside_the_list(visit, demo):
    page = visit(demo, **DESK)
    choose(page, "Open articles beside the list")
    shown, before = titles(page), page.evaluate(PLACES)[:4]
    page.keyboard.type("jo")
    expect(page.locator("#beside h1")).to_have_text(shown[0])
    page.keyboard.type("js")
    expect(page.locator("#beside h1")).to_have_text(shown[1])
    expect(pressed(page, "Save")).to_have_count(2)  # on the card and on the article
    expect(pressed(page.locator("#cards"), "Mark read")).to_have_count(2)
    assert page.evaluate(PLACES)[:4] == before
    page.keyboard.press("Escape")
    expect(page.locator("#beside")).to_be_empty()


def test_swipes_save_and_mark_read(visit, demo):
    page = visit(demo, **PHONE)
    touch = page.context.new_cdp_session(page)

    def swipe(card, *across):
        y = card.locator(".meta").bounding_box()["y"] + 30
        for kind, x in zip(["touchStart", "touchMove", "touchMove"], across, strict=True):
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    cards = page.locator("article")
    swipe(cards.nth(2), 100, 120, 140)
    swipe(cards.nth(0), 100, 160, 220)
    swipe(cards.nth(1), 220, 160, 100)
    expect(pressed(cards.nth(0), "Save")).to_be_visible()
    expect(pressed(cards.nth(1), "Mark read")).to_be_visible()
    expect(cards.nth(2).locator('[aria-pressed="true"]')).to_have_count(0)


def test_the_last_article_of_a_page_leads_on_to_the_next_page(visit, demo):
    page = visit(demo, **DESK)
    for path in "/", "/latest/":
        page.goto(path)
        page.locator("article").last.scroll_into_view_if_needed()
        shown = titles(page)
        go(page.locator("a.open").last)
        go(page.get_by_role("link", name="Next page"))
        assert len(set(titles(page)) - set(shown)) >= 24


def test_a_tap_on_a_reasons_button_never_lands_on_another(visit, demo):
    page = visit(demo, **PHONE)
    wrong = page.evaluate("""[...document.querySelectorAll(".chip button")].filter(button => {
        button.scrollIntoView({block: "center"});
        const {x, y, width, height} = button.getBoundingClientRect();
        const at = down => document.elementFromPoint(x + width / 2, y + height / 2 + down);
        return at(-7) !== button || at(7) !== button;
    }).map(button => button.value)""")
    assert wrong == [] and page.locator(".chip ~ .chip").count() > 5


def test_quick_second_presses_and_a_stalled_or_failed_re_rank(visit, demo):
    page, held = visit(demo, **DESK), []
    intercept(page, "**/further/", lambda route: held.append(route))
    page.keyboard.type("jssjsjmzz")
    expect(page.get_by_role("status")).to_have_text("Undone.")
    assert [each.get_attribute("aria-pressed") for each in page.locator(".saved").all()[:2]] == [
        "false",
        "true",
    ]
    page.keyboard.press("l")
    expect(page.get_by_role("status")).to_contain_text("Liked")
    while held:
        held.pop().abort()
    page.unroute("**/further/")
    intercept(page, "**/further/", lambda route: route.fulfill(status=500))
    page.keyboard.press("s")
    settle(page)
    expect(page.get_by_role("status")).to_contain_text("Saved")


def test_z_leaves_a_bulk_mark_that_is_out_of_sight_and_the_count_at_the_top_follows(visit, demo):
    page = visit(demo, **DESK)
    page.get_by_role("button", name="Mark these read").click()
    expect(page.locator("#bulk")).to_contain_text("Marked")
    page.get_by_role("button", name="Mark the rest read").click()
    expect(page.locator("#line")).to_contain_text(re.compile(r"(?<!\d)0 waiting"))
    page.reload()
    page.locator("#bulk").get_by_role("button", name="Undo").click()
    expect(page.locator("article")).to_have_count(25)
    page.get_by_role("button", name="Mark the rest read").click()
    expect(page.locator("#bulk")).to_contain_text("Marked")
    page.reload()
    page.keyboard.type("jmzz")
    expect(page.get_by_role("status")).to_have_text("Undone.")
    settle(page)
    expect(page.locator("#bulk")).to_contain_text("Marked")


def test_a_mute_comes_back_to_the_same_place(visit, demo):
    page = visit(demo, **DESK)
    page.keyboard.type("j" * 12 + "w")
    page.get_by_role("button", name="Mute…").first.hover()
    seen, y = page.evaluate(PLACES)[:12], page.evaluate("scrollY")
    go(page.get_by_role("button", name="Mute…").first)
    page.get_by_role("button", name="Mute", exact=True).click()
    expect(page.locator("article").nth(11)).to_be_focused()
    assert [name for name, *_ in page.evaluate(PLACES)[:12]] == [name for name, *_ in seen]
    assert page.evaluate("scrollY") == pytest.approx(y, abs=150) and y > 300
