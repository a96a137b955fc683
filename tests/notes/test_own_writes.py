"""What ccmemd itself writes makes no store look fresh or used."""

import os

import pytest

from ccmemd.disk.view import Disk
from ccmemd.index.read import Reader
from ccmemd.projects.last_activity import Activity
from tests.checks.support import filler, indexed, write

pytestmark = pytest.mark.slow

LONG_AGO = 1_600_000_000
NOTES = indexed({"a.md": "A", "b.md": "B"})
NOTES["MEMORY.md"] += filler(220)
FIX = ("check", "--fix", "--yes")
REMOVE_A = ("note", "remove", "a", "--store", "app", "--yes")
REMOVE_B = ("note", "remove", "b", "--store", "app", "--yes")
UNDO = ("undo", "--yes")


@pytest.fixture
def stale(home, ccmemd):
    workspace, folder = home.project("app", NOTES)
    for path in folder.parent.rglob("*"):
        os.utime(path, (LONG_AGO, LONG_AGO))
    ccmemd("scan")
    return workspace, folder


def last_written_and_used(ccmemd):
    ccmemd("scan")
    with Reader() as reader:
        [store] = reader.stores()
        return store.modified_at, Activity(reader, Disk()).last(store)


@pytest.mark.parametrize("commands", [[FIX, UNDO], [REMOVE_A, REMOVE_B, FIX, UNDO, UNDO]])
def test_neither_a_plan_nor_its_undo_is_a_use(ccmemd, stale, commands):
    for command in commands:
        ccmemd(*command)
        assert last_written_and_used(ccmemd) == (LONG_AGO, LONG_AGO)


def test_nor_is_it_in_an_orphan(ccmemd, stale):
    workspace, _ = stale
    workspace.rmdir()
    for command in (("scan",), REMOVE_A, UNDO):
        ccmemd(*command)
        assert last_written_and_used(ccmemd) == (LONG_AGO, LONG_AGO)


def test_a_fix_makes_no_file_younger(ccmemd, stale):
    _, folder = stale
    ccmemd(*FIX)
    assert (folder / "older-entries.md").exists()
    assert {path.stat().st_mtime for path in folder.iterdir()} == {LONG_AGO}


def test_a_session_s_write_after_a_plan_counts(ccmemd, stale):
    _, folder = stale
    ccmemd(*REMOVE_A)
    write(folder, {"MEMORY.md": "- [B](b.md)\n"})
    written, _ = last_written_and_used(ccmemd)
    assert written == pytest.approx((folder / "MEMORY.md").stat().st_mtime, abs=0.001)
