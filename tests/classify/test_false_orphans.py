"""Workspaces that are missing here, but may be alive on a drive or on another machine."""

import os
import shutil

import pytest

from tests.support.home import NOTES
from tests.support.scanning import outcome, scan, scanned
from tests.support.stores import git

UNSEEN_ORPHAN, FOREIGN = "ORPHANED missing recorded", "UNRESOLVED foreign recorded"


def script(home):
    return home.run("cleanup", "--orphaned-for", "0s").stdout


@pytest.mark.parametrize("recorded", [False, True])
@pytest.mark.parametrize("leftover", [None, ".DS_Store", "NOT_MOUNTED"])
def test_an_unseen_workspace_in_a_bare_mount_point_is_never_removed(home, leftover, recorded):
    nas = home.workspace("nas")
    if leftover:
        (nas / leftover).touch()
    home.store("nas/thesis", cwd=recorded)
    store = scanned(home, "nas/thesis")
    assert (store.status, store.reason) == ("UNRESOLVED", "offline")
    assert "rm -rf" not in script(home)
    assert [entry["status"] for entry in home.json("inventory")] == ["ORPHANED"]


def test_a_plainly_deleted_project_is_an_orphan(home):
    witnessed, _ = home.project("emptied/app")
    home.workspace("src/neighbour")
    home.store("src/app")
    scan()
    witnessed.rmdir()
    assert outcome(home, "emptied/app") == "ORPHANED missing witnessed"
    assert outcome(home, "src/app") == UNSEEN_ORPHAN
    assert script(home).count("rm -rf") == 2


@pytest.mark.parametrize(
    ("marker", "tool"),
    [
        (".claude/.stfolder/id.txt", "Syncthing"),
        (".claude/projects/.stfolder", "Syncthing"),
        (".stfolder/id.txt", "Syncthing"),
        (".claude/.dropbox", "Dropbox"),
        (".claude/.dropbox.cache/old", "Dropbox"),
        (".claude/.sync_3f2a9c.db", "Nextcloud"),
        (".claude/.sync/ID", "Resilio"),
        (".claude/.SynologyWorkingDirectory/x", "Synology"),
        (".claude/.tmp.driveupload/1", "Google Drive"),
        (".claude/.megaignore", "MEGA"),
    ],
)
def test_a_sync_tools_marker_makes_an_unseen_workspace_foreign(home, marker, tool):
    home.store("theirs")
    ours, _ = home.project("ours")
    assert outcome(home, "theirs") == UNSEEN_ORPHAN
    (home.path / marker).parent.mkdir(exist_ok=True)
    (home.path / marker).touch()
    ours.rmdir()
    assert outcome(home, "theirs") == FOREIGN and tool in scanned(home, "theirs").detail
    assert outcome(home, "ours") == "ORPHANED missing witnessed"


@pytest.mark.parametrize("linked", [".claude", ".claude/projects"])
@pytest.mark.parametrize("synced", ["Dropbox", "Library/Mobile Documents/com~apple~CloudDocs"])
def test_a_root_that_is_linked_into_a_synced_folder_is_shared(home, linked, synced):
    home.store("theirs")
    (home.path / "Dropbox/.dropbox.cache").mkdir(parents=True)
    (home.path / synced).mkdir(parents=True, exist_ok=True)
    (home.path / linked).symlink_to((home.path / linked).rename(home.path / synced / "claude"))
    assert outcome(home, "theirs") == FOREIGN


def test_a_sync_tool_that_shares_other_folders_changes_nothing(home):
    home.store("app")
    for folder in (".dropbox", ".sync", "Dropbox/.dropbox.cache", "w/.stfolder"):
        (home.path / folder).mkdir(parents=True)
    assert outcome(home, "app") == UNSEEN_ORPHAN


def test_a_store_that_was_copied_here_with_its_times_is_foreign(home):
    """As by `rsync -a`, or on a new laptop whose projects are not cloned yet."""
    home.store("ours")
    theirs = home.store("theirs").parent
    elsewhere = theirs.rename(home.path / "elsewhere")
    for folder in (elsewhere, elsewhere / "memory"):
        os.utime(folder, (1.7e9, 1.7e9))
    shutil.copytree(elsewhere, theirs)
    assert outcome(home, "theirs") == FOREIGN and "copied" in scanned(home, "theirs").detail
    assert outcome(home, "ours") == UNSEEN_ORPHAN
    home.run("resolve", "~/w/theirs", "--gone")
    assert outcome(home, "theirs") == "ORPHANED missing declared"


@pytest.mark.parametrize("repository", [".", ".claude", ".claude/projects"])
def test_a_store_that_git_tracks_is_foreign(home, repository):
    theirs = home.store("theirs")
    home.store("ours")
    git(home.path / repository, "init")
    git(home.path / repository, "add", str(theirs))
    assert outcome(home, "theirs") == FOREIGN and "git" in scanned(home, "theirs").detail
    assert outcome(home, "ours") == UNSEEN_ORPHAN


@pytest.mark.parametrize(("synced", "expected"), [(".claude", FOREIGN), ("w", UNSEEN_ORPHAN)])
def test_a_root_that_unison_syncs_is_shared(home, synced, expected):
    home.store("theirs")
    root = f"//laptop/{home.path / synced}"
    (home.path / ".unison").mkdir()
    (home.path / ".unison/ar7a82119e").write_bytes(  # as Unison 2.52 writes it
        b"Unison archive format 23\n"
        + f"Archive for root {root} synchronizing roots //desktop//home/ada/x, {root}\n".encode()
        + b"Written at 2026-12-31 at  9:11:57 - case sensitive mode\n\x84\x95\xa6"
    )
    assert outcome(home, "theirs") == expected


USES = {
    "a new note": lambda home: home.store("app", {"new.md": "New."}, cwd=False),
    "a changed note": lambda home: home.store("app", {"MEMORY.md": "Changed."}, cwd=False),
    "a new session": lambda home: home.transcript("app"),
    "a new session in a subfolder": lambda home: home.transcript("app/docs"),
}


@pytest.mark.parametrize("witnessed", [False, True])
@pytest.mark.parametrize("use", USES)
def test_a_store_that_is_used_after_its_workspace_went_is_no_orphan(home, use, witnessed):
    workspace, store = home.project("app")
    if witnessed:
        scan()
    workspace.rmdir()
    assert scanned(home, "app").is_orphaned
    USES[use](home)
    assert outcome(home, "app").startswith("UNRESOLVED foreign")
    for transcript in store.parents[1].glob("*/*.jsonl"):
        transcript.unlink()
    assert "rm -rf" not in script(home)
    workspace.mkdir()
    assert scanned(home, "app").exists
    workspace.rmdir()
    assert outcome(home, "app") == outcome(home, "app") == "ORPHANED missing witnessed"


def test_the_users_word_answers_earlier_uses_and_not_later_ones(home):
    home.store("app")
    scan()
    home.transcript("app")
    home.run("resolve", "w/app", "--gone")
    assert outcome(home, "app") == "ORPHANED missing declared"
    home.run("resolve", home.folder_of("app"), "--clear")
    assert outcome(home, "app") == FOREIGN
    home.run("resolve", "w/app", "--gone")
    home.transcript("app")
    assert outcome(home, "app").startswith("UNRESOLVED foreign")
    assert outcome(home, "app") == FOREIGN


def test_a_session_that_was_running_already_and_a_neighbours_session_are_no_use(home):
    store = home.store("app")
    scan()
    with next(store.parent.glob("*.jsonl")).open("a") as transcript:
        transcript.write("{}\n")
    home.workspace("app-two")
    home.transcript("app-two")
    assert outcome(home, "app") == UNSEEN_ORPHAN


def test_ccmemds_own_writes_are_no_use(home):
    index = NOTES["MEMORY.md"] + "- [A](a.md) — first\n- [B](b.md) — second\n"
    store = home.store("app", NOTES | {"MEMORY.md": index, "a.md": "First.", "b.md": "Second."})
    scan()
    for command in (["note", "remove", store / "a.md"], ["undo"], ["forget", store / "b.md"]):
        home.run(*command, "--yes")
        assert outcome(home, "app") == UNSEEN_ORPHAN, command
    shutil.rmtree(store)
    scan()
    home.run("restore", "w/app", "--yes")
    assert outcome(home, "app") == UNSEEN_ORPHAN


def test_a_note_written_after_a_known_move_leaves_it_a_move(home):
    workspace, _ = home.project("app")
    scan()
    workspace.rename(home.work / "shop")
    scan()
    USES["a new note"](home)
    assert outcome(home, "app") == "ORPHANED moved witnessed"
