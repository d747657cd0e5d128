import threading

import pytest
from playwright.sync_api import expect

from tests.portability import exports
from tests.portability.papers import reports
from tests.site import rss


@pytest.mark.parametrize("scripts", [True, False])
def test_a_long_import_shows_progress_and_survives_a_reload(owner, server, chromium, site, scripts):
    go_on, file = threading.Event(), rss(*reports("north"))

    def slowly(handler):
        go_on.wait(14)
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + file)

    data = exports.feedly(site.publish("/north", slowly), *reports("north")[:3])
    state = owner.context.storage_state()
    page = chromium.new_context(
        base_url=server.base, storage_state=state, java_script_enabled=scripts
    ).new_page()
    page.goto("/")
    page.get_by_label("An OPML file").set_input_files({"name": "a.zip", "mimeType": "", "buffer": data})
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="Importing")).to_be_visible()
    page.reload()
    expect(page.get_by_role("progressbar")).to_be_visible()
    go_on.set()
    expect(page.get_by_text("Saved 1 starred article. Added 1 tag.")).to_be_visible()
    page.get_by_role("link", name="Go to the shelf").click()
    expect(page.locator("article")).to_have_count(4)
