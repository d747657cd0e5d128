"""The commands in docs/deployment.md."""

import subprocess

from rig.installation import Installation
from rig.servers import PostgreSQL, program
from tests.papers import Papers
from tests.visitor import Visitor

DUMP = (
    "dumpdata --format jsonl --natural-foreign -e contenttypes -e auth.permission -e reader.pack -o all.jsonl"
)


def test_everyone_moves_from_sqlite_to_postgresql_and_through_a_dump(tmp_path, site):
    whyshelf, papers = Installation(tmp_path).with_owner().with_owner("bob"), Papers(site)
    whyshelf.run("import_opml", papers.opml(tmp_path), "--user", "bob")
    whyshelf.run("refresh")
    with whyshelf.serving() as server:
        bob = Visitor(server, "bob")
        assert bob.save(bob.cards()[-1]).ok and bob.less("kw:comet").ok
        pages = {path: bob.cards(path) for path in ("/", "/saved/", "/latest/")}
    whyshelf.run(*DUMP.split())

    with PostgreSQL() as database:
        whyshelf.env["DATABASE_URL"] = database.url
        whyshelf.run("migrate")
        whyshelf.run("loaddata", "all.jsonl")

        subprocess.run([program("pg_dump"), "-Fc", "-f", tmp_path / "dump", database.url], check=True)
        database.rows("CREATE DATABASE restored")
        url = whyshelf.env["DATABASE_URL"] = database.url.removesuffix("postgres") + "restored"
        subprocess.run([program("pg_restore"), "-d", url, tmp_path / "dump"], check=True)

        papers.publish()
        with whyshelf.serving() as server:
            bob = Visitor(server, "bob")
            assert {path: bob.cards(path) for path in pages} == pages
            assert "<article" in bob.page("/search/?q=comet") and not Visitor(server, "ada").cards()
        assert "New articles: 40." in whyshelf.run("refresh", "--all")
