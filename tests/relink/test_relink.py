import json
import os
import shutil
import sys

import pytest

from ccmemd.claude.names import encode
from tests.support.home import eventually
from tests.support.stores import age, everything_in, files_in, git, moved, repository


def relinked_to(home, workspace):
    query = "SELECT relinked_to FROM v_stores WHERE folder = ?"
    return home.sql(query, str(home.folder_of(workspace)))[0]["relinked_to"]


def test_notes_are_copied_with_their_mtimes_and_other_files_are_named(home, ccmemd):
    odd = os.fsdecode(b"caf\xe9.md")
    notes = {"MEMORY.md": b"- [A](a.md)\r\n", "a.md": b"\xff", odd: b"b", "team/MEMORY.md": b"t"}
    old, new = moved(home, ccmemd, notes | {"photo.png": "p", ".trash/x.md": "x"})
    (old / "link.txt").symlink_to("a.md")
    age(*(old / name for name in notes))
    before = everything_in(old)
    assert "left in the old store: .trash/x.md, link.txt, photo.png" in (
        ccmemd("relink", "old", "--yes").text
    )
    assert files_in(new) == notes and everything_in(old) == before
    assert {(new / name).stat().st_mtime_ns for name in notes} == {1_700_000_000_000_000_123}
    assert "ccmemd relink" not in ccmemd("status").text
    ccmemd("undo", "--yes")
    assert not new.parent.exists() and "ccmemd relink ~/w/old" in ccmemd("status").text


def test_two_notes_of_one_name_are_both_kept_and_links_follow(home, ccmemd):
    ours = {
        "MEMORY.md": "Prose.\n- [A](./a%20b.md#top) — old\nsee sub/c.md.\n- [Same](same.md)\n",
        "a b.md": "---\nname: alpha\n---\nold\n",
        "same.md": "same\n",
        "sub/c.md": "old c, [up](<../a b.md>), [[alpha]], [[c|see]] and [[same]]\n",
    }
    theirs = {
        "MEMORY.md": "- [A](a%20b.md) — new\n- [Same](same.md)",
        "a b.md": "new\n",
        "same.md": "same\n",
        "sub/c.md": "new c\n",
    }
    _, new = moved(home, ccmemd, ours, theirs)
    ccmemd("relink", "old", "--yes")
    assert {name: text.decode() for name, text in files_in(new).items()} == theirs | {
        "MEMORY.md": "- [A](a%20b.md) — new\n\nProse.\n- [A](./a%20b-merged.md#top) — old\n"
        "see sub/c-merged.md.\n- [Same](same.md)",
        "a b-merged.md": ours["a b.md"],
        "sub/c-merged.md": "old c, [up](<../a b-merged.md>), [[a b-merged]], [[c-merged|see]] "
        "and [[same]]\n",
    }


def test_a_second_relink_brings_only_what_the_old_store_gained(home, ccmemd):
    old, new = moved(home, ccmemd)
    ccmemd("relink", "old", "--yes")
    (new / "build-tool.md").write_text("edited since\n")
    before = everything_in(new)
    assert "Nothing to do" in ccmemd("relink", "old", "--yes").text
    assert everything_in(new) == before
    (old / "late.md").write_text("from a resumed session\n")
    ccmemd("relink", "old", "--yes")
    assert sorted(files_in(new)) == ["MEMORY.md", "build-tool.md", "late.md"]


def test_a_note_too_large_to_keep_is_still_copied_and_can_be_undone(home, ccmemd):
    old, new = moved(home, ccmemd, {"big.md": "x" * (11 << 20)})
    ccmemd("relink", "old", "--yes")
    assert files_in(new) == files_in(old) and not home.sql("SELECT 1 FROM contents")
    ccmemd("undo", "--yes")
    assert not new.exists()


@pytest.mark.parametrize("way", ["link", "subfolder", "worktree", "long", "custom", "ambiguous"])
def test_the_destination_is_the_store_that_claude_code_uses(home, ccmemd, way):
    old = home.store("old")
    to = workspace = home.workspace({"long": "x" * 220, "ambiguous": "other-new"}.get(way, "new"))
    expected = home.folder_of(workspace)
    if way == "link":
        (to := home.work / "shortcut").symlink_to(workspace)
    elif way == "subfolder":
        (to := repository(workspace) / "src").mkdir()
    elif way == "worktree":
        git(repository(workspace), "worktree", "add", to := home.work / "tree")
    elif way == "custom":
        (workspace / ".claude").mkdir()
        (workspace / ".claude/settings.local.json").write_text('{"autoMemoryDirectory": "~/m"}')
        expected = home.path / "m"
    ccmemd("relink", "old", "--to", to, "--yes")
    assert files_in(expected) == files_in(old)
    if way != "custom":
        query = "SELECT status FROM v_stores WHERE name = ?"
        assert home.sql(query, encode(str(workspace))) == [{"status": "EXISTING"}]


def test_a_live_workspace_whose_parent_became_a_repository_is_mended(home, ccmemd):
    workspace, old = home.project("mono/app")
    repository(workspace.parent)
    assert "relink ~/w/mono/app --to ~/w/mono/app" in ccmemd("relink", workspace, code=1).text
    ccmemd("relink", workspace, "--to", workspace, "--yes")
    assert files_in(home.folder_of("mono")) == files_in(old)
    assert relinked_to(home, "mono/app") == str(workspace)


def test_all_takes_moved_replaced_and_linked_workspaces_but_not_deleted_ones(home, ccmemd):
    for name in ("moved", "replaced", "linked", "deleted"):
        home.project(name, {f"{name}.md": name})
    ccmemd("scan")
    for name in ("moved", "replaced", "linked"):
        (home.work / name).rename(home.work / f"{name}2")
    home.workspace("replaced")
    (home.work / "linked").symlink_to("linked2")
    (home.work / "deleted").rmdir()
    ccmemd("relink", "--all", "--yes")
    for name in ("moved", "replaced", "linked"):
        assert files_in(home.folder_of(f"{name}2")) == {f"{name}.md": name.encode()}
    for name in ("moved", "linked"):
        assert relinked_to(home, name) == str(home.work / f"{name}2")
    assert files_in(home.folder_of("replaced")) == {}
    assert relinked_to(home, "deleted") is None
    assert "Nothing to do" in ccmemd("relink", "--all", "--yes").text


def test_mistakes_are_named_and_change_nothing(home, ccmemd):
    store = home.store("old")
    before = everything_in(home.root)
    assert "--to PATH" in ccmemd("relink", "old", "-y", code=1).text
    assert "not a folder" in ccmemd("relink", "old", "--to", "nowhere", "-y", code=1).text
    assert "not a folder" in ccmemd("relink", "old", "--to", "", "-y", code=1).text
    assert "not a store" in ccmemd("relink", "old", "--to", store, "-y", code=1).text
    for arguments in ([], ["old", "--all"], ["--all", "--to", "."]):
        assert "either STORE" in ccmemd("relink", *arguments, code=2).text
    assert everything_in(home.root) == before
    shutil.rmtree(store)
    assert "ccmemd restore" in ccmemd("relink", "old", "--to", ".", "-y", code=1).text


def test_transcripts_are_renamed_and_a_resumed_one_does_not_block_undo(home, ccmemd):
    repository(home.workspace("old"))
    home.workspace("old/src")
    inner = home.transcript("old/src")
    old, new = moved(home, ccmemd)
    (outer,) = old.parent.glob("*.jsonl")
    (outer.with_suffix("") / "subagents").mkdir(parents=True)
    age(inner, outer)
    text = outer.read_text()
    ccmemd("relink", "old", "--with-sessions", "--yes")
    assert os.listdir(old.parent) == ["memory"] and not inner.exists()
    assert (new.parent / outer.stem / "subagents").is_dir()
    assert home.folder_of("new/src").with_name(inner.name).exists()
    with open(new.parent / outer.name, "a") as stream:
        stream.write("{}\n")
    ccmemd("undo", "--yes")
    assert outer.read_text() == text + "{}\n" and inner.exists() and not new.parent.exists()


def test_a_transcript_that_is_being_written_stays(home, ccmemd):
    held, growing, running, crashed = (home.transcript("old") for _ in range(4))
    old, new = moved(home, ccmemd)
    age(*old.parent.glob("*.jsonl"))
    script = "import sys, time\nwhile 1: open(sys.argv[1], 'a').write('{}\\n'); time.sleep(0.05)"
    writer = home.start([sys.executable, "-c", script, growing])
    (ended := home.start(["true"])).wait()
    (home.root / "sessions").mkdir()
    for pid, file in ((writer.pid, running), (ended.pid, crashed)):
        (home.root / f"sessions/{pid}.json").write_text(json.dumps({"sessionId": file.stem}))
    eventually(lambda: growing.read_text().endswith("{}\n"))
    with open(held, "a"):
        assert ccmemd("relink", "old", "--with-sessions", "-y").text.count("being written") == 3
    assert set(old.parent.glob("*.jsonl")) == {held, growing, running}
    assert (new.parent / crashed.name).exists()


def test_a_replaced_workspace_keeps_the_sessions_of_the_folder_that_stands_there(home, ccmemd):
    old, new = moved(home, ccmemd)
    (earlier,) = old.parent.glob("*.jsonl")
    age(earlier)
    home.workspace("old")
    age(later := home.transcript("old"), seconds=4_000_000_000)
    ccmemd("relink", "old", "--with-sessions", "--yes")
    assert later.exists() and (new.parent / earlier.name).exists()


def test_after_a_second_move_the_newer_notes_keep_their_names(home, ccmemd):
    old, new = moved(home, ccmemd, {"a.md": "first"})
    age(old / "a.md")
    ccmemd("relink", "old", "--yes")
    (new / "a.md").write_text("edited")
    (home.work / "new").rename(home.work / "third")
    ccmemd("relink", "--all", "--yes")
    assert files_in(home.folder_of("third"))["a.md"] == b"edited"


def test_undo_leaves_the_last_copy_of_a_note_too_large_to_keep(home, ccmemd):
    old, new = moved(home, ccmemd, {"huge.md": b"x" * (11 << 20)})
    ccmemd("relink", "old", "--yes")
    shutil.rmtree(old)
    assert "only copy left" in ccmemd("undo", "--yes", code=1).text
    assert (new / "huge.md").stat().st_size == 11 << 20


def test_a_copy_that_was_wiped_is_made_again_though_a_session_has_written_since(home, ccmemd):
    _, new = moved(home, ccmemd)
    ccmemd("relink", "old", "--yes")
    shutil.rmtree(new)
    home.store("new", {"MEMORY.md": "- [Fresh](fresh.md)\n", "fresh.md": "fresh"})
    ccmemd("relink", "old", "--yes")
    assert set(files_in(new)) == {"MEMORY.md", "fresh.md", "build-tool.md"}


def test_a_linked_memory_index_that_stays_behind_is_warned_of(home, ccmemd):
    old, _ = moved(home, ccmemd)
    (old / "MEMORY.md").rename(home.path / "index.md")
    (old / "MEMORY.md").symlink_to(home.path / "index.md")
    home.store("new", {"MEMORY.md": "Its own.\n"})
    assert "its lines are not copied" in ccmemd("relink", "old", "--dry-run").text


def test_many_transcripts_take_a_few_lines_of_the_plan(home, ccmemd):
    old, new = moved(home, ccmemd)
    age(*(home.transcript("old") for _ in range(39)), *old.parent.glob("*.jsonl"))
    result = ccmemd("relink", "old", "--with-sessions", "--yes")
    assert result.raw.count(".jsonl") == 5 and "and 35 more, from ~/.claude" in result.text
    assert len(list(new.parent.glob("*.jsonl"))) == 40
