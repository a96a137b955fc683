import contextlib
import hashlib
import shutil
import sqlite3
import threading
import zlib

import pytest

from ccmemd.forget import scrub
from ccmemd.index import backups
from ccmemd.index.database import Index, migrate
from ccmemd.index.read import Reader
from ccmemd.plans.plan import Plan
from tests.exclusion.marked import holders
from tests.support.daemon import Daemon
from tests.support.stores import carry_out, files_in, repository

pytestmark = pytest.mark.slow

WORD = "zqxjvelvetwalrus"
# The second is long enough to spill over SQLite's pages even when compressed.
NOISE = "".join(hashlib.sha256(bytes([number])).hexdigest() for number in range(200))
VERSIONS = [f"The word is {WORD}.\n".encode(), f"Still {WORD}: {NOISE}\n".encode()]


def traces(home, versions=VERSIONS):
    """The files of ours that hold any piece of the text: plain, compressed, or as a digest."""
    needles = [WORD.encode()]
    for version in versions:
        packed = zlib.compress(version)
        needles += [packed[start : start + 24] for start in range(0, len(packed) - 24, 500)]
        needles.append(hashlib.sha256(version).hexdigest().encode())
    # In a copy made by another process: closing a file here would drop this one's SQLite locks.
    copy = home.path / "copy"
    shutil.rmtree(copy, ignore_errors=True)
    home.start(["cp", "-a", home.data, copy]).wait()
    return {name for name, data in files_in(copy).items() if any(n in data for n in needles)}


@pytest.fixture
def store(home, ccmemd):
    """A store whose note was written, replaced by a plan, renamed, searched and deleted."""
    _, folder = home.project("app", {"first.md": VERSIONS[0], "keep.md": "Kept for good.\n"})
    ccmemd("scan")
    plan = Plan("Edit")
    plan.write(f"{folder}/first.md", VERSIONS[1])
    carry_out(plan)
    ccmemd("scan")
    with Index() as index, index.locked():
        backups.make(index.file, backups.DAILY)
    (folder / "first.md").rename(folder / "secret.md")
    assert "secret.md" in ccmemd("search", WORD).text
    (folder / "secret.md").unlink()
    return folder


@pytest.mark.parametrize("beside_a_daemon", [False, True])
def test_no_byte_of_a_forgotten_note_remains(home, ccmemd, store, beside_a_daemon):
    daemon = beside_a_daemon and Daemon(home)
    (backup, *_) = backups.existing(str(home.index))
    shutil.copy(backup, home.data / "index.db.corrupt-1")
    ccmemd("forget", "app", "secret.md", "--dry-run")
    assert "--yes" in home.run("forget", "app", "secret.md", code=1).stderr
    assert {name.partition("/")[0] for name in traces(home)} >= {
        *("index.db", "backups", "derived", "index.db.corrupt-1")
    }
    assert "Warning" not in home.run("forget", "app", "secret.md", "--yes").stdout
    assert not traces(home)
    assert backups.is_sound(backup)
    assert (
        "no note matches secret.md" in ccmemd("restore", "app", "secret.md", "--yes", code=1).text
    )
    assert "forgotten" in ccmemd("undo", "--yes", code=1).text
    assert "keep.md" in ccmemd("search", "kept").text
    (store / "keep.md").unlink()
    ccmemd("restore", "app", "--yes")
    assert files_in(store) == {"keep.md": b"Kept for good.\n"} and not traces(home)
    if daemon:
        daemon.assert_index_equals_disk()


def test_a_whole_store_is_forgotten_after_it_has_gone(home, ccmemd, store):
    shutil.rmtree(home.root)
    ccmemd("forget", "app", "--yes")
    assert not traces(home) and not home.sql("SELECT 1 FROM contents")


def test_it_waits_for_a_reader_and_fails_honestly_if_that_stays(home, ccmemd, store, monkeypatch):
    with contextlib.closing(sqlite3.connect(home.index, check_same_thread=False)) as other:
        other.execute("BEGIN")
        other.execute("SELECT * FROM contents").fetchall()
        with monkeypatch.context() as impatient:
            impatient.setattr(scrub, "_READER_PATIENCE", 0.1)
            assert "another program is reading" in ccmemd("forget", "app", "-y", code=1).text
        threading.Timer(1, other.rollback).start()
        ccmemd("forget", "app", "--yes")
        assert not traces(home)


def test_it_says_when_the_note_is_still_on_disk_and_is_then_kept_again(home, ccmemd):
    home.project("app", {"a.md": VERSIONS[0], "MEMORY.md": "- [A](a.md)\n"})
    said = ccmemd("forget", "app", "a", "--yes").text
    assert "a.md: still on disk, and would be kept again" in said
    assert "ccmemd forget ~/w/app MEMORY.md" in said
    assert not traces(home)
    ccmemd("scan")
    with Reader() as reader:
        assert VERSIONS[0] in [reader.content(event.digest) for event in reader.events()]


def test_it_says_when_another_store_holds_the_text_and_leaves_that_one_whole(home, ccmemd, store):
    _, twin = home.project("twin", {"copy.md": VERSIONS[0]})
    home.project("quoting", {"longer.md": b"---\nname: x\n---\n" + VERSIONS[1]})
    said = ccmemd("forget", "app", "secret.md", "--yes").text
    assert "Another store holds the same text" in said
    assert "ccmemd forget ~/w/twin copy.md" in said and "forget ~/w/quoting longer.md" in said
    (twin / "copy.md").unlink()
    ccmemd("restore", "twin", "--yes")
    assert (twin / "copy.md").read_bytes() == VERSIONS[0]


def test_undo_data_of_a_file_that_quotes_the_note_goes_too(home, ccmemd, store):
    plan = Plan("Promote")
    plan.write(f"{home.root}/CLAUDE.md", quoting := b"# Rules\n" + VERSIONS[0])
    carry_out(plan)
    ccmemd("forget", "app", "secret.md", "--yes")
    assert not traces(home, [quoting])


def is_kept(home, text):
    return any(text in zlib.decompress(row["data"]) for row in home.sql("SELECT * FROM contents"))


@pytest.mark.parametrize("body", ["# Pay\n\nAda earns 4821 a week\n\n## Bob\n", "PIN 4821"])
def test_it_reaches_a_promotion_that_changed_the_text(home, ccmemd, body):
    _, store = home.project("app", {"a.md": "a", "pay.md": body})
    ccmemd("promote", "app", "pay", "--yes")
    (store / "pay.md").unlink()
    ccmemd("forget", "app", "pay.md", "--yes")
    assert not is_kept(home, b"4821")


def test_it_warns_of_a_copy_whose_links_a_relink_rewrote(home, ccmemd):
    notes = {"a.md": "ours", "door.md": "The door code is 778899, see [A](a.md)"}
    home.project("old", notes), home.project("new", {"a.md": "theirs"})
    ccmemd("relink", "old", "--to", home.work / "new", "--yes")
    assert "ccmemd forget ~/w/new door.md" in ccmemd("forget", "old", "door.md", "--yes").text


def test_a_path_never_selects_the_store_of_a_longer_one(home, ccmemd):
    home.project("client-work-2026")
    for path in (
        home.workspace("client-work"),
        "~/w/client",
        "w/client-work/",
        "./client-work-2026",
    ):
        assert "no store matches" in ccmemd("forget", path, "--yes", code=1).text
    assert "~/w/client-work-2026" in ccmemd("forget", "client-work", "--dry-run").text


@pytest.mark.parametrize(("written", "left"), [("0001", "0003"), ("0004", "0004")])
def test_an_old_backup_is_scrubbed_and_upgraded_only_if_it_has_no_journal(
    home, ccmemd, store, written, left
):
    backup = home.data / "backups" / "000009.before-0005.db"
    migrate(str(backup), written)
    with contextlib.closing(sqlite3.connect(backup)) as db, db:
        row = hashlib.sha256(VERSIONS[0]).hexdigest(), zlib.compress(VERSIONS[0])
        db.execute("INSERT INTO contents VALUES (?, ?)", row)
    ccmemd("forget", "app", "secret.md", "--yes")
    assert not traces(home) and not list(backup.parent.glob("*.db-*"))
    with contextlib.closing(sqlite3.connect(backup)) as db:
        assert db.execute("SELECT * FROM alembic_version").fetchall() == [(left,)]


@pytest.mark.parametrize("whose", ["shop", "app"])
def test_at_a_path_that_another_project_took_each_forgets_its_own_past(home, ccmemd, whose):
    workspace, store = home.project("app", {"a.md": "The first plan was quokka.\n"})
    repository(workspace, "git@example.com:ada/shop.git")
    ccmemd("scan")
    (store / "a.md").write_text("The plan is settled.\n")
    ccmemd("scan")
    workspace.rename(home.work / "shop")
    ccmemd("relink", "app", "--yes")
    repository(home.workspace("app"), "git@example.com:bob/stranger.git")
    ccmemd("relink", home.work / "app", "--yes")
    (store / "b.md").write_text("The stranger keeps a walrus.\n")
    ccmemd("scan")
    (store / "b.md").write_text("It has left.\n")

    assert "Another store" not in ccmemd("forget", home.work / whose, "--yes").text
    assert bool(holders("quokka", home.data)) == (whose == "app")
    assert bool(holders("walrus", home.data)) == (whose == "shop")
