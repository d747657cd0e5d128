"""Things that a reader does in a browser."""

from playwright.sync_api import expect


def titles(page):
    return page.locator("article h2").all_inner_texts()


def press(page, name, within=None):
    """Press a button, and wait until htmx has finished with the answer."""
    page.wait_for_load_state()
    page.evaluate("""() => {
        window.settled = new Promise(done =>
            addEventListener("htmx:afterSettle", event => event.target.id === "main" && done()))
    }""")
    (within or page).get_by_role("button", name=name, exact=True).click()
    page.evaluate("window.settled")


def follow(page, address):
    page.get_by_label("A site or a feed").fill(address)
    press(page, "Follow")
    expect(page.locator("article").first).to_be_visible()
    page.wait_for_load_state()


def card(page, title):
    return page.locator("article").filter(has=page.get_by_role("heading", name=title, exact=True))


def settle(page):
    """Wait for the presses that act in place, and for the new cards that they ask for."""
    page.wait_for_load_state()
    page.evaluate("""async () => {
        const { inTurn } = await import("/static/presses.js");
        for (let turn = 0; turn < 2; turn++) await inTurn(() => {});
        await (await import("/static/edition.js")).reranked;
        await new Promise(requestAnimationFrame);
    }""")


def pressed(within, name):
    return within.get_by_role("button", name=name, exact=True, pressed=True)
