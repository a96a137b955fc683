import errno
import os
import signal
import subprocess
import sys

import pytest

from ccmemd.errors import Failure
from ccmemd.index.read import Reader
from ccmemd.plans.plan import Plan
from ccmemd.projects.naming import find_store
from ccmemd.relink.planning import relink_one
from tests.support.sandbox import program_after
from tests.support.stores import age, carry_out, everything_in, files_in, moved

pytestmark = pytest.mark.slow

# The real program, killed just before its Nth rename.
KILLED = """
import os, sys
from ccmemd.cli.entry import main
left = int(sys.argv.pop(1))
def watch(event, arguments):
    global left
    if event == "os.rename" and "/.claude/" in str(arguments[1]) and (left := left - 1) == 0:
        os.kill(os.getpid(), 9)
sys.addaudithook(watch)
main()
"""
KILLED_WHILE_REMOVING = """
import os
def watch(event, arguments):
    if event == "os.remove" and str(arguments[0]).endswith("/0.md"):
        os.kill(os.getpid(), 9)
sys.addaudithook(watch)
"""
OURS = {"MEMORY.md": "- [A](a.md)\n- [B](b.md)\n", "a.md": "a\n", "deep/b.md": "b\n"}
THEIRS = {"MEMORY.md": "- [C](c.md)\n", "c.md": "c\n"}
MERGED = {
    "MEMORY.md": b"- [C](c.md)\n- [A](a.md)\n- [B](b.md)\n",
    "a.md": b"a\n",
    "deep/b.md": b"b\n",
    "c.md": b"c\n",
}


def kill(home, rename, *arguments):
    command = [sys.executable, "-P", "-c", KILLED, str(rename), *arguments, "--yes"]
    result = subprocess.run(command, env=home.environment(), cwd=home.path, capture_output=True)
    assert result.returncode == -signal.SIGKILL, result.stderr


def test_without_a_terminal_or_with_dry_run_nothing_changes(home, ccmemd):
    moved(home, ccmemd)
    before = everything_in(home.root)
    assert "create  build-tool.md" in home.run("relink", "old", "--dry-run", "--yes").stdout
    assert "--yes" in home.run("relink", "old", code=1).stderr
    assert everything_in(home.root) == before
    assert "nothing to undo" in ccmemd("undo", "--yes", code=1).text


@pytest.mark.parametrize("changed", ["read.md", "replaced.md", "created.md"])
def test_a_file_that_changed_after_the_plan_was_made_stops_all_of_it(home, changed):
    _, store = home.project("app", {"read.md": "1", "replaced.md": "2"})
    plan = Plan("Try")
    plan.write(f"{store}/created.md", plan.read(f"{store}/read.md"))
    plan.write(f"{store}/replaced.md", b"3")
    (store / changed).write_text("meanwhile")
    before = everything_in(store)
    with pytest.raises(Failure, match=f"{changed} changed after the plan"):
        carry_out(plan)
    assert everything_in(store) == before


def test_what_cannot_be_kept_is_not_replaced(home, ccmemd):
    _, new = moved(home, ccmemd, there={"MEMORY.md": "x" * (11 << 20)})
    before = everything_in(new)
    assert "too large to keep" in ccmemd("relink", "old", "--yes", code=1).text
    assert everything_in(new) == before


def test_a_link_is_shown_with_its_target_written_through_and_left(home, ccmemd):
    _, new = moved(home, ccmemd, OURS, {"c.md": "c\n"})
    target = home.workspace("dotfiles") / "index.md"
    target.write_text("- [C](c.md)\n")
    target.chmod(0o640)
    (new / "MEMORY.md").symlink_to(target)
    before = everything_in(home.root), everything_in(home.work)
    assert "In ~/w/dotfiles: change index.md through the link" in ccmemd("relink", "old", "-y").text
    assert (new / "MEMORY.md").is_symlink() and target.read_bytes() == MERGED["MEMORY.md"]
    assert target.stat().st_mode & 0o777 == 0o640
    ccmemd("undo", "--yes")
    assert (everything_in(home.root), everything_in(home.work)) == before


def test_a_link_to_a_file_that_is_never_opened_is_refused(home, ccmemd):
    _, new = moved(home, ccmemd, OURS, {"c.md": "c\n"})
    (home.path / "site.pem").write_text("made up")
    (new / "MEMORY.md").symlink_to(home.path / "site.pem")
    assert "never opens" in ccmemd("relink", "old", "--yes", code=1).text


@pytest.mark.parametrize("rename", [1, 3])
@pytest.mark.parametrize(
    "then", [["undo"], ["undo", "--complete"], ["relink", "old"]], ids=" ".join
)
def test_an_operation_killed_halfway_can_be_undone_or_completed(home, ccmemd, rename, then):
    _, new = moved(home, ccmemd, OURS, THEIRS)
    before = everything_in(home.root)
    kill(home, rename, "relink", "old")
    assert everything_in(home.root) != before
    ccmemd(*then, "--yes")
    if then != ["undo"]:
        assert files_in(new) == MERGED
        assert "relinked to ~/w/new" in ccmemd("status", "--all").text
        ccmemd("undo", "--yes")
    assert everything_in(home.root) == before
    assert "nothing to undo" in ccmemd("undo", "--yes", code=1).text


def test_an_undo_killed_halfway_is_finished_by_the_next(home, ccmemd):
    moved(home, ccmemd, OURS, THEIRS)
    before = everything_in(home.root)
    ccmemd("relink", "old", "--yes")
    kill(home, 1, "undo")
    ccmemd("undo", "--yes")
    assert everything_in(home.root) == before


def test_status_names_a_killed_relink_and_advises_only_to_settle_it(home, ccmemd):
    moved(home, ccmemd, OURS, THEIRS)
    kill(home, 2, "relink", "--all")
    text = ccmemd("status").text
    assert "was interrupted (Relink" in text and "ccmemd undo --complete" in text
    assert "ccmemd relink" not in text
    assert "was interrupted" in home.json("status")["warnings"][0]
    ccmemd("undo", "--complete", "--yes")
    assert home.json("status")["warnings"] == []


def test_a_killed_undo_is_no_loss_and_leaves_nothing_removable(home, ccmemd):
    moved(home, ccmemd, {"MEMORY.md": "- x\n"} | {f"z/{n}.md": "z" for n in range(12)}, THEIRS)
    ccmemd("relink", "old", "--yes")
    home.prefix, plain = program_after(KILLED_WHILE_REMOVING), home.prefix
    home.run("undo", "--yes", code=-signal.SIGKILL)
    home.prefix = plain
    text = ccmemd("status").text
    assert "An undo was interrupted" in text
    assert "relinked to" not in text and "ccmemd restore" not in text
    assert home.json("cleanup", "--orphaned-for", "0s")["removable"] == []
    ccmemd("undo", "--yes")
    assert "Lost notes" not in ccmemd("status").text


def test_another_command_mentions_an_interrupted_operation(home, ccmemd):
    moved(home, ccmemd, OURS, THEIRS)
    kill(home, 2, "relink", "old")
    assert "was interrupted (Relink ~/w/old" in ccmemd("restore", "old", "--yes").text


def test_undo_refuses_to_discard_a_newer_edit(home, ccmemd):
    _, new = moved(home, ccmemd, OURS, THEIRS)
    ccmemd("relink", "old", "--yes")
    (new / "a.md").write_text("newer\n")
    before = everything_in(new)
    assert "a.md has changed since" in ccmemd("undo", "--yes", code=1).text
    assert everything_in(new) == before


def test_undo_goes_back_one_operation_at_a_time_and_keeps_newer_notes(home, ccmemd):
    _, store = home.project("app", {"a.md": "1"})
    age(store / "a.md")
    ccmemd("scan")
    before = everything_in(store)
    for content in (b"2", b"3"):
        plan = Plan("Try")
        plan.write(f"{store}/a.md", content)
        plan.write(f"{store}/deep/{content.decode()}.md", content)
        carry_out(plan)
    (store / "deep/mine.md").write_text("mine")
    ccmemd("undo", "--yes")
    assert files_in(store) == {"a.md": b"2", "deep/2.md": b"2", "deep/mine.md": b"mine"}
    ccmemd("undo", "--yes")
    assert files_in(store) == {"a.md": b"1", "deep/mine.md": b"mine"}
    assert everything_in(store)[store / "a.md"] == before[store / "a.md"]
    assert "not interrupted" in ccmemd("undo", "--complete", code=1).text


def test_a_full_disk_stops_it_with_no_stray_file_and_a_way_on(home, ccmemd, monkeypatch):
    _, new = moved(home, ccmemd, OURS, THEIRS)

    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as full:
        full.setattr(os, "replace", refuse)
        said = ccmemd("relink", "old", "--yes", code=1).text
    assert "No space left" in said and "undo --complete" in said
    assert files_in(new).keys() == THEIRS.keys()
    ccmemd("undo", "--complete", "--yes")
    assert files_in(new) == MERGED


def test_a_note_that_the_old_store_gains_while_the_question_waits_stops_the_relink(home, ccmemd):
    old, new = moved(home, ccmemd)
    ccmemd("scan")
    with Reader() as reader:
        plan = relink_one(reader, find_store(reader, "old", "/"), None, with_sessions=False)
    (old / "late.md").write_text("late")
    ccmemd("scan")  # as a daemon would
    with pytest.raises(Failure, match="changed after the plan"):
        carry_out(plan)
    assert not new.exists()


def test_completing_does_not_pass_off_a_store_that_has_grown_as_relinked(home, ccmemd):
    old, new = moved(home, ccmemd, OURS, THEIRS)
    kill(home, 2, "relink", "old")
    (old / "late.md").write_text("late")
    assert "has changed since" in ccmemd("undo", "--complete", "--yes").text
    ccmemd("relink", "old", "--yes")
    assert files_in(new) == MERGED | {"late.md": b"late"}
