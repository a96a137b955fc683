"""`mirror remove`, and projects that the config excludes."""

import shutil

import pytest

from tests.exclusion.marked import PRIVATE, exclude, holders
from tests.support.stores import files_in, repository

from .conftest import STORE, TOPICS, exchange, git

pytestmark = pytest.mark.slow


def remove(machine, store="app"):
    machine("mirror", "remove", store, "--yes")


def reasons(machine):
    return [one["reason"] for one in machine.status()["left_out"]]


def test_a_removed_project_neither_sends_nor_takes_in_and_nothing_is_deleted(pair, remote):
    ada, bob = pair
    head = git(remote, "rev-parse", "trunk")
    assert "Dry run" in ada("mirror", "remove", "app", "--dry-run").text and not reasons(ada)
    remove(ada)
    assert "sent only if added by name: ~/w/app" in ada("mirror", "add", "--all", "--yes").text
    exchange(ada, bob)
    assert ada.notes() == bob.notes() == STORE and git(remote, "rev-parse", "trunk") == head
    ada.write("private.md", PRIVATE)
    bob.write("news.md", "News.")
    exchange(ada, bob)
    assert "news.md" not in ada.notes() and holders(PRIVATE, remote) == []
    assert ada.status()["stores"] == ada.status()["waiting"] == [] and reasons(ada) == ["removed"]
    assert "Removed, so not exchanged: ~/w/app" in ada("mirror", "status").text


@pytest.mark.parametrize("by", ["removal", "exclusion"])
def test_taking_it_up_again_merges_both_sides_and_deletes_nothing(pair, by):
    ada, bob = pair
    if by == "removal":
        remove(ada)
    else:
        exclude(ada.home, "app")
    ada.run()
    ada.edit(TOPICS[0], "Line 1.", "Ada's line.")
    ada.edit(TOPICS[1], "Line 1.", "Only Ada's.")
    bob.edit(TOPICS[0], "Line 8.", "Bob's line.")
    ada("note", "remove", TOPICS[2], "--store", "app", "--yes")
    bob("note", "remove", TOPICS[3], "--store", "app", "--yes")
    exchange(ada, bob)
    assert "Bob's" not in ada.notes()[TOPICS[0]] and "Ada's" not in bob.notes()[TOPICS[0]]
    if by == "removal":
        ada("mirror", "add", "app", "--yes")
    else:
        exclude(ada.home)
    exchange(ada, bob)
    merged = ada.notes()
    assert merged == bob.notes() and merged.keys() == STORE.keys()
    assert "Ada's line." in merged[TOPICS[0]] and "Bob's line." in merged[TOPICS[0]]
    assert sorted(merged["MEMORY.md"].splitlines()) == STORE["MEMORY.md"].splitlines()
    assert ada.status()["conflicts"] == ada.status()["held"] == reasons(ada) == []
    bob("note", "remove", TOPICS[3], "--store", "app", "--yes")
    exchange(bob, ada)
    assert TOPICS[3] not in ada.notes()


@pytest.mark.parametrize("was_paired", [True, False])
@pytest.mark.parametrize("is_replaced", [True, False])
def test_it_stays_removed_through_a_relink(machine, remote, was_paired, is_replaced):
    ada = machine("ada")
    workspace, _ = ada.home.project("app", STORE)
    repository(workspace, "git@example.com:ada/app.git")
    ada.join(remote, sends=was_paired)
    remove(ada)
    workspace.rename(ada.home.work / "shop")
    if is_replaced:
        repository(workspace, "git@example.com:ada/newcomer.git")
    ada("relink", "--all", "--yes")
    (ada.home.folder_of("shop") / "private.md").write_text(PRIVATE)
    if is_replaced:
        ada.home.store("app", {"own.md": "The newcomer's."})
    ada("mirror", "add", "--all", "--yes")
    ada.run()
    assert holders(PRIVATE, remote) == [] and reasons(ada) == ["removed"]
    assert bool(holders("The newcomer's.", remote)) == is_replaced
    ada("mirror", "add", "shop", "--yes")
    ada.run()
    assert holders(PRIVATE, remote) and reasons(ada) == []


@pytest.mark.parametrize(
    ("before", "after", "sent"),
    [
        ([], "add", ["shop"]),
        (["add --all"], "remove", ["app"]),
        (["add --all", "remove app"], None, ["shop"]),
        (["add --all", "remove app shop"], "add", ["shop"]),
    ],
)
def test_a_choice_is_about_the_project_when_two_swap_folders(machine, remote, before, after, sent):
    ada, bob = machine("ada"), machine("bob")
    for one in (ada, bob):
        for name in ("app", "shop"):
            workspace, _ = one.home.project(name, {f"{name}.md": f"About {name}."})
            repository(workspace, f"git@example.com:ada/{name}.git")
    bob.join(remote)
    ada.join(remote, sends=False)
    for command in before:
        ada("mirror", *command.split(), "--yes")
    work = ada.home.work
    for old, new in (("app", "aside"), ("shop", "app"), ("aside", "shop")):
        (work / old).rename(work / new)
    ada("relink", "--all", "--yes")
    if after:
        ada("mirror", after, work / "app", "--yes")
    for folder, project in (("app", "shop"), ("shop", "app")):
        (ada.home.folder_of(folder) / "news.md").write_text(f"News of {project}.")
    ada.run()
    assert [name for name in ("app", "shop") if holders(f"News of {name}.", remote)] == sent


def test_it_stays_removed_in_a_new_clone(machine, remote):
    ada = machine("ada")
    workspace, store = ada.home.project("app", STORE)
    repository(workspace, "git@example.com:ada/app.git")
    ada.join(remote)
    remove(ada)
    shutil.copytree(workspace, ada.home.work / "clone")
    shutil.rmtree(workspace)
    shutil.rmtree(store.parent)
    ada.home.store("clone", {"private.md": PRIVATE})
    ada.run()
    ada.run()
    assert holders(PRIVATE, remote) == []
    assert list(files_in(ada.home.folder_of("clone"))) == ["private.md"]


@pytest.mark.parametrize("by", ["removal", "exclusion"])
def test_nothing_arrives_in_a_project_that_was_left_out_beforehand(machine, remote, by):
    ada, bob = machine("ada"), machine("bob")
    ada.home.project("app", STORE)
    ada.join(remote)
    workspace = bob.home.workspace("app")
    bob("mirror", "init", remote, "--yes")
    if by == "removal":
        remove(bob, workspace)
    else:
        exclude(bob.home, "app")
        assert "excluded" in bob("mirror", "add", workspace, "--yes", code=1).text
    bob.run()
    assert not bob.store.exists() and len(reasons(bob)) == 1


def test_an_excluded_project_stops_at_once_and_forget_names_the_repository(pair, remote):
    ada, _ = pair
    exclude(ada.home, "app")
    ada.write("private.md", PRIVATE)
    ada.run()
    assert holders(PRIVATE, remote, ada.home.data) == [] and reasons(ada) == ["excluded"]
    assert "The mirror's repository" in ada("forget", "--excluded", "--yes").text


def test_a_bundle_brings_nothing_into_an_excluded_project(machine):
    ada, bob = machine("ada"), machine("bob")
    for name in ("app", "shop"):
        ada.home.project(name, {"n.md": PRIVATE if name == "app" else "Public."})
        bob.home.workspace(name)
    ada("export", "-o", bundle := ada.home.path / "all.zip")
    exclude(bob.home, "app")
    assert "excluded in the config" in bob("import", bundle, "--yes").text
    assert bob.home.folder_of("shop").exists() and holders(PRIVATE, bob.home.path) == []
