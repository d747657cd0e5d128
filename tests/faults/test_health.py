import sqlite3
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

from reader.management.commands.serve import THREADS
from rig.installation import Installation
from tests.papers import Papers
from tests.visitor import Visitor


def test_health_answers_while_every_page_thread_waits_for_a_writer(tmp_path, site):
    whyshelf = Installation(tmp_path).with_owner()
    whyshelf.run("import_opml", Papers(site).opml(tmp_path))
    whyshelf.run("refresh")
    with whyshelf.serving() as server, ThreadPoolExecutor(2 * THREADS) as browser:
        ada = Visitor(server)
        articles = ada.cards()[: 2 * THREADS]
        with closing(sqlite3.connect(tmp_path / "data/whyshelf.sqlite3", timeout=30)) as writer:
            writer.execute("BEGIN IMMEDIATE")
            saves = [browser.submit(ada.save, article) for article in articles]
            wait(saves, 1)  # for them to reach the server
            health = Visitor(server, name="").get("/health/").json()
            assert not any(save.done() for save in saves)
    assert health == {"database": "ok", "cache": "ok", "feeds": "ok"}
