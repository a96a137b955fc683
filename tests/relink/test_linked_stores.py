"""Stores whose `memory/` is a link, when their workspace moves or goes."""

import shutil

import pytest

from tests.support.stores import files_in

pytestmark = pytest.mark.slow


@pytest.fixture(params=["w/old/.claude/memory", "dotfiles/claude/app"])
def target(request, home, ccmemd):
    _, store = home.project("old")
    (target := home.path / request.param).parent.mkdir(parents=True)
    store.symlink_to(store.rename(target))
    ccmemd("scan")
    (home.work / "old").rename(home.work / "new")
    return home.path / request.param.replace("old", "new")


@pytest.mark.parametrize("there", [None, {}, {"later.md": "later"}])
def test_a_relink_makes_the_same_link_under_the_new_name(home, ccmemd, target, there):
    store, new, before = home.verdict("old"), home.folder_of("new"), files_in(target)
    assert (store["reason"], store["note_count"]) == ("moved", 2)
    if there is not None:
        home.store("new", there).mkdir(exist_ok=True)
    assert "link memory →" in ccmemd("relink", "--all", "--yes").text
    assert new.readlink() == target
    assert files_in(target) == before | dict.fromkeys(there or (), b"later")
    ccmemd("undo", "--yes")
    assert not new.is_symlink() and files_in(target) == before
    assert files_in(new) == dict.fromkeys(there or (), b"later")
    assert "Lost notes" not in ccmemd("status").text


def test_later_notes_ask_for_no_second_relink_and_only_the_old_link_may_go(home, ccmemd, target):
    ccmemd("relink", "--all", "--yes")
    (home.folder_of("new") / "later.md").write_text("later")
    assert "ccmemd relink" not in ccmemd("status").text
    [removal] = home.json("cleanup", "--orphaned-for", "0s")["removable"]
    assert (removal["is_link"], removal["checks"]) == (True, [])


def test_the_real_client_loads_through_the_new_link(home, ccmemd, target, client):
    ccmemd("relink", "--all", "--yes")
    client.run(home.work / "new", "hello")
    assert "builds run with make" in client.sent()


@pytest.mark.parametrize("target", ["w/old/.claude/memory"], indirect=True)
def test_no_command_makes_a_vanished_workspace_again(home, ccmemd, target):
    for command in (["note", "add", "a fact", "--store", "old"], ["restore", "old", "--at", "0s"]):
        home.run(*command, "--yes", code=None)
        assert not (home.work / "old").exists()
    shutil.rmtree(home.work / "new")
    assert "mkdir -p ~/w/old" in ccmemd("restore", "old", "--yes", code=1).text
    assert not (home.work / "old").exists()
    home.workspace("old")
    ccmemd("restore", "old", "--yes")
    assert len(files_in(home.folder_of("old"))) == 2


def test_a_note_that_is_a_link_is_the_same_link_in_the_new_store(home):
    workspace, store = home.project("old", {"a.md": "A."})
    (home.path / "dotfiles/shared").mkdir(parents=True)
    (home.path / "dotfiles/index.md").write_text("- [A](a.md)\n")
    (workspace / "plan.md").write_text("Plan.")
    (store / "MEMORY.md").symlink_to("../../../../dotfiles/index.md")
    (store / "shared").symlink_to(home.path / "dotfiles/shared")
    (store / "plan.md").symlink_to(workspace / "plan.md")
    (store / "alias.md").symlink_to(store / "a.md")
    home.run("scan")
    moved = workspace.rename(home.work / "new")
    assert "left in the old store" not in home.run("relink", "~/w/old", "--yes").stdout
    new = home.folder_of("new")
    assert {file.name: file.resolve() for file in new.iterdir() if file.is_symlink()} == {
        "MEMORY.md": home.path / "dotfiles/index.md",
        "shared": home.path / "dotfiles/shared",
        "plan.md": moved / "plan.md",
        "alias.md": new / "a.md",
    }
    home.run("undo", "--yes")
    assert not new.exists() and (home.path / "dotfiles/index.md").exists()
