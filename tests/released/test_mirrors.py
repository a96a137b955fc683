"""A mirror that a release left is joined whole, and goes on where it was."""

import json
import subprocess

import pytest

from ccmemd.claude.names import encode
from tests.mirror.conftest import git
from tests.support.stores import repository

from .record import HOME, REPOSITORY, SHOP, for_each_recorded, notes_of

pytestmark = [pytest.mark.slow, for_each_recorded("mirror")]


@pytest.fixture
def remote(home, recorded):
    remote = home.path.parent / "memory.git"
    git(remote.parent, "init", "--bare", "-b", "main", remote)
    stream = (recorded / "repository.fast-export").read_bytes()
    subprocess.run(["git", "-C", remote, "fast-import", "--quiet"], input=stream, check=True)
    repository(home.work / "shop", SHOP)
    return remote


def notes_then(recorded, machine):
    return json.loads((recorded / "notes.json").read_text())[machine]


def test_a_new_machine_gets_every_note_and_the_text_that_lost(home, recorded, remote):
    home.run("mirror", "init", remote, "--name", "new", "--yes")
    home.run("mirror", "run")
    assert notes_of(home.folder_of("shop")) == notes_then(recorded, "bob")
    home.run("mirror", "settle", "shop", "both.md", "--other", "--yes")
    assert notes_of(home.folder_of("shop"))["both.md"] == "The text of ada.\n"


def test_the_machine_that_recorded_it_goes_on_where_it_was(home, recorded, remote):
    state = (recorded / "state.json").read_text().replace(REPOSITORY, str(remote))
    state = state.replace(HOME, str(home.path)).replace(encode(HOME), encode(str(home.path)))
    (home.data / "mirror").mkdir(parents=True)
    (home.data / "mirror/state.json").write_text(state)
    notes = notes_then(recorded, "ada")
    notes["plain.md"] += "Fifth.\n"
    del notes["deep/中文.md"]
    store = home.store("shop", notes)

    home.run("mirror", "run")
    # Without the state, the edit would be a conflict, and the other two changes would be reversed.
    assert notes_of(store) == notes
    status = home.json("mirror", "status")
    assert [(one["file"], one["reason"]) for one in status["held"]] == [("undone.md", "undone")]
    assert [one["file"] for one in status["conflicts"]] == ["both.md"]
    [paired] = status["stores"]
    assert git(remote, "show", f"main:stores/{paired['key']}/notes/plain.md").endswith("Fifth.")

    home.run("mirror", "reject", "--yes")
    assert notes_of(store)["undone.md"] == "Rewritten by bob.\n"
