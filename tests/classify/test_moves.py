"""Following a workspace that moved while nothing was watching."""

import shutil

import pytest

from tests.support.scanning import scan, scanned
from tests.support.stores import git, repository


@pytest.fixture
def app(home):
    workspace, _ = home.project("src/my-app")
    home.workspace("src/sibling")
    scan()
    return workspace


def whereabouts(home):
    store = scanned(home, "src/my-app")
    return store.status, store.reason, store.moved_to


def test_a_move_to_anywhere_in_the_home_folder_is_found(home, app):
    (target := home.path / "Documents/work/2026/shop").parent.mkdir(parents=True)
    app.rename(target)
    assert whereabouts(home) == ("ORPHANED", "moved", str(target))


def test_the_move_of_a_parent_is_found(home, app):
    app.parent.rename(home.work / "code")
    assert whereabouts(home) == ("ORPHANED", "moved", str(home.work / "code/my-app"))


def test_a_second_rename_is_followed_and_so_is_the_way_back(home, app):
    second = app.rename(home.work / "second")
    assert whereabouts(home)[2] == str(second)
    third = second.rename(home.work / "third")
    assert whereabouts(home)[2] == str(third)
    third.rename(app)
    assert whereabouts(home) == ("EXISTING", "present", None)


def test_a_moved_workspace_that_is_then_deleted_is_missing(home, app):
    moved = app.rename(home.work / "moved")
    scan()
    moved.rmdir()
    assert whereabouts(home) == ("ORPHANED", "missing", None)


def test_a_folder_in_the_trash_was_deleted(home, app):
    (trash := home.path / ".local/share/Trash/files").mkdir(parents=True)
    app.rename(trash / "my-app")
    store = scanned(home, "src/my-app")
    assert (store.reason, store.moved_to, store.candidates) == ("missing", None, [])


def test_a_reused_inode_is_not_a_move(home, app):
    app.rmdir()
    for number in range(20):
        home.workspace(f"src/new{number}")
    assert whereabouts(home) == ("ORPHANED", "missing", None)


def test_a_new_folder_in_the_originals_place_is_replaced(home, app):
    app.rename(home.work / "kept")
    app.mkdir()
    for _ in range(2):
        assert whereabouts(home) == ("EXISTING", "replaced", str(home.work / "kept"))


def test_the_same_base_name_is_only_a_candidate(home, app):
    namesake = home.workspace("elsewhere/my-app")
    app.rmdir()
    store = scanned(home, "src/my-app")
    assert (store.reason, store.moved_to, store.candidates) == ("missing", None, [str(namesake)])


@pytest.mark.parametrize("remote", ["https://ada:hunter2@example.com/ada/shop.git", None])
def test_a_clone_is_a_candidate_and_no_credential_is_stored(home, remote):
    workspace, _ = home.project("my-app")
    git(workspace, "init")
    git(workspace, "commit", "--allow-empty", "-m", "first")
    if remote:
        git(workspace, "remote", "add", "origin", remote)
    home.run("scan")
    clone = shutil.copytree(workspace, home.work / "shop")
    shutil.rmtree(workspace)
    store = scanned(home, "my-app")
    assert (store.reason, store.candidates) == ("missing", [str(clone)])
    assert not any(b"hunter2" in f.read_bytes() for f in home.data.rglob("*") if f.is_file())


def test_a_scan_from_another_repositorys_git_hook_still_knows_a_clone(home, monkeypatch):
    workspace, _ = home.project("my-app")
    repository(workspace)
    other = repository(home.work / "other")
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(other / ".git/objects"))
    home.run("scan")
    clone = shutil.copytree(workspace, home.work / "shop")
    shutil.rmtree(workspace)
    assert scanned(home, "my-app").candidates == [str(clone)]


def test_a_removed_worktrees_main_checkout_is_a_candidate(home):
    main = home.workspace("main")
    git(main, "init")
    git(main, "commit", "--allow-empty", "-m", "first")
    git(main, "worktree", "add", home.work / "feature")
    home.store("feature")
    home.run("scan")
    git(main, "worktree", "remove", home.work / "feature")
    assert scanned(home, "feature").candidates == [str(main)]
