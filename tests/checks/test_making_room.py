"""No command that adds to MEMORY.md leaves entries past the load limit."""

import pytest

from ccmemd.claude import loading
from tests.checks.support import indexed
from tests.support.stores import files_in

pytestmark = pytest.mark.slow


def notes(side, number):
    return indexed({f"{side}{n}.md": f"Fact {side} {n}.\n" for n in range(number)})


def assert_all_are_listed(store):
    index = (store / "MEMORY.md").read_text()
    assert loading.load(index).first_dropped is None and "older-entries.md" in index
    both = index + (store / "older-entries.md").read_text()
    names = set(files_in(store)) - {"MEMORY.md", "older-entries.md"}
    assert {both.count(f"({name})") for name in names} == {1}
    return names


def test_a_new_note_is_loaded_even_if_memory_md_was_full(home):
    _, store = home.project("app", notes("a", 200))
    before = files_in(store)
    said = home.run("note", "add", "Use pnpm", "--store", "app", "--yes")
    assert "will not see" not in said.stdout + said.stderr
    assert len(assert_all_are_listed(store)) == 201
    assert "use-pnpm.md" in (store / "MEMORY.md").read_text()
    home.run("undo", "--yes")
    assert files_in(store) == before


@pytest.mark.parametrize("command", [("relink", "~/w/old"), ("import", "old.zip")])
def test_a_merge_moves_older_entries_out_once(home, command):
    workspace, _ = home.project("old", notes("a", 120))
    home.run("export", "-o", "old.zip", "--yes")
    workspace.rename(home.work / "new")
    store = home.store("new", notes("b", 120))
    if command[0] == "import":
        command += ("--map", "~/w/old=~/w/new")
    said = home.run(*command, "--yes")
    assert "load limit" not in said.stdout + said.stderr
    assert len(assert_all_are_listed(store)) == 240
    assert "Nothing to do" in home.run(*command, "--yes").stdout


def test_a_relink_copies_a_memory_md_that_is_too_long_as_it_is(home):
    workspace, old = home.project("old", notes("a", 210))
    home.run("scan")
    workspace.rename(home.work / "new")
    said = home.run("relink", "~/w/old", "--yes")
    assert "from line 201 on" in " ".join((said.stdout + said.stderr).split())
    assert files_in(home.folder_of("new")) == files_in(old)
