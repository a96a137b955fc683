"""Finding a project on each machine."""

import shutil

import pytest

from .conftest import STORE, TOPICS, exchange, git

pytestmark = pytest.mark.slow
ONE = TOPICS[0]


def clone(one, name, url="git@example.com:ada/shop.git"):
    git(workspace := one.home.workspace(name), "init")
    git(workspace, "remote", "add", "origin", url)
    one.store = one.home.folder_of(name)
    return workspace


def test_a_project_waits_and_arrives_once_it_is_cloned_anywhere(machine, remote):
    ada, bob = machine("ada"), machine("bob")
    clone(ada, "app")
    ada.home.store("app", STORE)
    ada.join(remote)
    bob.join(remote, sends=False)
    assert [one["path"] for one in bob.status()["waiting"]] == ["~/w/app"]
    clone(bob, "code/shop", "https://example.com/ada/shop")
    bob.run()
    assert bob.notes() == STORE and bob.status()["waiting"] == []


def test_of_several_clones_the_one_that_is_added_is_meant(machine, remote):
    ada, bob = machine("ada"), machine("bob")
    clone(ada, "app")
    ada.home.store("app", STORE)
    ada.join(remote)
    for name in ("one", "two"):
        clone(bob, name)
        bob.home.store(name, {f"{name}.md": "Own.\n"})
    assert "several clones" in bob.join(remote, sends=False).text
    bob("mirror", "add", "two", "--yes")
    exchange(bob, ada)
    assert ada.notes() == bob.notes() == STORE | {"two.md": "Own.\n"}


def test_a_project_without_git_in_another_place_can_be_named(pair, machine, remote):
    eve = machine("eve")
    eve.join(remote, sends=False)
    place, eve.store = eve.home.workspace("elsewhere"), eve.home.folder_of("elsewhere")
    assert "no project waits" in eve("mirror", "add", place, "--as", "x", "--yes", code=1).text
    eve("mirror", "add", place, "--as", eve.status()["waiting"][0]["key"], "--yes")
    eve.run()
    assert eve.notes() == STORE


def test_all_takes_future_projects_and_user_level_agents(pair):
    ada, bob = pair
    exchange(ada, bob)
    bob.home.workspace("later")
    ada.home.project("later", {"a.md": "Later.\n"})
    (agent := ada.home.root / "agent-memory/reviewer").mkdir(parents=True)
    (agent / "MEMORY.md").write_text("Be kind.\n")
    exchange(ada, bob)
    assert (bob.home.folder_of("later") / "a.md").read_text() == "Later.\n"
    assert (bob.home.root / "agent-memory/reviewer/MEMORY.md").read_text() == "Be kind.\n"


def test_a_project_that_moves_stays_the_same_project(pair, machine, remote):
    ada, bob = pair
    (ada.home.work / "app").rename(ada.home.work / "shop")
    ada.home.store("shop", {"early.md": "Before the relink.\n"})
    bob.edit(ONE, "Line 1", "Bob's")
    exchange(bob, ada)
    ada("relink", ada.home.work / "app", "--yes")
    ada.store = ada.home.folder_of("shop")
    ada.delete(TOPICS[1])
    exchange(ada, bob)
    assert ada.notes() == bob.notes() and "Bob's" in ada.notes()[ONE]
    assert "early.md" in bob.notes() and TOPICS[1] not in bob.notes()
    for file in ada.home.data.glob("index.db*"):
        file.unlink()
    ada.run()
    assert len(git(remote, "ls-tree", "HEAD:stores").splitlines()) == 1
    eve = machine("eve")
    eve.home.workspace("shop")
    eve.join(remote)
    assert (eve.home.folder_of("shop") / "early.md").exists()


def test_deleting_a_workspace_and_its_store_deletes_nothing_elsewhere(pair):
    ada, bob = pair
    shutil.rmtree(ada.home.work / "app")
    shutil.rmtree(ada.store.parent)
    exchange(ada, bob)
    assert bob.notes() == STORE and not ada.store.exists() and ada.held() == {}
    ada.home.workspace("app")
    ada.run()
    assert ada.notes() == STORE
