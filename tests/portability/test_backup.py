import sqlite3
from contextlib import closing

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from tests.portability.papers import reports
from tests.reading import follow


@pytest.mark.only_on("sqlite")
def test_a_backup_taken_during_a_write_is_whole_and_private(transactional_db, user, tmp_path):
    follow(user, "north", reports("north"))
    path = tmp_path / "backup.sqlite3"
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as writer:
        writer.execute("DELETE FROM reader_subscription")  # not committed
        call_command("backup", str(path))
    assert list(tmp_path.iterdir()) == [path] and path.stat().st_mode & 0o777 == 0o600
    with closing(sqlite3.connect(path)) as copy:
        assert copy.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        assert copy.execute("SELECT count(*) FROM reader_subscription").fetchone() == (1,)
        assert copy.execute("SELECT count(*) FROM reader_search('telescope')").fetchone() == (2,)
    with pytest.raises(CommandError, match="exists already"):
        call_command("backup", str(path))


@pytest.mark.only_on("postgresql")
def test_postgresql_has_its_own_tool(user, tmp_path):
    with pytest.raises(CommandError, match="pg_dump"):
        call_command("backup", str(tmp_path / "backup"))
