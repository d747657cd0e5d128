"""Nothing that a reader has typed or chosen is lost when the page is redrawn under them."""

import pytest
from playwright.sync_api import expect

from rig.installation import Installation
from tests.browser.acts import hold, press


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("typing")).serving("--demo") as running:
        yield running


def redraw(page):
    """As the end of a fetch does."""
    page.evaluate("""() => new Promise(done => {
        addEventListener("htmx:afterSettle", event => event.target.id === "main" && done());
        document.dispatchEvent(new Event("redraw"));
    })""")


def test_a_late_preview_keeps_the_length_and_does_not_hold_up_the_mute(visit, demo):
    page = visit(demo)
    page.goto("/mute/?key=kw:telescope")
    request = hold(page, "**/mute/")
    page.get_by_label("Where").select_option("Weekend")
    preview = request()
    page.get_by_label("How long").select_option("For a week")
    preview.continue_()
    expect(page.get_by_role("heading", level=2)).to_contain_text("hide 0")
    expect(page.get_by_label("How long")).to_have_value("7")
    page.get_by_label("Where").select_option("Science")
    request()
    page.get_by_role("button", name="Mute", exact=True).click()
    request().continue_()
    expect(page.locator(".rows .meta")).to_contain_text("In Scienceuntil")


def test_a_feeds_form_outlasts_a_redraw_with_its_caret(visit, demo):
    page = visit(demo)
    page.goto("/feeds/1/")
    page.get_by_label("Pause").check()
    page.get_by_label("Name").fill("The azette")
    page.get_by_label("Name").evaluate("field => field.setSelectionRange(4, 4)")
    redraw(page)
    page.keyboard.type("G")
    redraw(page)
    expect(page.get_by_label("Name")).to_have_value("The Gazette")
    expect(page.get_by_label("Pause")).to_be_checked()


def test_the_rename_box_stays_open_with_its_own_folder(visit, demo):
    page = visit(demo)
    page.goto("/feeds/")
    boxes = page.get_by_label("New name")
    names = [box.input_value() for box in boxes.all()]
    page.locator("summary", has_text="Rename").nth(1).click()
    redraw(page)
    boxes.nth(1).fill("Half a na")
    redraw(page)
    page.keyboard.type("me")
    assert [box.input_value() for box in boxes.all()] == [names[0], "Half a name", *names[2:]]
    expect(page.locator("main details[open]")).to_have_count(1)


def test_sending_one_form_empties_only_that_form(visit, demo):
    page = visit(demo)
    page.goto("/settings/")
    page.get_by_label("Time zone").select_option("Asia/Tokyo")
    page.get_by_label("A Whyshelf export").set_input_files(
        {"name": "a.jsonl", "mimeType": "a/b", "buffer": b""}
    )
    page.get_by_label("The app’s name").fill("Phone")
    press(page, "Make a password")
    expect(page.get_by_label("The app’s name")).to_have_value("")
    expect(page.get_by_label("Time zone")).to_have_value("Asia/Tokyo")
    assert page.get_by_label("A Whyshelf export").input_value().endswith("a.jsonl")


def test_a_slow_save_survives_a_redraw_and_keeps_what_was_typed_since(visit, demo):
    page = visit(demo)
    page.goto("/feeds/2/")
    request = hold(page, "**/feeds/2/")
    page.get_by_label("Name").fill("First")
    page.get_by_role("button", name="Save").click()
    save = request()
    page.get_by_label("Folder").fill("Later")
    page.evaluate("""() => new Promise(done => {
        addEventListener("htmx:afterRequest", done);
        document.dispatchEvent(new Event("redraw"));
    })""")
    save.continue_()
    expect(page.get_by_role("heading", level=1)).to_have_text("First")
    expect(page.get_by_label("Folder")).to_have_value("Later")
