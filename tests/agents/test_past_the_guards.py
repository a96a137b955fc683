"""A write through a shell meets no guard, so its loss must be kept, told and restorable."""

import subprocess

import pytest

from tests.attention.surfaces import concerns
from tests.checks.support import write
from tests.notices.inbox import Inbox
from tests.support.daemon import Daemon
from tests.support.home import eventually
from tests.support.hook import Session
from tests.support.stores import files_in

from .test_guards import FACTS, NOTES, insist

pytestmark = pytest.mark.slow


@pytest.fixture
def store(home):
    _, store = home.project("app", NOTES | {"n1.md": FACTS.upper()})
    home.run("scan")
    return store


@pytest.mark.parametrize(
    ("shell", "kind"),
    [
        ("echo Done. > n0.md; echo More. >> n0.md", "gutted"),
        (": > n1.md", "gutted"),
        ("echo '# Memory' > MEMORY.md", "clobber"),
        ("rm n?.md", "loss"),
    ],
)
def test_a_notice_gives_the_command_that_brings_the_text_back(home, store, shell, kind):
    inbox = Inbox(home)
    Daemon(home)
    before = files_in(store)
    subprocess.run(shell, shell=True, cwd=store, check=True)
    [notice] = eventually(inbox.read)
    assert notice["kind"] == kind
    home.run(*notice["body"].rpartition("Run: ccmemd ")[2].split(), "--yes")
    after = files_in(store)
    assert all(set(before[file].splitlines()) <= set(after[file].splitlines()) for file in before)


def test_a_gutting_that_is_kept_in_a_review_is_no_longer_a_concern(home, store):
    write(store, {"n0.md": "Done.\n"})
    assert len(concerns(home, "gutted")) == 1
    home.run("review", "--done")
    assert concerns(home, "gutted") == []


def test_nothing_is_told_of_a_write_that_was_repeated_split_or_taken_back(home, store):
    insist(Session(home, home.work / "app"), store / "n0.md", "Done.\n")
    write(store, {"n1.md": "See n2.md.\n", "n2.md": FACTS.upper(), "n3.md": FACTS.lower()})
    home.run("scan")
    write(store, {"n3.md": NOTES["n3.md"]})
    assert concerns(home, "gutted") == []


@pytest.mark.parametrize("into", ["n2.md", "new.md"])
def test_a_note_that_is_split_in_two_saves_is_a_concern_only_between_them(home, store, into):
    write(store, {"n1.md": f"See {into}.\n"})
    assert len(concerns(home, "gutted")) == 1
    write(store, {into: NOTES.get(into, "") + FACTS.upper()})
    assert concerns(home, "gutted") == []
