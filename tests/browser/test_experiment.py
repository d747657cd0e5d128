from playwright.sync_api import expect

from rig.installation import Installation, eventually
from tests.browser.acts import go


def test_an_admin_compares_q_listen_with_heuristic_reasons(visit, tmp_path):
    with Installation(tmp_path, WHYSHELF_EXPLAINER="qlisten").serving("--demo") as server:
        page = visit(server)
        eventually(lambda: "(Estimated.)" in page.goto("/").text())
        page.goto("/admin/reader/explainer/")
        expect(page.get_by_text("of 200 cards")).to_be_visible()

        page.goto("/admin/reader/experiment/add/")
        page.get_by_label("Second kind of reason").select_option("Q-LISTEN")
        go(page.get_by_role("button", name="Save", exact=True))
        page.goto("/")
        expect(page.get_by_text("comparing two kinds of reason").first).to_be_visible()
        with page.expect_response("**/seen/"):
            page.get_by_text("Why?", exact=True).first.click()

        page.goto("/admin/reader/experiment/")
        go(page.get_by_role("link", name="Heuristic against Q-LISTEN"))
        expect(page.locator("#measures")).to_contain_text("1.00 ± 0.00")
        go(page.get_by_role("button", name="Stop now"))
        expect(page.get_by_text("Stopped.")).to_be_visible()
        eventually(lambda: "(Estimated.)" in page.goto("/").text())
        expect(page.get_by_text("comparing two kinds of reason")).to_have_count(0)
