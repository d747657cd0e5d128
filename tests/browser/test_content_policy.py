"""A hostile feed in Chromium: no script runs, and a third party hears nothing until play is pressed."""

import json
import sqlite3
from base64 import b64encode
from contextlib import closing

import pytest
from playwright.sync_api import expect

from rig.installation import PASSWORD, Installation, eventually
from tests.browser.acts import go
from tests.site import Site

PAGES = [
    *("/", "/?feed=1", "/latest/?all=1", "/saved/", "/history/", "/disliked/", "/search/?q=violin"),
    *("/articles/1/", "/articles/4/why/", "/articles/4/compare/", "/articles/4/compare/?with=5"),
    *("/feeds/", "/feeds/add/", "/feeds/1/", "/profile/", "/profile/evidence/?key=source:1"),
    *("/mute/?key=source:1", "/hidden/", "/hidden/1/", "/hidden/stories/", "/insight/", "/settings/"),
    "/admin/reader/profileweights/1/change/",
    *(f"/admin/reader/{model}/" for model in ("feed", "article", "event", "adjustment", "card")),
    *(f"/admin/reader/{model}/1/change/" for model in ("feed", "article", "event", "adjustment")),
]
VIDEO = "/videos/embed/52a10666-3a18-4e73-93da-e8d3c12c305a"
# Before any of the page's own script. Whatever is injected calls owned(), and has the class "owned".
WATCH = "window.owned = () => console.log('owned')"


def hostile_text(third):
    return f"""violin "'></title></textarea><img class=owned src={third}/t onerror=owned()>"""


def hostile_svg(third):
    return f"""<svg xmlns="http://www.w3.org/2000/svg" width="90" height="90" onload="owned()">
    <script>owned()</script><style>@import "{third}/svg-import";</style><rect width="9" height="9"/>
    <image href="{third}/svg-image" width="9" height="9"/><use href="{third}/svg-use#a"/>
    <rect width="9" height="9" style="fill: url({third}/svg-fill#a)"/><foreignObject width="9" height="9">
    <iframe xmlns="http://www.w3.org/1999/xhtml" src="{third}/svg-frame"></iframe></foreignObject></svg>"""


def hostile_html(third):
    drawing = b64encode(hostile_svg(third).encode()).decode()
    return f"""{hostile_svg(third)}<img alt="Held" src="data:image/svg+xml;base64,{drawing}">
    <a href="data:text/html,<script>owned()</script>">Data</a><iframe src="data:text/html,x"></iframe>
    <a href="#notice">Jump</a><a href="#mark">Jump</a><p id="notice">Place</p><a name="mark">Place</a>
    <a href="#cookie">Jump</a><img name="cookie" id="cookie" src="{third}/named.png">
    <p>{third}/"onmouseover="owned()"class="owned and javascript://a.example/%0Aowned()</p>
    <a class="embed" href="javascript:owned()//youtu.be/abcdefghijk" data-frame="/logout/">Video</a>
    <iframe src="{third}{VIDEO}" title="<img src=x class=owned onerror=owned()>"></iframe>
    <x-y hidden><img src="{third}/hidden.png" onerror="owned()"></x-y>
    <p class=owned hx-post="/profile/learning/" hx-include="#mark" hx-trigger="load">News</p>
    <p data-hx-post="/profile/learning/" data-hx-include="#mark" data-hx-trigger="load" hx-on:click="owned()">
    <script>owned()</script><script src="{third}/script"></script>
    <img src="{third}/a.png" onerror="owned()">
    <img src="{third}/b.png" srcset="{third.upper()}/c.png 1x">
    <img src="{third}/d.png" srcset="{third}/e,?utm_source=x {third.removeprefix("http:")}/f.png">
    <picture><source srcset="{third.upper()}/g.png"><img src="{third}/h.png"></picture>
    <svg onload="owned()"><image href="{third}/svg"/></svg><input type=image src="{third}/input">
    <math><mtext><table><mglyph><style><img src=x onerror=owned()></style></table></mtext></math>
    <noscript><p title="</noscript><img src=x onerror=owned()>"></noscript>
    <iframe src="{third}/frame"></iframe><iframe srcdoc="<script>parent.owned()</script>"></iframe>
    <object data="{third}/object"></object><embed src="{third}/embed"><base href="{third}/">
    <link rel=stylesheet href="{third}/css"><link rel=prefetch href="{third}/prefetch">
    <meta http-equiv=refresh content="0;url={third}/refresh">
    <style>@import "{third}/import"; p {{ background: url({third}/style) }}</style>
    <p style="background: url({third}/inline)">Styled</p>
    <table background="{third}/table"><tr><td>Cell</table>
    <a href="javascript:owned()">Press here</a>
    <details open ontoggle="owned()"><summary>More</summary></details>
    <video autoplay muted preload=auto src="{third}/film" poster="{third}/poster.png"></video>
    <audio autoplay preload=auto><source src="{third}/sound"></audio>"""


@pytest.fixture(scope="module")
def third():
    with Site("127.0.0.2") as site:
        yield site


@pytest.fixture(scope="module")
def server(tmp_path_factory, third):
    text, installation = (
        hostile_text(third.base),
        Installation(tmp_path_factory.mktemp("hostile")).with_owner(),
    )
    item = {"tags": [text], "authors": [{"name": text}], "summary": text, "image": f"{third.base}/lead.png"}
    item |= {"content_html": hostile_html(third.base)}
    item["attachments"] = [
        {"url": f"{third.base}/episode", "mime_type": "audio/mpeg"},
        {"url": f"{third.base}/{text}", "mime_type": text},
        {"url": "javascript:owned()", "mime_type": "application/pdf"},
    ]
    links = ["javascript:owned()", *(f"{third.base}/{n}{text}" for n in range(5))]
    feed = {"version": "https://jsonfeed.org/version/1.1", "title": text, "home_page_url": third.base}
    feed["items"] = [item | {"id": link, "url": link, "title": f"{n} {text}"} for n, link in enumerate(links)]
    with Site() as publisher:
        url = publisher.publish("/feed", json.dumps(feed).encode(), "application/feed+json")
        installation.run("add_feed", url, "--folder", text)
        for article, event in enumerate(["saved", "disliked", "read"], 1):
            installation.run("mark", article, event)
        installation.run("teach", f"phrase:{text}", "more")
        installation.run("teach", f"phrase:5 {text}", "mute")
        installation.run("refresh")
        with installation.serving() as running:
            running.database = installation.folder / "data/whyshelf.sqlite3"
            yield running


@pytest.fixture
def browse(chromium, server, third):
    """Signs in. `page.faults()` lists script that ran, htmx that acted and what the third party heard."""

    def browse(**options):
        context = chromium.new_context(base_url=server.base, **options)
        context.add_init_script(WATCH)
        faults, page = [], context.new_page()
        context.on("console", lambda message: message.text == "owned" and faults.append("script ran"))
        page.on("request", lambda request: "/learning/" in request.url and faults.append("htmx acted"))
        page.faults = lambda: faults + [path for path, sent in third.requests if "Chrome" in str(sent)]
        page.set_viewport_size({"width": 1200, "height": 4000})  # so that lazy images load
        page.goto("/login/")
        page.get_by_label("Name").fill("ada")
        page.get_by_label("Password").fill(PASSWORD)
        third.requests.clear()
        go(page.get_by_role("button", name="Sign in"))
        expect(page).to_have_url("/")
        return page

    return browse


def test_the_sanitiser_and_escaping_hold_without_the_policy(browse):
    page, showing = browse(bypass_csp=True), []
    for path in PAGES:
        assert page.goto(path).ok, path
        assert page.locator(".owned, [href^='javascript:' i], [data-link^='javascript:' i]").count() == 0, (
            path
        )
        showing += [path] * ("/textarea" in page.content())
    page.goto("/admin/reader/card/")
    go(page.locator("#result_list tbody a").first)
    page.get_by_text("Rank without").wait_for()
    assert page.locator(".owned").count() == 0
    page.goto("/")
    page.get_by_text("Why?").first.click()
    page.get_by_role("button", name="More").first.click()
    page.get_by_role("button", name="Undo").wait_for()
    assert page.locator(".owned").count() == 0
    page.goto("/articles/1/", wait_until="networkidle")
    assert page.faults() == []
    assert set(PAGES) - set(showing) <= {"/settings/", "/hidden/stories/"}  # which show none of the feed


def test_a_player_calls_its_publisher_only_when_pressed(browse):
    page = browse()
    page.goto("/articles/1/", wait_until="networkidle")
    assert page.faults() == []
    page.locator("audio").first.click(position={"x": 22, "y": 27})
    assert set(eventually(page.faults, 20)) == {"/episode"}


def test_drawings_are_drawn_and_ids_are_not_the_pages_own(browse):
    page = browse(bypass_csp=True)
    page.goto("/articles/1/", wait_until="networkidle")
    widths = page.locator(".text img[src^='data:']").evaluate_all("all => all.map(one => one.naturalWidth)")
    assert widths[:2] == [90, 90]
    assert (
        page.locator(".text :is([id]:not([id^='in-1-']), [name], [href^='data:'], svg, iframe)").count() == 0
    )
    assert page.locator(".text a[href^='#in-1-']").count() == 3 and page.faults() == []


def test_a_video_loads_when_pressed_and_cannot_reach_the_page(browse, server, third):
    tries = ["top.owned()", "parent.owned()", f"top.location = '{third.base}/away'"]
    script = "".join(f"try {{ {each} }} catch {{}};" for each in tries) + "document.write('Playing')"
    third.publish(f"{VIDEO}?autoplay=1&p2p=0", f"<script>{script}</script>".encode(), "text/html")
    page = browse()
    page.goto("/articles/1/", wait_until="networkidle")
    assert page.faults() == []
    page.get_by_role("link", name="Play from 127.0.0.2").click()
    expect(page.frame_locator(".video iframe").frame_locator("iframe").locator("body")).to_have_text(
        "Playing"
    )
    assert page.faults() == [f"{VIDEO}?autoplay=1&p2p=0"] and page.url == f"{server.base}/articles/1/"
    assert not any("Referer" in sent for _, sent in third.requests if "Chrome" in str(sent))


def test_an_svg_opened_from_the_proxy_runs_and_loads_nothing(browse, third):
    drawing = f'<script>owned()</script><image href="{third.base}/inner.png" width="9" height="9"/>'
    third.publish(
        "/lead.png", f'<svg xmlns="http://www.w3.org/2000/svg">{drawing}</svg>'.encode(), "image/svg+xml"
    )
    page = browse()
    page.goto(page.locator("img.lead").first.get_attribute("src"), wait_until="networkidle")
    assert "inner.png" in page.content() and page.faults() == []


def test_the_policy_holds_without_the_sanitiser(browse, server, third):
    with closing(sqlite3.connect(server.database, timeout=30)) as database, database:
        database.create_function("search_words", 1, str)
        database.execute(
            "UPDATE reader_body SET content = ? WHERE article_id = 2", [hostile_html(third.base)]
        )
    page = browse()
    page.goto("/articles/2/", wait_until="networkidle")
    page.get_by_text("Press here").click()
    assert page.locator(".owned").count() and page.faults() == []

    unguarded = browse(bypass_csp=True)  # which shows that the markup is live
    unguarded.goto("/articles/2/", wait_until="networkidle")
    assert {"script ran", "/script", "/frame"} <= set(unguarded.faults())
