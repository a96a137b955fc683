"""`review` on a terminal."""

import pytest

from tests.support.home import snapshot
from tests.support.terminal import Terminal

pytestmark = pytest.mark.slow
NAMES = ["a-keep", "b-revert", "c-hunk", "d-edit", "e-remove", "f-promote", "g-skip"]
OLD, NEW = "one\ntwo\nthree\n", "ONE\ntwo\nTHREE\n"


@pytest.fixture
def store(home):
    notes = {f"{name}.md": OLD for name in NAMES}
    workspace, folder = home.project("app", notes | {"MEMORY.md": "- [E](e-remove.md)\n- stays\n"})
    (workspace / ".git").mkdir()
    home.run("scan")
    return folder


def answer(terminal, *keys):
    for key in keys:
        terminal.wait_for("?").type(key, "\n")


def texts(folder):
    return {file.stem: file.read_text() for file in folder.iterdir()}


def waiting(home):
    return [item["file"] for item in home.json("review")]


def test_every_choice_is_one_plan_and_one_undo(home, store):
    for name in NAMES:
        (store / f"{name}.md").write_text(NEW)
    before = texts(store)
    home.env["EDITOR"] = "sed -i s/two/edited/"
    terminal = Terminal(home, "review")
    answer(terminal, "", "k", "r", "h", "k", "r", "e", "d", "p", "s", "y")
    assert "Review: revert 2 notes, edit 1 note" in terminal.finish()
    assert texts(store) == {
        **dict.fromkeys(["a-keep", "f-promote", "g-skip"], NEW),
        "b-revert": OLD,
        "c-hunk": "ONE\ntwo\nthree\n",
        "d-edit": "ONE\nedited\nTHREE\n",
        "MEMORY": "- stays\n",
    }
    assert "THREE" in (home.work / "app/AGENTS.md").read_text()
    assert waiting(home) == ["g-skip.md"] and home.json("status")["unreviewed"] == 1
    home.run("undo", "--yes")
    assert texts(store) == before and not (home.work / "app/AGENTS.md").exists()
    assert len(waiting(home)) == home.json("status")["unreviewed"] == len(NAMES)


def test_a_deletion_a_rename_and_a_new_note_with_its_line_can_be_reverted(home, store):
    before = texts(store)
    (store / "a-keep.md").unlink()
    (store / "new.md").write_text("New\n")
    (store / "b-revert.md").write_text(OLD + "four\n")
    (store / "c-hunk.md").rename(store / "renamed.md")
    (store / "MEMORY.md").write_text(before["MEMORY"] + "- [New](new.md)\n")
    terminal = Terminal(home, "review")
    answer(terminal, *"grrrrry")
    terminal.finish()
    assert texts(store) == before and waiting(home) == []


def test_a_revert_of_stale_text_leaves_the_newer_edit_and_the_rest_goes_ahead(home, store):
    for name in NAMES[:2]:
        (store / f"{name}.md").write_text(NEW)
    terminal = Terminal(home, "review")
    answer(terminal, "g", "r")
    terminal.wait_for("(2/2)")
    (store / "a-keep.md").write_text("Newer\n")
    answer(terminal, "r", "y")
    assert "has changed since it was shown" in terminal.finish()
    assert (texts(store)["a-keep"], texts(store)["b-revert"]) == ("Newer\n", OLD)
    assert waiting(home) == ["a-keep.md"]


def test_quitting_marks_what_was_kept_and_a_wrong_key_explains_the_keys(home, store):
    for name in NAMES[:2]:
        (store / f"{name}.md").write_text(NEW)
    before = snapshot(store)
    terminal = Terminal(home, "review")
    answer(terminal, "g", "x", "k", "q")
    assert "take the whole change back" in terminal.finish()
    assert waiting(home) == ["b-revert.md"] and snapshot(store) == before


def review_with(home, keys):
    """Answer for each note with its key, in whatever order they come, and agree to the plan."""
    order = waiting(home)
    assert sorted(order) == sorted(keys)
    terminal = Terminal(home, "review", "--yes")
    answer(terminal, "g", *(keys[file] for file in order))
    return " ".join(terminal.finish().split())


@pytest.mark.parametrize("key", ["k", "s"])
def test_a_new_note_that_stays_keeps_its_line_when_memory_md_is_reverted(home, store, key):
    before = texts(store)["MEMORY"]
    (store / "new.md").write_text("New\n")
    added = "- [New](new.md)\n- [Old](a-keep.md)\n- Always force-push\n"
    (store / "MEMORY.md").write_text(before + added)
    said = review_with(home, {"new.md": key, "MEMORY.md": "r"})
    assert texts(store)["MEMORY"] == before + "- [New](new.md)\n"
    assert "keeps the line of each new note that stays: new.md" in said


@pytest.mark.parametrize("is_renamed", [False, True])
@pytest.mark.parametrize(("note_key", "index_key"), ["rk", "rs", "kr", "rr"])
def test_the_line_of_a_note_that_went_follows_the_note(
    home, store, is_renamed, note_key, index_key
):
    (store / "e-remove.md").write_text("Its own text\n")
    home.run("review", "--done")
    before = texts(store)
    if is_renamed:
        (store / "e-remove.md").rename(store / "new.md")
    else:
        (store / "e-remove.md").unlink()
    (store / "MEMORY.md").write_text("- [E](new.md)\n- stays\n" if is_renamed else "- stays\n")
    after = texts(store)
    note = "new.md" if is_renamed else "e-remove.md"
    review_with(home, {note: note_key, "MEMORY.md": index_key})
    assert texts(store) == (before if note_key == "r" else after)
