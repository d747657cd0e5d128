import threading

from playwright.sync_api import expect

from rig.installation import Installation


def test_progress_outlasts_failed_polls_in_silence_and_ends_with_the_truth(visit, site, tmp_path):
    answer = threading.Event()
    url = site.publish("/f", lambda handler: answer.wait(60) and handler.send_error(404))
    opml = f'<opml><body><outline xmlUrl="{url}"/></body></opml>'.encode()
    faults = [lambda route: route.abort(), lambda route: route.fulfill(status=502)]

    def poll(route):
        if faults:
            return faults.pop()(route)
        answer.set()
        return route.continue_()

    with Installation(tmp_path, WHYSHELF_FETCH_NETWORKS="127.0.0.1/32").serving("--demo") as server:
        page = visit(server)
        page.route("**/feeds/progress/*", poll)
        page.goto("/feeds/add/")
        page.get_by_label("An OPML file").set_input_files({"name": "a.opml", "mimeType": "", "buffer": opml})
        page.get_by_role("button", name="Import").click()
        expect(page.locator(".progress")).to_contain_text("1 of your 11 feeds could not be read")
        assert page.locator("#notice .failed").count() == 0
