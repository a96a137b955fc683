"""`check --fix`: one plan, no text lost, and nothing left for a second run."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.plans.test_plans import kill
from tests.support.stores import everything_in, files_in

from .support import TOKEN, filler, findings, indexed, scan, write

pytestmark = pytest.mark.slow

NOTES = {f"n{number}.md": f"Fact {number}.\n" for number in range(6)}
SAVED_AS = {"plain": str, "on Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n")}


@pytest.fixture
def mend(home, ccmemd):
    """Fixes, and insists that one undo reverses it and that a second run has nothing to do."""

    def run():
        before = files_in(home.root)
        assert any(finding.is_fixable for finding in findings())
        ccmemd("check", "--fix", "--yes")
        after = files_in(home.root)
        ccmemd("undo", "--yes")
        assert files_in(home.root) == before
        ccmemd("check", "--fix", "--yes")
        assert files_in(home.root) == after
        assert "Nothing to do" in ccmemd("check", "--fix", "--yes").text
        assert not any(finding.is_fixable for finding in findings())

    return run


def index_of(folder):
    return (folder / "MEMORY.md").read_bytes().decode()


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
def test_a_clobbered_index_comes_back_merged_with_what_is_there(home, mend, saved):
    old = "# Memory\n\nBe brief.\n\n## Facts\n- [A](n0.md) — a\n  more\n- [B](n1.md)\n"
    old += (
        "- [Merged](n2.md)\n\n## Table\n\n| File | Use |\n|---|---|\n| n3.md | c |\n| n4.md | d |\n"
    )
    _, folder = home.project("app", NOTES | {"MEMORY.md": saved(old + "| n5.md | e |\n")})
    scan()
    (folder / "n2.md").unlink()
    write(folder, {"MEMORY.md": saved("# Memory\n\n## Facts\n- [Reworded](n1.md)\n")})
    assert {finding.code for finding in findings()} == {"lost-entry"}
    mend()
    assert index_of(folder) == saved(
        "# Memory\n\nBe brief.\n\n## Facts\n- [A](n0.md) — a\n  more\n- [Reworded](n1.md)\n\n"
        "## Table\n\n| File | Use |\n|---|---|\n| n3.md | c |\n| n4.md | d |\n| n5.md | e |\n"
    )


def test_a_line_lost_to_a_concurrent_session_comes_back_and_struck_prose_does_not(home, mend):
    _, folder = home.project("app", indexed(NOTES))
    base = index_of(folder)
    write(folder, {"a.md": "A", "MEMORY.md": f"Wrong.\n{base}- [A](a.md) — mine\n"})
    scan()
    write(folder, {"b.md": "B", "MEMORY.md": f"{base}- [B](b.md) — theirs\n"})
    assert [(f.code, f.file) for f in findings()] == [("lost-entry", "a.md")]
    mend()
    assert index_of(folder) == f"{base}- [B](b.md) — theirs\n- [A](a.md) — mine\n"


def test_unindexed_notes_get_a_line_whatever_they_are_called(home, mend):
    notes = {
        "a (b) #1.md": "# Title\n\nFirst words.",
        "sub/c.md": "---\ndescription: Says so\n---\n",
    }
    _, folder = home.project("app", notes | {"key.md": f"Deploy with {TOKEN}"})
    mend()
    assert sorted(index_of(folder).splitlines()) == [
        "- [Title](a%20%28b%29%20%231.md) — First words.",
        "- [c](sub/c.md) — Says so",
        "- [key](key.md) — Deploy with [redacted GitHub token]",
    ]
    assert TOKEN in (folder / "key.md").read_text()


def test_a_dead_link_gets_its_note_back_follows_it_or_goes(home, ccmemd, mend):
    _, folder = home.project("app", indexed(NOTES))
    index = index_of(folder) + "- [Never seen](never.md)\n"
    ccmemd("note", "remove", "n0", "--store", "app", "--yes")
    write(folder, {"MEMORY.md": index})
    (folder / "n1.md").unlink()
    (folder / "n2.md").rename(folder / "new name.md")
    mend()
    assert (folder / "n1.md").read_text() == "Fact 1.\n"
    assert not (folder / "n0.md").exists()
    assert index_of(folder) == index.partition("\n")[2].replace("n2.md", "new%20name.md")
    assert [(f.code, f.line) for f in findings()] == [("dead-link", 6)]


def test_a_misnamed_index_is_renamed_and_what_that_uncovers_is_mended_too(home, mend):
    _, folder = home.project("app", {"memory.md": "- [A](A.md)\n", "a.md": "A", "b.md": "B"})
    mend()
    assert sorted(os.listdir(folder)) == ["MEMORY.md", "a.md", "b.md"]
    assert index_of(folder) == "- [A](a.md)\n- [b](b.md) — B\n"


@pytest.mark.parametrize("inside", [{}, indexed({"b.md": "B"})])
def test_an_index_beside_the_store_moves_in_with_its_notes(home, mend, inside):
    _, folder = home.project("app", inside)
    write(folder.parent, indexed({"a.md": "A"}))
    mend()
    assert files_in(folder).keys() == {"MEMORY.md", "a.md", *inside}
    assert index_of(folder) == inside.get("MEMORY.md", "") + "- [Note](a.md) — hint\n"
    assert not list(folder.parent.glob("*.md"))


def test_an_index_in_the_root_moves_only_to_the_one_store_with_its_notes(home, ccmemd, mend):
    _, folder = home.project("app", {"a.md": "A"})
    _, twin = home.project("twin", {"a.md": "A"})
    write(home.root / "memory", {"MEMORY.md": "- [A](a.md)\n"})
    assert "Nothing to do" in ccmemd("check", "--fix", "--yes").text
    (twin / "a.md").rename(twin / "b.md")
    write(twin, {"MEMORY.md": "- b.md"})
    assert "Nothing to do" in ccmemd("check", "--fix", "twin", "--yes").text
    mend()
    assert index_of(folder) == "- [A](a.md)\n"


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
def test_a_cut_description_is_quoted_and_the_note_keeps_its_age(home, mend, saved):
    note = "---\nname: a\ndescription: {}\ntype: user\n---\nBody #1\n"
    _, folder = home.project("app", indexed({"a.md": saved(note.format('Say "x"\n  in PR #4'))}))
    os.utime(folder / "a.md", (1e9, 1e9))
    mend()
    assert (folder / "a.md").read_bytes().decode() == saved(note.format(r'"Say \"x\" in PR #4"'))
    assert (folder / "a.md").stat().st_mtime == 1e9


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
def test_blanked_frontmatter_comes_back_above_the_newer_body(home, mend, saved):
    top = "---\nname: a\ndescription: Kept\nmetadata:\n  type: feedback\n"
    _, folder = home.project("app", indexed({"a.md": f"{top}  modified: 1\n---\nOld\n"}))
    scan()
    write(folder, {"a.md": saved('---\nname: ""\nmetadata:\n  modified: 2\n---\nNew\n')})
    mend()
    assert (folder / "a.md").read_bytes().decode() == saved(f"{top}  modified: 2\n---\nNew\n")


def test_secrets_and_conflicts_are_left_to_a_person(home, ccmemd):
    cut = f"---\ndescription: Use {TOKEN} #1\n---\n"
    _, folder = home.project("app", indexed({"a.md": cut, "key.md": TOKEN}))
    home.project("torn", {"MEMORY.md": "<<<<<<< HEAD\nx\n=======\ny\n>>>>>>> b\n", "a.md": "A"})
    scan()
    (folder / "key.md").unlink()
    before = everything_in(home.root)
    assert "cannot be mended without you" in ccmemd("check", "--fix", "--yes").text
    assert everything_in(home.root) == before


def test_a_lost_line_that_held_a_secret_is_written_anew(home, mend):
    _, folder = home.project("app", {"MEMORY.md": f"- [A](a.md) — {TOKEN}\n", "a.md": "Words"})
    scan()
    write(folder, {"MEMORY.md": ""})
    mend()
    assert index_of(folder) == "- [a](a.md) — Words\n"


def test_it_asks_first_and_keeps_to_the_store_that_is_named(home, ccmemd):
    _, folder = home.project("app", {"a.md": "A"})
    _, other = home.project("site", {"a.md": "A"})
    [finding] = json.loads(ccmemd("check", "app", "--json").raw)
    assert finding["fixable"] is True
    assert "ccmemd check --fix ~/w/app" in finding["remedy"]
    assert "create MEMORY.md" in ccmemd("check", "--fix", "app", "--dry-run").text
    ccmemd("check", "--fix", code=1)
    ccmemd("check", "--yes", code=2)
    assert not (folder / "MEMORY.md").exists()
    ccmemd("check", "--fix", "app", "--yes")
    assert (folder / "MEMORY.md").exists()
    assert not (other / "MEMORY.md").exists()


def test_a_moved_project_is_mended_in_its_live_store_from_its_earlier_one(home, ccmemd, mend):
    workspace, old = home.project("old", indexed(NOTES))
    scan()
    write(old, {"MEMORY.md": ""})
    scan()
    workspace.rename(home.work / "new")
    ccmemd("relink", "old", "--yes")
    assert "~/w/new was clobbered" in ccmemd("status").text
    mend()
    assert index_of(home.folder_of("new")) == indexed(NOTES)["MEMORY.md"]
    assert index_of(old) == ""


MANY = {f"n{number}.md": f"Fact {number}.\n" for number in range(40)}


def test_a_compaction_is_left_as_it_is(home, ccmemd):
    _, folder = home.project("app", indexed(MANY))
    lines = index_of(folder).splitlines(keepends=True)
    scan()
    write(folder, {"MEMORY.md": "".join(lines[:10] + lines[26:])})
    assert [(f.code, f.is_fixable) for f in findings()] == [("unindexed", False)] * 16
    assert "clobbered" not in ccmemd("status").text
    assert "Nothing to do" in ccmemd("check", "--fix", "--yes").text


def test_many_notes_that_were_unlisted_from_the_start_stay_so(home, mend):
    _, folder = home.project("app", MANY | indexed(NOTES))
    scan()
    write(folder, {"new.md": "New"})
    mend()
    assert index_of(folder) == indexed(NOTES)["MEMORY.md"] + "- [new](new.md) — New\n"


@pytest.mark.parametrize("archive", ["archive", "_archived", "notes/Archive-2026", ".archive"])
def test_archived_notes_are_neither_listed_nor_brought_back(home, ccmemd, archive):
    _, folder = home.project("app", indexed(NOTES))
    lines = index_of(folder).splitlines(keepends=True)
    scan()
    (folder / archive).mkdir(parents=True)
    for number in range(1, 6):
        (folder / f"n{number}.md").rename(folder / archive / f"n{number}.md")
    write(folder, {"MEMORY.md": lines[0]})
    assert findings() == []


@pytest.mark.parametrize(
    ("archive", "was_seen"), [(".trash", True), ("archive", True), ("archive", False)]
)
def test_a_link_to_a_note_that_was_archived_goes(home, mend, archive, was_seen):
    _, folder = home.project("app", indexed(NOTES))
    if was_seen:
        scan()
    (folder / archive).mkdir()
    (folder / "n0.md").rename(folder / archive / "n0.md")
    mend()
    assert not (folder / "n0.md").exists() and "n0.md" not in index_of(folder)
    assert (folder / archive / "n0.md").exists()


@pytest.mark.parametrize("arguments", [(), ("gone",)])
def test_an_orphan_is_not_edited(home, ccmemd, arguments):
    workspace, folder = home.project("gone", indexed(NOTES))
    scan()
    write(folder, {"MEMORY.md": ""})
    workspace.rmdir()
    assert not any(finding.is_fixable for finding in findings())
    before = everything_in(home.root)
    assert "left as they are: ~/w/gone" in ccmemd("check", "--fix", *arguments, "--yes").text
    assert everything_in(home.root) == before
    assert "--fix" not in ccmemd("status").text + ccmemd("check").text


@pytest.mark.parametrize("killed_at", [1, 2, 3, 4])
def test_a_run_that_is_killed_and_repeated_is_one_operation(home, ccmemd, killed_at):
    for name in ("app", "site"):
        home.project(name, {"MEMORY.md": filler(230)})
    before = files_in(home.root)
    kill(home, killed_at, "check", "--fix")
    ccmemd("check", "--fix", "--yes")
    assert findings() == []
    assert home.sql("SELECT state FROM operations") == [{"state": "done"}]
    ccmemd("undo", "--yes")
    assert files_in(home.root) == before


def damage_with_a_deleted_note_and_a_clobber(folder):
    (folder / "n0.md").unlink()
    write(folder, {"MEMORY.md": "- [Note](n0.md)\n"})


def damage_with_a_misnamed_index(folder):
    (folder / "MEMORY.md").rename(folder / "memory.md")


def damage_with_a_misplaced_index(folder):
    write(folder.parent, indexed({"beside.md": "Beside"}))


KILLED_AT_A_FILE = """
import os, sys
from ccmemd.cli.entry import main
fatal_event, fatal_path = sys.argv.pop(1), sys.argv.pop(1)
def watch(event, arguments):
    if event == fatal_event and fatal_path in map(str, arguments):
        os.kill(os.getpid(), 9)
sys.addaudithook(watch)
main()
"""


@pytest.mark.parametrize(
    ("damage", "event", "file"),
    [
        (damage_with_a_deleted_note_and_a_clobber, "os.rename", "memory/MEMORY.md"),
        (damage_with_a_misnamed_index, "os.remove", "memory/memory.md"),
        (damage_with_a_misplaced_index, "os.rename", "memory/MEMORY.md"),
        (damage_with_a_misplaced_index, "os.remove", "MEMORY.md"),
        (damage_with_a_misplaced_index, "os.remove", "beside.md"),
    ],
)
def test_a_repeated_run_ends_as_a_whole_one_would(home, ccmemd, damage, event, file):
    _, folder = home.project("app", indexed(NOTES))
    scan()
    damage(folder)
    before = files_in(home.root)
    ccmemd("check", "--fix", "--yes")
    mended = files_in(home.root)
    ccmemd("undo", "--yes")
    program = [sys.executable, "-P", "-c", KILLED_AT_A_FILE, event, folder.parent / file]
    killed = subprocess.run([*program, "check", "--fix", "--yes"], env=home.environment())
    assert killed.returncode == -signal.SIGKILL
    ccmemd("check", "--fix", "--yes")
    assert files_in(home.root) == mended
    assert "interrupted" not in ccmemd("status").text
    ccmemd("undo", "--yes")
    assert files_in(home.root) == before
