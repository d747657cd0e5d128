"""Back and other tabs, as readers come and go. Playwright turns the back/forward cache off by default."""

from contextlib import suppress

import pytest
from playwright.sync_api import Error

from rig.installation import PASSWORD, Installation, eventually
from tests.reading import headlines, items
from tests.site import Site, rss

LAN = "shelf.test"  # unlike 127.0.0.1, not a secure context, so Clear-Site-Data is ignored
PRIVATE = "Zebrafinch"
PAGES = ["/", "/feeds/", "/admin/reader/feed/"]


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    whyshelf = Installation(tmp_path_factory.mktemp("back")).with_owner("ada").with_owner("bob")
    with Site() as site:
        feed = rss(*items("alder", headlines("alder", 12)), title=PRIVATE)
        whyshelf.run("add_feed", site.publish("/feed", feed), "--user", "ada")
    whyshelf.run("shell", "-c", "User.objects.filter(username='bob').update(is_staff=False)")
    with whyshelf.serving("--host", "127.0.0.2") as server:  # unlike 127.0.0.1, it accepts any name
        yield server.base.rpartition(":")[2]


@pytest.fixture(params=["back/forward cache", "HTTP cache"])
def browser(launch, request):
    keeps_pages = request.param == "back/forward cache"
    browser = launch(
        ignore_default_args=["--disable-back-forward-cache"] if keeps_pages else [],
        args=[f"--host-resolver-rules=MAP {LAN} 127.0.0.2", "--no-proxy-server"],
    )
    browser.keeps_pages = keeps_pages
    return browser


class Tab:
    """Speaks to Chromium directly, as Playwright loses track of a page that comes out of the cache."""

    def __init__(self, context, base):
        self.context, self.base, self.page = context, base, context.new_page()
        self.devtools = context.new_cdp_session(self.page)

    def run(self, script):
        with suppress(Error):  # between two pages
            answer = self.devtools.send("Runtime.evaluate", {"expression": script, "returnByValue": True})
            return answer["result"].get("value")

    def until(self, script):
        return eventually(lambda: self.run(script), 30)

    def text(self):
        return self.until("document.readyState === 'complete' && document.body?.innerText")

    def arrive(self, command, **parameters):
        """Sends a command that leads to another page, and returns that page's text."""
        start = self.until("performance.timeOrigin")
        self.devtools.send(command, parameters)
        self.until(f"performance.timeOrigin !== {start}")
        return self.text()

    def leave_by(self, script):
        return self.arrive("Runtime.evaluate", expression=script)

    def go(self, path):
        return self.arrive("Page.navigate", url=self.base + path)

    def back(self):
        return self.leave_by("history.back()")

    def sign_in(self, name):
        self.go("/login/")
        self.run(
            f"document.forms[0].username.value = {name!r}; document.forms[0].password.value = {PASSWORD!r}"
        )
        self.leave_by("document.forms[0].submit()")

    def sign_out(self):
        self.go("/history/")
        assert "Sign in" in self.leave_by("document.querySelector('[action=\"/logout/\"]').submit()")

    def make_app_password(self):
        self.go("/settings/")
        self.run(
            "form = document.querySelector('[action=\"/settings/clients/\"]'); form.name.value = 'phone'"
        )
        self.run("form.requestSubmit()")
        return self.until("document.querySelector('#new-password')?.textContent")

    def another(self):
        return Tab(self.context, self.base)


@pytest.fixture
def ada(browser, port):
    def ada(host=LAN, **options):
        tab = Tab(browser.new_context(**options), f"http://{host}:{port}")
        tab.sign_in("ada")
        assert tab.run("isSecureContext") == (host != LAN)
        return tab

    return ada


def test_back_finds_the_cards_where_they_were_without_asking_the_server(ada, browser):
    tab, cards = ada(), "[...document.querySelectorAll('article')].map(card => card.id)"
    before = tab.run(cards)
    tab.run("window.kept = true; scrollTo(0, 400)")
    tab.leave_by("document.querySelector('a.open').click()")
    tab.until("document.querySelector('.read').ariaPressed === 'true'")
    tab.back()
    tab.until("document.querySelector('.read').ariaPressed === 'true' && scrollY === 400")
    tab.until("document.activeElement === document.querySelector('article')")
    assert tab.run(cards) == before  # a new shelf would lack the article that was read
    assert tab.run("!!window.kept") == browser.keeps_pages


@pytest.mark.parametrize("host, scripts", [(LAN, True), (LAN, False), ("127.0.0.2", True)])
@pytest.mark.parametrize("then", ["signs out", "gives way", "gives way in another tab"])
def test_back_shows_nothing_of_an_earlier_reader(ada, then, host, scripts):
    tab = ada(host, java_script_enabled=scripts)
    for path in reversed(PAGES):
        assert PRIVATE in tab.go(path)
    if then == "gives way in another tab":
        tab.go("/static/page.css")  # no script of ours runs here
        tab.another().sign_in("bob")
        tab.page.bring_to_front()
    else:
        tab.sign_out()
    if then == "gives way":
        tab.sign_in("bob")
    history = tab.devtools.send("Page.getNavigationHistory")
    for entry in reversed(history["entries"][1 : history["currentIndex"]]):
        assert PRIVATE not in tab.arrive("Page.navigateToHistoryEntry", entryId=entry["id"]), entry["url"]


def test_an_app_password_is_shown_only_once(ada):
    tab = ada()
    password = tab.make_app_password()
    tab.go("/saved/")
    assert password not in tab.back()


def test_back_does_not_fill_in_what_an_earlier_reader_typed(ada):
    tab = ada()
    tab.go("/profile/")
    tab.run("words.focus()")
    tab.devtools.send("Input.insertText", {"text": PRIVATE})
    tab.sign_in("bob")
    tab.leave_by("history.go(-2)")
    assert tab.run("document.querySelector('#words')?.value") != PRIVATE


@pytest.mark.parametrize("path", PAGES[1:])
def test_an_open_tab_is_dropped_when_its_reader_leaves(ada, path):
    tab = ada()
    assert PRIVATE in tab.go(path)
    tab.another().sign_out()
    tab.until("location.pathname === '/login/'")


def test_an_open_tab_asks_for_nothing_as_the_next_reader(ada):
    tab = ada()
    tab.go("/feeds/")
    sent = """document.cookie = "signin=another; path=/";
        addEventListener("htmx:beforeSend", () => window.sent = true);
        document.dispatchEvent(new Event("redraw"));
        !!window.sent"""
    assert tab.run(sent) is False


def test_changing_ones_password_keeps_the_page(ada):
    tab = ada()
    tab.go("/settings/")
    before = tab.run("document.cookie.match(/signin=\\w+/)[0]")
    tab.run(f"""form = document.querySelector('[action="/settings/password/"]');
        for (field of form.querySelectorAll('[type=password]')) field.value = {PASSWORD!r};
        form.requestSubmit()""")
    tab.until("document.body.innerText.includes('Your password is changed')")
    assert before in tab.run("document.cookie")
