"""Finding a project on each machine."""

import shutil

import pytest

from ccmemd.mirror import clone_search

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


def test_undoing_a_relink_goes_back_to_the_old_store_and_deletes_nothing(pair):
    ada, bob = pair
    (ada.home.work / "app").rename(ada.home.work / "shop")
    ada("relink", ada.home.work / "app", "--yes")
    ada.run()
    ada("undo", "--yes")
    bob.edit(ONE, "Line 1", "Bob's")
    expected = bob.notes()
    exchange(bob, ada)
    assert ada.notes() == bob.notes() == expected and ada.held() == {}
    ada("relink", ada.home.work / "app", "--yes")
    ada.store = ada.home.folder_of("shop")
    ada.write("new.md", "New.\n")
    exchange(ada, bob)
    assert ada.notes() == bob.notes() == expected | {"new.md": "New.\n"}


def test_the_home_is_searched_once_and_a_fresh_clone_still_arrives(machine, remote, monkeypatch):
    searches, search_home = [], clone_search.search_home
    monkeypatch.setattr(clone_search, "search_home", lambda p: searches.append(p) or search_home(p))
    monkeypatch.setattr(clone_search, "QUICK_SECONDS", 30)
    ada, bob = machine("ada"), machine("bob")
    git(origin := ada.home.project("app", STORE)[0], "init")
    git(origin, "commit", "--allow-empty", "-m", "First")
    ada.join(remote)
    bob.join(remote)
    bob.run()
    git(bob.home.work, "clone", origin, "code/app")
    bob.store = bob.home.folder_of("code/app")
    bob.run()
    assert bob.notes() == STORE and len(searches) == 1


def test_a_folder_inside_another_repository_is_not_taken_for_the_project(pair, machine, remote):
    eve = machine("eve")
    git(eve.home.workspace("app").parent, "init")
    eve.store = eve.home.store(eve.home.work, own := {"own.md": "Own.\n"})
    assert "shares the store of ~/w" in eve.join(remote).text
    pair[0].run()
    assert (pair[0].notes(), eve.notes()) == (STORE, own)


@pytest.mark.parametrize("was_seen_gone", [True, False])
def test_another_repository_at_a_deleted_projects_path_is_another_project(
    machine, remote, was_seen_gone
):
    ada, bob = machine("ada"), machine("bob")
    for one in (ada, bob):
        clone(one, "app")
        one.home.store("app", STORE)
        one("mirror", "init", remote, "--yes")
        one("mirror", "add", "app", "--yes")
        one.run()
    shutil.rmtree(ada.home.work / "app")
    shutil.rmtree(ada.store.parent)
    if was_seen_gone:
        ada.run()
    clone(ada, "app", "git@example.com:employer/private.git")
    ada.home.store("app", own := {"private.md": "Never added.\n"})
    exchange(ada, bob)
    assert (ada.notes(), bob.notes()) == (own, STORE)
    assert "private" not in git(remote, "log", "-p")


def agent_store_of(one):
    return one.home.work / "app/.claude/agent-memory/reviewer"


def send_an_agents_store(one):
    agent_store_of(one).mkdir(parents=True)
    (agent_store_of(one) / "MEMORY.md").write_text("Be kind.\n")
    one("mirror", "add", agent_store_of(one), "--yes")
    one.run()


def test_all_does_not_send_an_agents_store_in_a_workspace_even_if_it_arrives(pair, remote):
    ada, bob = pair
    agent_store_of(bob).mkdir(parents=True)
    (agent_store_of(bob) / "private.md").write_text("Never added.\n")
    send_an_agents_store(ada)
    assert "Only received" in bob.run().text and (agent_store_of(bob) / "MEMORY.md").exists()
    assert "private" not in git(remote, "log", "-p")


def test_an_agents_store_does_not_arrive_through_a_link_in_the_workspace(pair):
    ada, bob = pair
    agent_store_of(bob).parent.mkdir(parents=True)
    agent_store_of(bob).symlink_to(elsewhere := bob.home.workspace("elsewhere"))
    send_an_agents_store(ada)
    assert "a link leads" in bob.run().text and not any(elsewhere.iterdir())


def test_an_agents_store_is_not_made_in_a_folder_that_only_has_the_right_path(pair):
    ada, bob = pair
    send_an_agents_store(ada)
    assert "no .claude folder" in bob.run().text and not any((bob.home.work / "app").iterdir())
    (bob.home.work / "app/.claude").mkdir()
    bob.run()
    assert (agent_store_of(bob) / "MEMORY.md").read_text() == "Be kind.\n"


def test_the_plan_of_an_addition_counts_notes_as_note_list_does(home, ccmemd):
    home.project("app")
    git(home.path, "init", "--bare", "memory.git")
    ccmemd("mirror", "init", home.path / "memory.git", "--yes")
    assert "~/w/app 1 note " in ccmemd("mirror", "add", "app", "--dry-run").text
