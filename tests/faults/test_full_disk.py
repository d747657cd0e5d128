import resource
import sqlite3
from contextlib import closing

from rig.installation import Installation, eventually
from tests.papers import Papers
from tests.visitor import Visitor


def test_reading_goes_on_writes_are_refused_and_nothing_is_lost(tmp_path, site):
    """A limit on the size of the server's files stands in for the disk, and needs no privileges."""
    whyshelf, papers = Installation(tmp_path).with_owner(), Papers(site)
    whyshelf.run("import_opml", papers.opml(tmp_path))
    whyshelf.run("refresh")
    with whyshelf.serving() as server:
        ada = Visitor(server)
        first, second, *_ = ada.cards()
        assert ada.save(first).ok and ada.less("freshness").ok
        ada.await_reasons()

        most = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)[1]
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (4096, most))
        assert ada.get("/health/").json()["database"] == "full"
        for refused in (ada.save(second), ada.less("kw:comet"), ada.press("/feeds/refresh/")):
            assert refused.status_code == 503 and "nothing was changed" in refused.text
        with closing(sqlite3.connect(tmp_path / "data/whyshelf.sqlite3")) as database, database:
            database.execute("UPDATE reader_shelf SET scored_at = '2000-01-01'")  # time to rank it again
        assert ada.cards() and ada.cards("/latest/") and ada.cards("/saved/") == [first]
        for path in (f"/articles/{first}/", f"/articles/{second}/why/", "/search/?q=comet", "/feeds/"):
            ada.page(path)

        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (most, most))
        assert ada.get("/health/").json()["database"] == "ok"
        assert ada.save(second).ok and sorted(ada.cards("/saved/")) == sorted([first, second])
        assert "Counts 0.5 times" in ada.page("/profile/")
        papers.publish()
        assert ada.press("/feeds/refresh/").ok
        eventually(lambda: papers.titles[-1] in ada.page("/latest/"))
        ada.await_reasons()
    assert "Traceback" not in server.log.read_text()
