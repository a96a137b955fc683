"""No project's notes reach another, and one project has one folder of the repository."""

import json
import shutil
import time

import pytest

from tests.support.home import eventually
from tests.support.stores import repository

from .conftest import STORE, TOPICS, exchange, git

pytestmark = pytest.mark.slow

SHOP = "git@example.com:ada/shop.git"
OWN = {"own.md": "Only for this project.\n"}
TWO_ROOTS = 'roots = ["~/.claude", "~/.claude-work"]'


@pytest.fixture
def clone(home):
    """Make a checkout of the one starter commit, and take its store for the machine's."""
    starter = repository(home.path.parent / "starter")

    def make(one, name, url=SHOP, notes=None):
        git(one.home.work, "clone", starter, name)
        git(one.home.work / name, "remote", "set-url", "origin", url)
        one.store = one.home.store(name, notes) if notes else one.home.folder_of(name)
        return one.home.work / name

    return make


@pytest.fixture
def clones(machine, remote, clone):
    """Two machines that both have a clone of the project at ~/w/app, and both send."""
    ada, bob = machine("ada"), machine("bob")
    clone(ada, "app", notes=STORE)
    clone(bob, "app")
    ada.join(remote)
    bob.join(remote)
    assert bob.notes() == STORE
    return ada, bob


def folders(remote):
    return git(remote, "ls-tree", "--name-only", "HEAD:stores").splitlines()


def waiting(one):
    return [entry["reason"] for entry in one.status()["waiting"]]


def say_it_is_the_waiting_project(one, name):
    key = one.status()["waiting"][0]["key"]
    return one("mirror", "add", one.home.work / name, "--as", key, "--yes")


def as_release_1_1_left_it(one, change=lambda state: None):
    file = one.home.data / "mirror/state.json"
    state = json.loads(file.read_text())
    del state["left_notes"]
    for pairing in state["pairings"].values():
        for name in ("accepted", "is_named", "is_key_ours", "is_place_new", "is_leaving", "joined"):
            del pairing[name]
        del pairing["has_sent_all"]
        pairing |= {"checkout": "", "has_moved": False}
    change(state)
    file.write_text(json.dumps(state))


@pytest.mark.parametrize(
    ("url", "is_same"),
    [
        ("git@work-alias:acme/website.git", True),
        ("git@example.com:globex/website.git", False),
        ("git@example.com:globex/blog.git", False),
    ],
)
def test_a_starter_commit_pairs_nothing_but_an_alias_does(machine, remote, clone, url, is_same):
    ada, bob, eve = machine("ada"), machine("bob"), machine("eve")
    clone(ada, "website", "git@example.com:acme/website.git", STORE)
    clone(bob, "website", url, OWN)
    clone(eve, "website", url)
    ada("export", "-o", ada.home.path / "all.zip")
    eve("import", ada.home.path / "all.zip", "--yes", code=0 if is_same else 1)
    assert eve.notes() == (STORE if is_same else {})
    ada.join(remote)
    bob.join(remote)
    exchange(ada, bob)
    assert (ada.notes(), bob.notes()) == ((STORE | OWN,) * 2 if is_same else (STORE, OWN))


def test_an_undo_that_release_1_1_held_is_rejected_without_loss(clones):
    ada, bob = clones
    edited, deleted, merged = TOPICS[:3]
    ada.edit(edited, "Line 1", "Arrived")
    ada.edit(merged, "Line 1", "Arrived")
    ada.delete(deleted)
    ada.run()
    bob.edit(merged, "Line 7", "Never sent")
    git(remote := bob.home.path.parent / "memory.git", "config", "receive.maxInputSize", "1")
    bob.run(code=1)
    git(remote, "config", "--unset", "receive.maxInputSize")
    bob("undo", "--yes")
    bob.run()

    def drop_the_bases(state):
        for pairing in state["pairings"].values():
            pairing["held"] = {file: hold[:5] for file, hold in pairing["held"].items()}

    as_release_1_1_left_it(bob, drop_the_bases)
    bob("mirror", "reject", "--yes")
    exchange(bob, ada)
    assert ada.notes() == bob.notes() and deleted not in bob.notes()
    assert "Arrived" in bob.notes()[edited]
    assert [conflict["file"] for conflict in bob.status()["conflicts"]] == [merged]
    shown = bob("mirror", "settle", "--dry-run").text
    assert "Arrived" in shown and "Never sent" in shown


def test_a_fork_takes_one_answer_which_joins_its_folder(machine, remote, clone):
    ada, bob = machine("ada"), machine("bob")
    clone(ada, "app", notes=STORE)
    clone(bob, "app", "git@example.com:bob/shop.git", OWN)
    ada.join(remote)
    assert "different git remotes" in bob.join(remote).text and len(folders(remote)) == 2
    assert "is then removed" in say_it_is_the_waiting_project(bob, "app").text
    exchange(bob, ada)
    assert ada.notes() == bob.notes() == STORE | OWN and len(folders(remote)) == 1
    assert waiting(ada) == waiting(bob) == []


@pytest.mark.parametrize("stranger", ["mkdir", "init", "commit"])
def test_a_stranger_at_a_deleted_projects_path_sends_it_nothing(clones, remote, stranger):
    ada, bob = clones
    shutil.rmtree(ada.home.work / "app")
    workspace = ada.home.workspace("app")
    if stranger == "init":
        git(workspace, "init")
    elif stranger == "commit":
        repository(workspace)
    ada.write("stranger.md", "Of the stranger.\n")
    ada.delete(TOPICS[0])
    exchange(ada, bob)
    assert bob.notes() == STORE and "stranger" not in git(remote, "log", "-p")
    assert len(folders(remote)) == 1
    assert ("left-notes" if stranger == "commit" else "doubtful") in waiting(ada)
    concerns = json.loads(ada("status", "--json").raw)["concerns"]
    assert "mirror-unpaired" in [one["kind"] for one in concerns]


def test_a_stranger_is_sent_once_the_earlier_projects_notes_are_out(clones, remote):
    ada, bob = clones
    shutil.rmtree(ada.home.work / "app")
    repository(ada.home.workspace("app"), "git@example.com:ada/other.git")
    ada.run()
    ada.delete(*STORE)
    ada.write("MEMORY.md", "- The stranger's own list.\n")
    exchange(ada, bob)
    other = next(name for name in folders(remote) if name.startswith("other-"))
    assert git(remote, "ls-tree", "--name-only", f"HEAD:stores/{other}/notes") == "MEMORY.md"
    assert bob.notes() == STORE


def test_a_clone_of_another_mirrored_project_takes_over_a_paired_path(clones, clone):
    ada, bob = clones
    blog = "git@example.com:ada/blog.git"
    clone(ada, "blog", blog, OWN)
    exchange(ada, bob)
    shutil.rmtree(bob.home.work / "app")
    clone(bob, "app", blog)
    bob.run()
    assert "left-notes" in waiting(bob) and bob.notes() == STORE
    bob("relink", bob.home.work / "app", "--yes")
    exchange(bob, ada)
    assert bob.notes() == ada.notes() == OWN and not any(waiting(bob))
    ada.store = ada.home.folder_of("app")
    assert ada.notes() == STORE


def test_nothing_arrives_where_a_deleted_projects_notes_were_set_aside(clones, clone):
    ada, bob = clones
    shutil.rmtree(bob.home.work / "app")
    visitor = clone(bob, "app", "git@example.com:ada/blog.git", OWN)
    bob("scan")
    visitor.rename(bob.home.work / "blog")
    bob("relink", "--all", "--yes")
    ada.write("new.md", "New.\n")
    exchange(ada, bob)
    assert bob.notes() == {} and bob.held() == {}
    clone(bob, "shop")
    exchange(bob, ada)
    assert bob.notes() == ada.notes() == STORE | {"new.md": "New.\n"}


def test_a_project_does_not_follow_a_relink_to_the_stranger_that_came_after_it(pair):
    ada, bob = pair
    moved = (ada.home.work / "app").rename(ada.home.work / "shop")
    ada("relink", "--all", "--yes")
    moved.rmdir()
    repository(ada.home.workspace("shop"), "git@example.com:ada/other.git")
    ada.store = ada.home.store("shop", OWN)
    ada("scan")
    ada.run()
    ada("relink", moved, "--yes")
    exchange(ada, bob)
    assert bob.notes() == STORE and bob.held() == ada.held() == {} and ada.notes() == OWN


def test_a_project_that_went_after_the_last_scan_is_not_sent(clones, clone, remote):
    ada = clones[0]

    def is_at_rest():
        ada.run()
        state = json.loads((ada.home.data / "mirror/state.json").read_text())
        return all(pairing["at_rest"] for pairing in state["pairings"].values())

    eventually(is_at_rest)
    workspace = clone(ada, "scratch", "git@example.com:ada/scratch.git", OWN)
    ada("scan")
    shutil.rmtree(workspace)
    ada.run()
    assert len(folders(remote)) == 1


def test_git_init_makes_a_stranger_only_in_a_new_folder(pair):
    ada, bob = pair
    repository(ada.home.work / "app")
    ada.write("later.md", "Now with git.\n")
    exchange(ada, bob)
    assert bob.notes() == ada.notes() and "later.md" in bob.notes()
    expected = ada.notes()
    shutil.rmtree(bob.home.work / "app")
    git(bob.home.workspace("app"), "init")
    bob.write("stranger.md", "Of the stranger.\n")
    exchange(bob, ada)
    assert ada.notes() == expected and waiting(bob) == ["doubtful"]


def test_a_clone_that_gets_another_remote_waits_for_an_answer(clones):
    ada, bob = clones
    git(ada.home.work / "app", "remote", "set-url", "origin", "git@example.com:ada/store.git")
    ada.write("renamed.md", "After the renaming.\n")
    exchange(ada, bob)
    assert bob.notes() == STORE and waiting(ada) == ["doubtful"]
    say_it_is_the_waiting_project(ada, "app")
    exchange(ada, bob)
    git(bob.home.work / "app", "remote", "set-url", "origin", "git@example.com:ada/store.git")
    bob.run()
    assert bob.notes() == ada.notes() and waiting(ada) == waiting(bob) == []


@pytest.mark.parametrize("ran_between", [True, False])
def test_a_relinked_projects_copies_are_not_sent_as_the_next_ones(clones, remote, ran_between):
    ada, bob = clones
    repository(bob.home.workspace("second"), "git@example.com:ada/other.git")
    (ada.home.work / "app").rename(ada.home.work / "shop")
    ada("relink", ada.home.work / "app", "--yes")
    if ran_between:
        ada.run()
    repository(ada.home.workspace("app"), "git@example.com:ada/other.git")
    ada.home.store("app", OWN)
    exchange(ada, bob)
    assert not (bob.home.folder_of("second") / TOPICS[0]).exists() and bob.notes() == STORE


def test_what_arrives_after_a_visitor_has_left_the_old_path_is_not_the_visitors(clones):
    ada, bob = clones
    path = ada.home.work / "app"
    path.rename(ada.home.work / "shop")
    repository(ada.home.workspace("app"), "git@example.com:ada/other.git")
    ada("scan")
    path.rename(ada.home.work / "other")
    bob.write("new.md", "Of the shop.\n")
    exchange(bob, ada)
    ada("relink", "--all", "--yes")
    ada.run()
    assert (ada.home.folder_of("shop") / "new.md").exists()
    assert not ada.home.folder_of("other").exists()


def test_a_project_does_not_follow_the_notes_of_a_visitor_to_its_path(clones):
    ada, bob = clones
    path = ada.home.work / "app"
    aside = path.rename(ada.home.work / "aside")
    repository(ada.home.workspace("app"), "git@example.com:ada/other.git")
    ada("scan")
    ada.write("visitor.md", "Of the other project.\n")
    ada("scan")
    other = path.rename(ada.home.work / "other")
    aside.rename(path)
    ada("relink", "--all", "--yes")
    other.rename(ada.home.work / "further")
    bob.write("new.md", "Of the app.\n")
    exchange(bob, ada)
    assert ada.notes() == bob.notes() == STORE | {"new.md": "Of the app.\n"}
    assert not (ada.home.folder_of("other") / "new.md").exists()


def test_a_relink_into_another_project_does_not_send_that_ones_notes(clones):
    ada, bob = clones
    repository(ada.home.workspace("blog"), "git@example.com:ada/blog.git")
    ada.home.store("blog", OWN)
    ada.run()
    shutil.rmtree(ada.home.work / "app")
    ada("relink", ada.home.work / "app", "--to", ada.home.work / "blog", "--yes")
    exchange(ada, bob)
    assert bob.notes() == STORE


def test_an_earlier_releases_wrong_pairing_is_stopped(machine, remote, clone):
    ada, bob = machine("ada"), machine("bob")
    clone(ada, "app", notes=STORE)
    workspace = clone(bob, "app")
    ada.join(remote)
    bob.join(remote)
    git(workspace, "remote", "set-url", "origin", "git@example.com:globex/shop.git")
    as_release_1_1_left_it(ada)
    as_release_1_1_left_it(bob)
    bob.write("globex.md", "Of Globex.\n")
    exchange(bob, ada)
    assert ada.notes() == STORE and (waiting(ada), waiting(bob)) == ([], ["doubtful"])


def test_a_relink_takes_back_the_copies_that_release_1_1_sent_as_a_strangers(clones):
    ada, bob = clones
    path = ada.home.work / "app"
    path.rename(ada.home.work / "shop")
    ada("relink", path, "--yes")
    ada.run()
    for workspace in (ada.home.workspace("app"), bob.home.workspace("second")):
        repository(workspace, "git@example.com:ada/other.git")
    ada("scan")
    ada.home.store("app", OWN)
    ada("scan")
    second = bob.home.store("second", STORE | OWN)
    bob.run()
    pairings = json.loads((bob.home.data / "mirror/state.json").read_text())["pairings"]
    [key] = [key for key in pairings if key.startswith("other-")]
    sent = pairings[key]

    def pair_the_old_store(state):
        [model] = state["pairings"].values()
        here = {"folder": str(ada.store), "workspace": str(path), "paired_at": time.time()}
        shared = {name: sent[name] for name in ("base", "commit", "generation")}
        state["pairings"][key] = model | here | shared | {"earlier": []}

    as_release_1_1_left_it(ada, pair_the_old_store)
    ada.run()
    assert [one["key"] for one in ada.status()["waiting"]] == [key]
    assert "Sent and received: ~/w/shop." in ada("mirror", "status").text
    ada("relink", path, "--yes")
    exchange(ada, bob)
    assert waiting(ada) == [] and ada.held() == {}
    assert {note.name for note in second.iterdir()} - {"MEMORY.md"} == OWN.keys()
    assert bob.notes() == STORE


def work_store(one):
    return one.home.path / ".claude-work" / one.store.relative_to(one.home.root)


@pytest.mark.parametrize("way", ["mirror", "bundle"])
@pytest.mark.parametrize("bob_has_both", [True, False])
def test_notes_stay_in_their_root(machine, remote, way, bob_has_both):
    ada, bob = machine("ada"), machine("bob")
    ada.home.configure(TWO_ROOTS)
    bob.home.configure(TWO_ROOTS if bob_has_both else "")
    ada.home.project("app", STORE)
    bob.home.project("app", {})
    work_store(ada).mkdir(parents=True)
    (work_store(ada) / "work.md").write_text("For work.\n")
    (bob.home.path / ".claude-work").mkdir()
    if way == "mirror":
        ada.join(remote)
        said = bob.join(remote).text
    else:
        ada("export", "-o", ada.home.path / "all.zip")
        said = bob("import", ada.home.path / "all.zip", "--yes").text
    assert bob.notes() == STORE
    assert (work_store(bob) / "work.md").exists() == bob_has_both
    assert ("belongs to the root ~/.claude-work" in said) != bob_has_both
    if way == "bundle" and not bob_has_both:
        bob("import", ada.home.path / "all.zip", "--map", "~/.claude-work=~/.claude", "--yes")
        assert "work.md" in bob.notes()


def test_machines_with_one_root_each_need_not_name_it_alike(machine, remote):
    ada, bob = machine("ada"), machine("bob")
    bob.home.configure('roots = ["~/.claude-work"]')
    (bob.home.path / ".claude-work").mkdir()
    ada.home.project("app", STORE)
    bob.home.workspace("app")
    ada.join(remote)
    bob.join(remote)
    assert (work_store(bob) / TOPICS[0]).exists()


def clone_anew_and_relink(ada, clone, remote):
    clone(ada, "anew", notes=OWN)
    ada.run()
    assert len(folders(remote)) == 2
    shutil.rmtree(ada.home.work / "app")
    ada("relink", ada.home.work / "app", "--to", ada.home.work / "anew", "--yes")


def assert_one_project(remote, *machines):
    for one in machines:
        one.write(f"{one.name}.md", f"From {one.name}.\n")
    exchange(*machines)
    names = {*STORE, *OWN, *(f"{one.name}.md" for one in machines)} - {TOPICS[1]}
    for one in machines:
        assert one.notes() == machines[0].notes() and one.notes().keys() == names
        assert "Bob's" in one.notes()[TOPICS[0]]
        assert [one.status()[part] for part in ("waiting", "held", "conflicts")] == [[], [], []]
    assert len(folders(remote)) == 1


def test_a_relink_joins_two_folders_of_the_repository(clones, machine, remote, clone):
    ada, bob = clones
    clone_anew_and_relink(ada, clone, remote)
    eve = machine("eve")
    clone(eve, "anew")
    eve.join(remote)
    assert eve.notes() == OWN
    bob.edit(TOPICS[0], "Line 1", "Bob's")
    bob.delete(TOPICS[1])
    exchange(bob, ada, eve)
    assert_one_project(remote, ada, bob, eve)


def test_a_repository_that_an_earlier_release_split_is_mended(clones, remote, clone):
    ada, bob = clones
    clone_anew_and_relink(ada, clone, remote)

    def drop_the_old_pairing(state):
        state["left"] = [state["pairings"].pop(min(folders(remote)))["folder"]]

    as_release_1_1_left_it(ada, drop_the_old_pairing)
    bob.edit(TOPICS[0], "Line 1", "Bob's")
    bob.delete(TOPICS[1])
    exchange(bob, ada)
    assert_one_project(remote, ada, bob)


def test_all_takes_only_what_is_in_use(machine, remote, tmp_path_factory, monkeypatch):
    ada = machine("ada")
    monkeypatch.setenv("TMPDIR", str(temporary := tmp_path_factory.mktemp("scratch")))
    ada.home.project("app", STORE)
    ada.home.store(temporary, OWN)
    deleted, _ = ada.home.project("deleted", OWN)
    ada("scan")
    deleted.rmdir()
    ada.join(remote)
    assert [name[:4] for name in folders(remote)] == ["app-"]
    ada("mirror", "add", temporary, "--yes")
    ada.run()
    assert len(folders(remote)) == 2


def move_and_clone_another_at_its_path(one, clone):
    (one.home.work / "app").rename(one.home.work / "shop")
    one("scan")
    clone(one, "app", "git@example.com:ada/other.git")
    one("scan")


@pytest.mark.parametrize("way", ["mirror", "bundle"])
@pytest.mark.parametrize("has_moved_on", [False, True])
def test_a_store_that_two_projects_wrote_to_is_sent_as_neither(clones, clone, way, has_moved_on):
    ada, bob = clones
    ada.home.project("blog", OWN)
    bob.home.workspace("blog")
    clone(bob, "other", "git@example.com:ada/other.git")
    bob.store = bob.home.folder_of("app")
    move_and_clone_another_at_its_path(ada, clone)
    ada.write("other.md", "Of the other project.\n")
    ada("scan")
    if has_moved_on:
        (ada.home.work / "app").rename(ada.home.work / "other")

    def carry():
        if way == "mirror":
            said = ada.run().text
            bob.run()
        else:
            said = ada("export", "-o", ada.home.path / "all.zip", "--yes").text
            bob("import", ada.home.path / "all.zip", "--yes")
        return said

    said = carry()
    others = bob.home.folder_of("other")
    assert bob.notes() == STORE and not (others / TOPICS[0]).exists()
    assert "ccmemd relink" in said
    ada("relink", "--all", "--yes")
    carry()
    assert bob.notes() == STORE and [note.name for note in others.iterdir()] == ["other.md"]


def test_nothing_is_imported_among_the_notes_of_a_project_that_has_moved(machine, clone):
    ada, bob = machine("ada"), machine("bob")
    clone(ada, "app", notes=STORE)
    ada("scan")
    move_and_clone_another_at_its_path(ada, clone)
    clone(bob, "other", "git@example.com:ada/other.git", {TOPICS[0]: "Of the other project.\n"})
    bob("export", "-o", bob.home.path / "all.zip")
    assert "ccmemd relink" in ada("import", bob.home.path / "all.zip", "--yes", code=1).text
    assert ada.notes() == STORE
    ada("relink", "--all", "--yes")
    ada("import", bob.home.path / "all.zip", "--yes")
    assert ada.notes() == bob.notes()


def test_a_deleted_project_that_was_never_mirrored_is_not_sent_as_the_next(machine, remote, clone):
    ada = machine("ada")
    workspace = clone(ada, "app", notes=STORE)
    ada("scan")
    shutil.rmtree(workspace)
    clone(ada, "app", "git@example.com:ada/other.git")
    ada("scan")
    ada.home.store("app", OWN)
    ada.join(remote)
    assert waiting(ada) == ["left-notes"]
    ada("relink", workspace, "--yes")
    ada.run()
    [folder] = folders(remote)
    assert git(remote, "ls-tree", "--name-only", f"HEAD:stores/{folder}/notes") == "own.md"


@pytest.mark.parametrize("comes_back", [False, True])
def test_a_stranger_that_is_deleted_in_its_turn_sends_nothing(clones, clone, comes_back):
    ada, bob = clones
    shutil.rmtree(ada.home.work / "app")
    clone(ada, "app", "git@example.com:ada/other.git")
    ada("scan")
    ada.home.store("app", OWN)
    ada.run()
    shutil.rmtree(ada.home.work / "app")
    if comes_back:
        clone(ada, "app")
    exchange(ada, bob)
    assert bob.notes() == STORE
    if comes_back:
        ada("relink", ada.home.work / "app", "--yes")
        exchange(ada, bob)
        assert ada.notes() == bob.notes() == STORE and waiting(ada) == []


def test_a_project_that_is_added_before_it_has_notes_is_sent(machine, remote, clone):
    ada, bob = machine("ada"), machine("bob")
    clone(ada, "app", notes=STORE)
    ada.join(remote)
    workspace = clone(bob, "app")
    bob("mirror", "init", remote, "--name", "bob", "--yes")
    bob("mirror", "add", workspace, "--yes")
    bob.run()
    bob.home.store("app", OWN)
    exchange(bob, ada)
    assert ada.notes() == STORE | OWN


def test_a_project_is_not_paired_with_a_store_on_an_outdated_scan(machine, remote, clone):
    ada, bob = machine("ada"), machine("bob")
    clone(ada, "app", notes=STORE)
    ada.join(remote)
    workspace = clone(bob, "app", "git@example.com:ada/other.git", OWN)
    bob("scan")
    bob.join(remote, sends=False)
    workspace.rename(bob.home.work / "other")
    clone(bob, "app")
    bob.run()
    assert bob.notes() == OWN


@pytest.mark.parametrize("fate", ["moved", "deleted"])
def test_a_stranger_that_found_the_store_empty_sends_nothing_once_it_has_gone(clones, clone, fate):
    ada, bob = clones
    bob("undo", "--yes")
    bob("scan")
    shutil.rmtree(bob.home.work / "app")
    stranger = clone(bob, "app", "git@example.com:ada/other.git", notes=OWN)
    bob("scan")
    bob.run()
    if fate == "moved":
        stranger.rename(bob.home.work / "elsewhere")
    else:
        shutil.rmtree(stranger)
    bob("scan")
    exchange(bob, ada)
    assert ada.notes() == STORE
    bob("relink", "--all", "--yes")
    exchange(bob, ada)
    assert ada.notes() == STORE
