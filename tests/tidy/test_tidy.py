"""`tidy` as a person and a script use it."""

import shutil

import pytest

from tests.cleanup.scripts import run_script
from tests.support.home import NOTES, snapshot
from tests.support.terminal import CONTROL_C, DOWN, ENTER, SPACE, Terminal

from .first_day import agenda, folder, lost

pytestmark = pytest.mark.slow


@pytest.fixture
def untidy(home, ccmemd):
    """A store for each group."""
    for name in ("proved", "swapped"):
        home.project(name)
    home.project("sloppy", NOTES | {"stray.md": "No line leads here.\n"})
    ccmemd("scan")
    for name in ("proved", "swapped"):
        (home.work / name).rename(home.work / f"other/{name}")
    folder(home, "swapped", ["newcomer.txt"])
    lost(home, "books")
    folder(home, "other/accounts")
    folder(home, "main", [], branch="main")
    lost(home, "main/.worktrees/vat", [])
    lost(home, "gone1", [])
    lost(home, "gone2", [])
    return home


def relinked(home):
    rows = home.sql("SELECT path FROM v_stores WHERE relinked_to IS NOT NULL")
    return sorted(row["path"].rpartition("/")[2] for row in rows)


def pinned(home):
    return [row["path"] for row in home.sql("SELECT path FROM v_stores WHERE pinned")]


def answer(terminal, *steps):
    for heading, key in steps:
        terminal.wait_for(heading, "What now?", "Skip").type(key, ENTER)


def test_json_has_a_row_for_each_store_whose_command_settles_it(untidy, ccmemd):
    rows = untidy.json("tidy")
    groups = ["moved", "probably-moved", "worktree", "gone", "gone", "unresolved", "fixable"]
    assert [row["group"] for row in rows] == groups
    assert all(list(row) == ["group", "store", "path", "to", "why", "command"] for row in rows)
    assert rows[-1]["command"] == ["ccmemd", "check", str(untidy.work / "sloppy"), "--fix"]
    for row in rows[:-1]:
        ccmemd(*row["command"][1:], *["--yes"] * (row["command"][1] == "relink"))
    assert agenda(ccmemd, untidy) == {}


@pytest.mark.parametrize("options", [[], ["--dry-run"], ["--dry-run", "--yes"], ["--cached"]])
def test_with_no_terminal_it_lists_the_commands_and_changes_nothing(untidy, ccmemd, options):
    ccmemd("scan")
    before = snapshot(untidy.root)
    text = untidy.run("tidy", *options).stdout
    assert "ccmemd relink ~/w/books --to ~/w/other/accounts" in text
    assert "ccmemd resolve ~/w/swapped --at ~/w/swapped" in text
    assert snapshot(untidy.root) == before and not relinked(untidy) and not pinned(untidy)


def test_yes_takes_only_the_proved_move(untidy, ccmemd):
    ccmemd("tidy", "--yes")
    assert relinked(untidy) == ["proved"] and not pinned(untidy)
    assert (untidy.folder_of("sloppy") / "MEMORY.md").read_text() == NOTES["MEMORY.md"]
    assert (untidy.folder_of("other/proved") / "build-tool.md").exists()


def test_what_is_accepted_on_a_terminal_is_one_plan_and_one_undo(untidy, ccmemd):
    terminal = Terminal(untidy, "tidy")
    answer(terminal, ("Moved", ""), ("Probably", "a"), ("worktrees", "a"), ("Gone", "p"))
    terminal.wait_for("Pin ~/w/gone2").type(DOWN, SPACE, ENTER)
    answer(terminal, ("Unresolved", "p"))
    terminal.wait_for("belongs to").type(SPACE, DOWN, SPACE, ENTER)
    terminal.wait_for("only one line").type(DOWN, SPACE, ENTER)
    answer(terminal, ("Fixable", "a"))
    terminal.wait_for("Go ahead?").type("y", ENTER)
    assert "mend 1 store" in terminal.finish()
    assert relinked(untidy) == ["books", "proved", "vat"]
    assert pinned(untidy) == [str(untidy.work / "gone2")]
    assert agenda(ccmemd, untidy) == {"gone1": ("gone", None)}
    assert "stray.md" in (index := untidy.folder_of("sloppy") / "MEMORY.md").read_text()
    ccmemd("undo", "--yes")
    assert not relinked(untidy) and not untidy.folder_of("other/accounts").exists()
    assert index.read_text() == NOTES["MEMORY.md"]


def test_fixable_holds_just_the_stores_that_check_fix_would_change(home, ccmemd):
    home.project("healthy")
    home.project("needs-a-person", {"MEMORY.md": "- [Stray](stray.md) — never seen\n"})
    home.project("unindexed", NOTES | {"stray.md": "No line leads here.\n"})
    home.project("misnamed", {"memory.md": NOTES["MEMORY.md"], "build-tool.md": "Make.\n"})
    _, store = home.project("misplaced")
    (store / "MEMORY.md").rename(store.with_name("MEMORY.md"))
    rows = home.json("tidy")
    assert [row["path"].rpartition("/")[2] for row in rows] == [
        "misnamed",
        "misplaced",
        "unindexed",
    ]
    for row in rows:
        ccmemd(*row["command"][1:], "--yes")
    assert home.json("tidy") == []


@pytest.mark.parametrize("ending", ["no", "interrupt", "folder goes"])
def test_nothing_is_done_unless_it_is_seen_through(untidy, ending):
    before = snapshot(untidy.root)
    terminal = Terminal(untidy, "tidy")
    answer(terminal, ("Moved", "a"), ("Probably", "a"), ("worktrees", ""), ("Gone", "a"))
    if ending == "interrupt":
        terminal.wait_for("Unresolved", "Skip").type(CONTROL_C)
    else:
        if ending == "folder goes":
            shutil.rmtree(untidy.work / "other/accounts")
        answer(terminal, ("Unresolved", ""), ("Fixable", ""))
    if ending == "no":
        terminal.wait_for("Go ahead?").type("n", ENTER)
    assert "nothing was done" in terminal.finish(code=1).lower()
    assert snapshot(untidy.root) == before and not pinned(untidy)


def test_it_deletes_no_store_but_writes_a_script_for_those_picked(home):
    first, second = lost(home, "gone1"), lost(home, "gone2")
    (taken := home.path / "ccmemd-cleanup.sh").write_text("mine")
    terminal = Terminal(home, "tidy")
    answer(terminal, ("Gone", "c"))
    terminal.wait_for("Which should", "gone2").type(SPACE, ENTER)
    terminal.wait_for("Write it to").type(ENTER)
    terminal.wait_for("exists already").type("2", ENTER)
    assert "would remove 1 store" in terminal.finish()
    assert first.exists() and taken.read_text() == "mine"
    assert run_script(home, (home.path / "ccmemd-cleanup.sh2").read_text()).returncode == 0
    assert not first.exists() and second.exists()


def test_a_name_reaches_the_terminal_as_text(home):
    lost(home, "a\x1b[2J<b>", [])
    terminal = Terminal(home, "tidy")
    answer(terminal, ("Gone", "p"))
    terminal.wait_for("Pin ~/w/a\\x1b[2J<b>").type(ENTER)
    assert "Nothing was changed" in terminal.finish() and b"\x1b[2J" not in terminal.raw


def test_agent_notes_that_went_with_a_workspace_are_mentioned(home, ccmemd):
    notes = ".claude/agent-memory/reviewer/MEMORY.md"
    for name in ("moved", "deleted"):
        home.store(name)
        (folder(home, name, [notes]) / notes).write_text("Be brief.")
    ccmemd("scan")
    (home.work / "moved").rename(home.work / "other/moved")
    shutil.rmtree(home.work / "deleted")
    lost(home, "unseen", [".claude/agent-memory-local/tester/MEMORY.md"])
    moved, deleted, unseen = (row["why"] for row in home.json("tidy"))
    assert "Agent notes moved with it (reviewer)" in moved
    assert "Agent notes went with it (tester), and ccmemd has no copy" in unseen
    assert "MEMORY.md" in ccmemd("log", deleted.split("`")[1].split()[-1]).text


def test_a_tidy_home_needs_nothing(home, ccmemd):
    home.project("app")
    assert ccmemd("tidy").text == "Nothing needs a decision." and home.json("tidy") == []


def test_wiped_notes_are_reported_with_the_command_that_brings_them_back(home, ccmemd):
    notes = {f"{number}.md": f"Lesson {number}.\n" for number in range(8)}
    index = "".join(f"- [{name}]({name}) — a lesson\n" for name in notes)
    _, store = home.project("app", notes | {"MEMORY.md": index})
    ccmemd("scan")
    for name in list(notes)[1:]:
        (store / name).unlink()
    (lost_notes,) = [one for one in home.json("status")["concerns"] if one["kind"] == "lost-notes"]
    text = ccmemd("tidy").text
    assert lost_notes["message"] in text and "Nothing needs a decision" not in text
    (row,) = [row for row in home.json("tidy") if row["group"] == "other"]
    assert row["command"] == lost_notes["command"]
    ccmemd(*row["command"][1:], "--yes")
    assert home.json("tidy") == [] and (store / "7.md").exists()


def test_a_store_on_an_absent_drive_is_offered_only_what_changes_something(home, ccmemd):
    home.store("/mnt/stick/app")
    text = ccmemd("tidy").text
    assert "ccmemd pin /mnt/stick/app" in text and "--at" not in text
    ccmemd("resolve", "/mnt/stick/app", "--at", "/mnt/stick/app")
    assert home.json("tidy") == [] and home.json("status")["concerns"] == []
