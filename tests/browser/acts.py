"""Things that a reader does in a browser."""

from contextlib import contextmanager

from playwright.sync_api import expect

from rig.installation import eventually


def titles(page):
    return page.locator("article h2").all_inner_texts()


@contextmanager
def leaving(page):
    """Waits for the page that the block leads to. Its text is there before its scripts have run."""
    with page.expect_event("load"):
        yield


def go(link):
    with leaving(link.page):
        link.click()


def intercept(page, pattern, handler):
    """As `page.route`, which returns a moment before Chromium begins to hold an open page's requests."""
    page.route("**/intercepted", lambda route: route.fulfill(status=204))
    eventually(lambda: page.evaluate("fetch('/intercepted').then(answer => answer.status === 204)"))
    page.route(pattern, handler)


def hold(page, pattern, method="POST"):
    """Returns a function that waits for a request, which then goes on only when told to."""
    held = []
    intercept(
        page,
        pattern,
        lambda route: held.append(route) if route.request.method == method else route.continue_(),
    )
    return lambda: eventually(lambda: page.wait_for_timeout(10) or held).pop(0)


def press(page, name, within=None):
    """Press a button, and wait until htmx has finished with the answer."""
    page.evaluate("""() => {
        window.settled = new Promise(done => addEventListener("htmx:afterSettle", ({ target, detail }) =>
            target.id === "main" && detail.requestConfig.verb === "post" && done()))
    }""")
    (within or page).get_by_role("button", name=name, exact=True).click()
    page.evaluate("window.settled")


def follow(page, address):
    page.get_by_label("A site or a feed").fill(address)
    press(page, "Follow")
    expect(page.locator("article").first).to_be_visible()


def card(page, title):
    return page.locator("article").filter(has=page.get_by_role("heading", name=title, exact=True))


def settle(page):
    """Wait for the presses that act in place, and for the new cards that they ask for."""
    page.evaluate("""async () => {
        const { inTurn } = await import("/static/presses.js");
        for (let turn = 0; turn < 2; turn++) await inTurn(() => {});
        await (await import("/static/edition.js")).reranked;
        await new Promise(requestAnimationFrame);
    }""")


def pressed(within, name):
    return within.get_by_role("button", name=name, exact=True, pressed=True)
