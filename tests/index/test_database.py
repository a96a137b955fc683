import contextlib
import hashlib
import os
import sqlite3
import stat
import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from ccmemd.index import backups, database, schema, values
from ccmemd.index.read import rows
from ccmemd.refresh import opening
from tests.support.scanning import scan

pytestmark = pytest.mark.slow


def execute(file, statement):
    with contextlib.closing(sqlite3.connect(file)) as connection, connection:
        connection.execute(statement)


def test_the_migrations_make_exactly_the_models(home):
    with database.Index() as index, index.write() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert compare_metadata(context, schema.metadata) == []
        assert context.get_current_revision() == values.REVISION
    assert home.sql("PRAGMA journal_mode") == [{"journal_mode": "wal"}]


def test_each_record_has_its_views_columns(home):
    scan()
    for view, record in {
        "v_stores": rows.Store,
        "v_spans": rows.Span,
        "v_events": rows.Event,
        "v_files": rows.StoredFile,
        "v_claims": rows.StoredClaim,
        "v_roots": rows.StoredRoot,
    }.items():
        assert tuple(c["name"] for c in home.sql(f"PRAGMA table_info({view})")) == record._fields


def test_an_index_from_a_newer_version_is_refused_untouched(home):
    home.project("app")
    scan()
    execute(home.index, "UPDATE alembic_version SET version_num = '9999'")
    before = hashlib.sha256(home.index.read_bytes()).digest()
    for command in (["status"], ["status", "--cached"], ["scan"], ["run"]):
        assert "newer ccmemd" in home.run(*command, code=1).stderr
    assert hashlib.sha256(home.index.read_bytes()).digest() == before


def test_an_older_index_is_backed_up_and_then_migrated(home):
    home.data.mkdir(parents=True)
    database.migrate(str(home.index), "0001")
    home.run("status")
    assert home.sql("SELECT * FROM alembic_version") == [{"version_num": values.REVISION}]
    [backup] = home.data.glob("backups/*before*")
    with contextlib.closing(sqlite3.connect(backup)) as connection:
        assert connection.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]


def test_our_files_are_private_whatever_the_umask(home):
    home.project("app")
    home.prefix = ["sh", "-c", 'umask 0; exec "$0" "$@"', *home.prefix]
    for command in (["scan"], ["status", "--cached"], ["search", "make"]):
        home.run(*command)
    for path in [home.data, *home.data.rglob("*")]:
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600), path


def test_the_data_folder_may_have_any_name(home):
    home.project("app")
    home.env["XDG_DATA_HOME"] = str(home.path / os.fsdecode(b"50% ?#caf\xe9"))
    for command in (["scan"], ["status", "--cached"], ["search", "make"], ["recall", "make"]):
        home.run(*command)
    assert list(home.path.glob("50*/ccmemd/backups/*.db"))


def test_backups_are_daily_only_after_a_change_and_rotate(home):
    _, store = home.project("app")

    def backups():
        return sorted(path.name for path in home.data.glob("backups/*"))

    home.run("scan")
    home.run("scan", clock="+2d")
    assert backups() == ["000001.daily.db"]
    for day in (3, 5, 7):
        (store / "a.md").write_text(f"day {day}")
        home.run("scan", clock=f"+{day}d")
    (store / "a.md").write_text("the same day")
    home.run("scan", clock="+7d")
    assert backups() == ["000002.daily.db", "000003.daily.db", "000004.daily.db"]


def test_a_damaged_index_is_recovered_from_the_newest_good_backup(home):
    _, store = home.project("app")
    home.run("scan")
    (store / "a.md").write_text("a")
    home.run("scan", clock="+2d")
    (home.data / "backups/000002.daily.db").write_bytes(b"damaged too" * 1000)
    began = home.json("history", "--cached")[0]["since"]
    home.index.write_bytes(b"garbage" * 1000)
    status = home.json("status", clock="+3d")
    assert "History and versions from" in status["warnings"][0]
    assert status["stores"][0]["file_count"] == 3
    assert home.json("history", "--cached")[0]["since"] == began
    assert b"garbage" * 1000 in [file.read_bytes() for file in home.data.glob("*.corrupt-*")]


def damage_the_events(home):
    [table] = home.sql("SELECT rootpage FROM sqlite_master WHERE name = 'file_events'")
    with contextlib.closing(sqlite3.connect(home.index)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        [size] = connection.execute("PRAGMA page_size").fetchone()
    with home.index.open("r+b") as stream:
        stream.seek((table["rootpage"] - 1) * size)
        stream.write(b"garbage!" * (size // 8))


def test_a_pin_since_the_last_backup_outlasts_damage_elsewhere(home):
    workspace, _ = home.project("app")
    home.run("scan")
    workspace.rmdir()
    home.run("pin", "app", "--reason", "archived")
    damage_the_events(home)
    assert "History and versions from" in home.json("status")["warnings"][0]
    [held] = home.json("cleanup", "--orphaned-for", "0s")["held"]
    assert held["detail"] == "it is pinned: archived"


def test_a_damaged_index_with_no_backup_starts_afresh_and_says_so(home):
    home.project("app")
    home.data.mkdir(parents=True)
    home.index.write_bytes(b"garbage" * 1000)
    status = home.json("status", "--cached")
    assert status["counts"]["existing"] == 1
    assert "having no backup" in status["warnings"][0]


def test_a_command_that_has_changed_files_is_not_run_again_after_a_recovery(home, monkeypatch):
    _, store = home.project("app")
    rescan = opening.rescan

    def damage_after_the_change():
        if len(list(store.iterdir())) == 3 and not list(home.data.glob("*.corrupt-*")):
            damage_the_events(home)
        return rescan()

    monkeypatch.setattr(opening, "rescan", damage_after_the_change)
    result = home.run("note", "add", "Run the linter", "--store", "app", "--yes", code=1)
    assert "not run again" in result.stderr and result.stdout.count("Done.") == 1
    assert len(list(store.iterdir())) == 3
    assert home.json("status")["stores"][0]["file_count"] == 3


def test_a_deleted_index_comes_back_from_its_backup(home):
    _, store = home.project("app")
    home.run("scan")
    for file in home.data.glob("index.db*"):
        file.unlink()
    (store / "build-tool.md").unlink()
    [warning] = home.json("status")["warnings"]
    assert "was deleted and has been recovered from a backup" in warning
    home.run("restore", "app", "--yes")
    assert (store / "build-tool.md").exists()


def die_while_writing(file):
    """Leaves a rollback journal, as a kill does before a new index has turned to WAL."""
    script = """import os, sqlite3, sys
connection = sqlite3.connect(sys.argv[1], isolation_level=None)
connection.executescript("PRAGMA cache_size = 1; BEGIN; CREATE TABLE half (text)")
connection.execute("INSERT INTO half VALUES (zeroblob(1000000))")
os._exit(0)"""
    subprocess.run([sys.executable, "-c", script, file], check=True)
    assert os.path.getsize(f"{file}-journal")


def test_a_kill_while_the_index_is_first_made_does_not_block_the_next_start(home):
    home.project("app")
    home.index.parent.mkdir(parents=True, exist_ok=True)
    die_while_writing(home.index)
    home.run("scan")
    assert home.sql("SELECT status FROM v_stores") == [{"status": "EXISTING"}]


@pytest.mark.parametrize("half_written", ["backup", "index"])
def test_a_kill_while_writing_does_not_spoil_a_recovery(home, half_written):
    home.project("app")
    home.run("scan")
    (backup,) = backups.existing(str(home.index))
    for file in home.index.parent.glob("index.db*"):
        file.unlink()
    die_while_writing(backup if half_written == "backup" else home.index)
    home.index.unlink(missing_ok=True)
    with database.Index() as index, index.write() as connection:
        assert database.get_mark(connection, "recovery")["backup"] == backup
    assert home.sql("SELECT status FROM v_stores") == [{"status": "EXISTING"}]
