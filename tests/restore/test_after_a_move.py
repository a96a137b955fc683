"""Notes that moved on with their project are not lost."""

import json
import shutil

import pytest

from tests.review.sessions import ScriptedSession, reviewed, waiting

pytestmark = pytest.mark.slow


def deleted_hits(ccmemd, word):
    hits = json.loads(ccmemd("search", word, "--deleted", "--json").raw)
    return [hit["file"] for hit in hits if hit["deleted"]]


def start_a_newcomer(home, ccmemd, *, seen_removed):
    workspace, store = home.project("a")
    ccmemd("scan")
    workspace.rename(home.work / "b")
    ccmemd("relink", "--all", "--yes")
    shutil.rmtree(store)
    if seen_removed:
        ccmemd("scan")
    home.project("a", {"own.md": "The newcomer's.\n"})
    ccmemd("scan")
    return store


@pytest.mark.parametrize("seen_removed", [True, False])
def test_a_newcomer_is_not_offered_the_notes_that_were_relinked_away(home, ccmemd, seen_removed):
    store = start_a_newcomer(home, ccmemd, seen_removed=seen_removed)
    assert "restore" not in ccmemd("status").text
    assert "No note has gone missing" in ccmemd("restore", "~/w/a", "--yes").text
    assert [file.name for file in store.iterdir()] == ["own.md"]
    assert deleted_hits(ccmemd, "make") == []
    assert list(reviewed(ccmemd)) == ["own.md"]


def test_what_the_newcomer_loses_later_is_a_loss(home, ccmemd):
    store = start_a_newcomer(home, ccmemd, seen_removed=True)
    (store / "own.md").unlink()
    assert "ccmemd restore ~/w/a" in ccmemd("status").text
    ccmemd("restore", "~/w/a", "--yes")
    assert [file.name for file in store.iterdir()] == ["own.md"]


def test_a_loss_stays_one_in_a_store_that_was_in_use_all_along(home, ccmemd):
    workspace, store = home.project("a")
    ccmemd("scan")
    workspace.rename(home.work / "b")
    (home.workspace("a") / "newcomer.txt").touch()
    ccmemd("relink", "~/w/a", "--to", "~/w/b", "--yes")
    home.store("a", {"own.md": "The newcomer's.\n"})
    ccmemd("scan")
    (store / "own.md").unlink()
    ccmemd("scan")
    workspace.rename(home.work / "away")
    ccmemd("scan")
    (home.work / "away").rename(workspace)
    ccmemd("restore", "~/w/a", "--yes")
    assert (store / "own.md").exists()


@pytest.mark.parametrize("relinks", [0, 1, 2])
def test_agent_notes_that_moved_with_the_workspace_are_not_deleted(home, ccmemd, relinks):
    workspace, _ = home.project("a")
    (folder := workspace / ".claude/agent-memory/tester").mkdir(parents=True)
    for name in ("moves.md", "dropped.md"):
        (folder / name).write_text(f"Quokka {name}\n")
    ccmemd("scan")
    (folder / "dropped.md").unlink()
    ccmemd("scan")
    for name in ["b", "c"][: max(1, relinks)]:
        workspace = workspace.rename(home.work / name)
        ccmemd(*["relink", "--all", "--yes"] if relinks else ["scan"])
    ccmemd("scan")
    assert deleted_hits(ccmemd, "quokka") == ["dropped.md"]
    assert "moves.md" not in reviewed(ccmemd)


@pytest.mark.parametrize("is_reviewed", [True, False])
def test_an_agents_change_waits_after_a_move_as_it_did_before(home, ccmemd, is_reviewed):
    workspace, _ = home.project("a")
    ccmemd("scan")
    (folder := workspace / ".claude/agent-memory/tester").mkdir(parents=True)
    (session := ScriptedSession(home, "a", "Learn it")).write(folder / "rule.md", "The rule\n")
    ccmemd("review", *["--done"] * is_reviewed)
    workspace.rename(home.work / "b")
    ccmemd("relink", "--all", "--yes")
    shown = [(i["event"], i["session"]["id"]) for i in json.loads(ccmemd("review", "--json").raw)]
    assert shown == ([] if is_reviewed else [("created", session.id)])
    assert waiting(ccmemd) == len(shown)
