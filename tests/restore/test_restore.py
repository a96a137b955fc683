import json
import shutil

import pytest

from ccmemd.plans.plan import Plan
from ccmemd.plans.unified_diff import hunks
from ccmemd.text.times import iso
from tests.support.daemon import Daemon
from tests.support.home import eventually
from tests.support.stores import age, carry_out, everything_in, files_in

pytestmark = pytest.mark.slow

INDEX = "# Memory\n\n## Code\n- [A](a.md) — a\n- [B](b.md) — b\n\n## People\n- [C](c.md) — c\n"
NOTES = {"MEMORY.md": INDEX, "a.md": "a\n", "b.md": "b\n", "c.md": "c\n"}


def seen(home, ccmemd, notes=NOTES):
    _, store = home.project("app", notes)
    age(*store.rglob("*.md"))
    ccmemd("scan")
    return store


def edit(ccmemd, store, **changes):
    """None deletes a note."""
    for stem, text in changes.items():
        file = store / f"{stem}.md"
        file.unlink() if text is None else file.write_text(text)
    ccmemd("scan")


def last_scan(home):
    at = home.sql("SELECT max(at) AS at FROM v_scans")[0]["at"]
    return f"{iso(at)[:-1]}.{int(at % 1 * 1e6) or 1:06}Z"


def test_a_store_comes_back_after_all_of_claude_codes_folder_was_removed(home, ccmemd):
    store = seen(home, ccmemd, NOTES | {"deep/d.md": b"\xff\r\n"})
    before = files_in(store)
    shutil.rmtree(home.root)
    home.run("restore", home.work / "app", "--yes")
    assert files_in(store) == before
    assert {file.stat().st_mtime_ns for file in store.rglob("*.md")} == {1_700_000_000_000_000_123}
    assert home.verdict("app")["status"] == "EXISTING"


def test_only_the_latest_loss_comes_back_with_its_lines_and_newer_notes_stay(home, ccmemd):
    store = seen(home, ccmemd)
    edit(ccmemd, store, c=None, MEMORY=INDEX.replace("- [C](c.md) — c\n", ""))
    edit(ccmemd, store, MEMORY="# Memory\n\n## Code\n- [B](b.md) — b\n- [N](n.md)\n", n="n\n")
    edit(ccmemd, store, a=None)
    ccmemd("restore", "app", "--yes")
    expected = "# Memory\n\n## Code\n- [A](a.md) — a\n- [B](b.md) — b\n- [N](n.md)\n"
    after = {"MEMORY.md": expected.encode(), "a.md": b"a\n", "b.md": b"b\n", "n.md": b"n\n"}
    assert files_in(store) == after
    assert "Deleted before it: c.md" in ccmemd("restore", "app", "--yes").text
    assert files_in(store) == after
    ccmemd("restore", "app", "C", "--yes")
    assert (store / "MEMORY.md").read_text() == expected + "\n## People\n- [C](c.md) — c\n"


def test_a_wiped_store_is_merged_with_what_a_new_session_has_written(home, ccmemd):
    store = seen(home, ccmemd, NOTES | {"MEMORY.md": INDEX + "Prose.\n"})
    edit(ccmemd, store, a=None, b=None, c=None, MEMORY=None)
    edit(ccmemd, store, a="newer\n", MEMORY="- [N](n.md)\n")
    ccmemd("restore", "app", "--yes")
    assert (store / "a.md").read_text() == "newer\n" and (store / "b.md").exists()
    assert (store / "MEMORY.md").read_text() == f"- [N](n.md)\n\n{INDEX}Prose.\n"


def test_a_wipe_and_a_new_memory_index_between_two_scans_loses_no_prose(home, ccmemd):
    store = seen(home, ccmemd, NOTES | {"MEMORY.md": INDEX + "Prose.\n"})
    edit(ccmemd, store, a=None, b=None, c=None, MEMORY="")
    ccmemd("restore", "app", "--yes")
    assert (store / "MEMORY.md").read_text() == f"{INDEX}Prose.\n"


def test_a_note_removed_on_purpose_or_renamed_is_no_loss(home, ccmemd):
    store = seen(home, ccmemd)
    plan = Plan("Remove")
    plan.remove(f"{store}/a.md")
    carry_out(plan)
    (store / "b.md").rename(store / "z.md")
    assert "No note has gone missing" in ccmemd("restore", "app", "--yes").text
    ccmemd("restore", "app", "a.md", "--yes")
    assert (store / "a.md").read_text() == "a\n"


def test_a_restore_that_was_undone_can_be_done_again(home, ccmemd):
    store = seen(home, ccmemd)
    whole = files_in(store)
    edit(ccmemd, store, a=None, b=None, MEMORY="# Memory\n\n## People\n- [C](c.md) — c\n")
    damaged = everything_in(store)
    for _ in range(2):
        ccmemd("restore", "app", "--yes")
        assert files_in(store) == whole
        ccmemd("undo", "--yes")
        assert everything_in(store) == damaged


def test_deletions_that_the_watcher_sees_one_by_one_are_one_loss(home, ccmemd):
    store = seen(home, ccmemd)
    whole = files_in(store)
    daemon = Daemon(home)
    for left, name in ((3, "a.md"), (2, "b.md"), (1, "MEMORY.md")):
        (store / name).unlink()
        daemon.sees("app", note_count=left)
    assert len(home.sql("SELECT DISTINCT at FROM v_events WHERE event = 'deleted'")) == 3
    ccmemd("restore", "app", "--yes")
    assert files_in(store) == whole
    daemon.assert_index_equals_disk()


def test_an_overwritten_note_goes_back_one_version_or_to_any(home, ccmemd):
    store = seen(home, ccmemd)
    first = home.sql("SELECT version FROM v_events WHERE file = 'a.md'")[0]["version"]
    edit(ccmemd, store, a="second\n")
    moment = last_scan(home)
    edit(ccmemd, store, a="third\n")
    (store / "a.md").rename(store / "z.md")
    for arguments, text in (
        ([], "second\n"),
        (["--version", first], "a\n"),
        (["--at", moment], "second\n"),
    ):
        ccmemd("restore", "app", store / "z.md", *arguments, "--yes")
        assert (store / "z.md").read_text() == text
    ccmemd("restore", "app", "--version", first.upper(), "--yes")
    assert (store / "a.md").stat().st_mtime_ns == 1_700_000_000_000_000_123


def test_a_store_goes_back_to_a_moment_and_keeps_newer_notes_listed(home, ccmemd):
    store = seen(home, ccmemd)
    edit(ccmemd, store, c=None)
    moment = last_scan(home)
    edit(ccmemd, store, a=None, b="worse\n", n="n\n", MEMORY="junk\n- [N](n.md)\n")
    assert "Newer notes stay: n.md" in ccmemd("restore", "app", "--at", moment, "-y").text
    after = files_in(store)
    assert after.pop("MEMORY.md").decode().replace("- [N](n.md)\n", "", 1) == INDEX
    assert "n.md" in (store / "MEMORY.md").read_text()
    assert after == {"a.md": b"a\n", "b.md": b"b\n", "n.md": b"n\n"}
    assert "Nothing to do" in ccmemd("restore", "app", "--at", moment, "-y").text


def test_what_cannot_be_restored_is_said(home, ccmemd):
    store = seen(home, ccmemd, NOTES | {"big.md": "x" * (11 << 20)})
    edit(ccmemd, store, big=None, a=None)
    assert "big.md cannot be restored" in ccmemd("restore", "app", "--yes").text
    assert (store / "a.md").exists() and not (store / "big.md").exists()
    for arguments, code, message in (
        (["big.md"], 1, "over 10 MB"),
        (["b.md"], 1, "no earlier version"),
        (["../../x.md"], 1, "no note matches ../../x.md"),
        (["--version", "v9999"], 1, "not a version of a note"),
        (["--version", "latest"], 2, "like v12"),
        (["--at", "2001-01-01"], 1, "no note of ~/w/app is known"),
        (["--at", "1h", "--version", "1"], 2, "either"),
    ):
        assert message in ccmemd("restore", "app", *arguments, "--yes", code=code).text


def changes(ccmemd, *arguments):
    found = json.loads(ccmemd("diff", "app", *arguments, "--json").raw)
    return {one["file"]: (one["event"], one["diff"]) for one in found}


def test_diff_shows_the_last_change_or_everything_since_a_moment(home, ccmemd):
    store = seen(home, ccmemd)
    edit(ccmemd, store, a="a2\n", b=None, brief="gone again\n")
    (store / "c.md").rename(store / "z.md")
    edit(ccmemd, store, a="a3\n", n="\x1b[31mn", brief=None)
    assert changes(ccmemd) == {
        "a.md": ("modified", "@@ -1 +1 @@\n-a2\n+a3\n"),
        "brief.md": ("deleted", "@@ -1 +0,0 @@\n-gone again\n"),
        "n.md": ("created", "@@ -0,0 +1 @@\n+\x1b[31mn\n\\ No newline at end of file\n"),
        "z.md": ("renamed", ""),
    }
    week = changes(ccmemd, "--since", "7d")
    assert list(week) == ["a.md", "b.md", "n.md", "z.md"]
    assert week["a.md"] == ("modified", "@@ -1 +1 @@\n-a\n+a3\n")
    assert changes(ccmemd, "b") == {"b.md": ("deleted", "@@ -1 +0,0 @@\n-b\n")}
    assert "+\\x1b[31mn" in ccmemd("diff", "app", "n.md").raw
    assert "No changes" in ccmemd("diff", "app", "--since", last_scan(home)).text


def test_diff_beside_a_daemon_shows_the_edit_alone(home, ccmemd):
    _, store = home.project("app", NOTES)
    Daemon(home)
    (store / "a.md").write_text("a2\n")
    eventually(lambda: home.sql("SELECT 1 FROM v_events WHERE event = 'modified'"))
    assert changes(ccmemd) == {"a.md": ("modified", "@@ -1 +1 @@\n-a\n+a2\n")}


def test_hunks_keep_their_line_numbers_and_cope_with_huge_notes():
    lines = [f"{number}\n".encode() for number in range(1, 100_001)]
    changed = [*lines[:499], b"x\n", *lines[500:]]
    assert hunks(b"".join(lines), b"".join(changed), 1) == [
        *("@@ -499,3 +499,3 @@", " 499", "-500", "+x", " 501")
    ]
    assert len(hunks(b"".join(lines), b"".join(reversed(lines)))) == 200_001
    at_both_ends = [b"x\n", *lines[1:-1], b"y\n"]
    assert hunks(b"".join(lines), b"".join(at_both_ends), 0) == [
        *("@@ -1 +1 @@", "-1", "+x", "@@ -100000 +100000 @@", "-100000", "+y")
    ]


def test_restoring_a_store_inside_a_deleted_workspace_says_that_it_makes_the_folder(home, ccmemd):
    workspace, _ = home.project("app")
    (agent := workspace / ".claude/agent-memory/reviewer").mkdir(parents=True)
    (agent / "MEMORY.md").write_text("r")
    ccmemd("scan")
    shutil.rmtree(workspace)
    assert "mkdir -p ~/w/app" in ccmemd("restore", agent, "--yes", code=1).text
    assert not (home.work / "app").exists()
    home.workspace("app")
    ccmemd("restore", agent, "--yes")
    assert files_in(agent) == {"MEMORY.md": b"r"}


def test_a_note_comes_back_with_its_line_however_that_spells_the_link(home, ccmemd):
    index = f"- [A]({home.folder_of('app')}/a.md)\n- [B](memory/b.md)\n- [[C]]\n"
    store = seen(home, ccmemd, NOTES | {"MEMORY.md": f"- kept\n{index}"})
    for name in "abc":
        (store / f"{name}.md").unlink()
    (store / "MEMORY.md").write_text("- kept\n")
    ccmemd("restore", "app", "--yes")
    assert (store / "MEMORY.md").read_text() == f"- kept\n{index}"


def test_notes_overwritten_along_with_a_loss_or_without_one_are_named(home, ccmemd):
    store = seen(home, ccmemd)
    (store / "a.md").write_text("oops")
    (store / "MEMORY.md").write_text("- [A](a.md)\n")
    text = ccmemd("restore", "app", "--yes").text
    assert "left alone: MEMORY.md, a.md." in text and "ccmemd restore ~/w/app a.md" in text
    (store / "b.md").unlink()
    (store / "c.md").write_text("something else")
    assert "left alone: c.md." in ccmemd("restore", "app", "--yes").text
    assert files_in(store)["b.md"] == b"b\n" and files_in(store)["c.md"] == b"something else"


def test_an_overwritten_memory_index_is_named_after_another_stores_loss(home, ccmemd):
    _, other = home.project("shop", NOTES)
    store = seen(home, ccmemd)
    (store / "a.md").unlink()
    (other / "MEMORY.md").write_text("- [A](a.md)\n")
    text = ccmemd("restore", "app", "shop", "--yes").text
    assert "ccmemd restore ~/w/shop MEMORY.md" in text and (store / "a.md").exists()


@pytest.mark.parametrize("then_deleted", [False, True])
def test_an_emptied_note_is_a_loss(home, ccmemd, then_deleted):
    store = seen(home, ccmemd)
    before = files_in(store)
    (store / "a.md").write_text("")
    if then_deleted:
        ccmemd("scan")
        (store / "a.md").unlink()
    (store / "MEMORY.md").write_text("")
    ccmemd("restore", "app", "--yes")
    assert files_in(store) == before


def test_status_shows_a_loss_until_it_is_restored(home, ccmemd):
    seen(home, ccmemd)
    shutil.rmtree(home.root)
    assert "ccmemd restore ~/w/app" in ccmemd("status").text.partition("Lost notes")[2]
    ccmemd("restore", "app", "--yes")
    assert "Lost notes" not in ccmemd("status").text


def test_one_scan_under_a_clock_far_ahead_erases_no_version_and_joins_no_losses(home, ccmemd):
    store = seen(home, ccmemd)
    (store / "a.md").write_text("overwritten")
    ccmemd("scan")
    home.run("scan", clock="+730d")
    for name in ("b.md", "c.md"):
        (store / name).unlink()
        ccmemd("scan")
    ccmemd("restore", "app", "--yes")
    ccmemd("restore", "app", "a.md", "--yes")
    assert files_in(store)["a.md"] == b"a\n" and sorted(files_in(store))[1:] == ["a.md", "c.md"]


def test_restore_and_forget_name_the_team_store_inside(home, ccmemd):
    _, store = home.project("app", {"a.md": "a", "team/MEMORY.md": "- t", "team/t.md": "t"})
    ccmemd("scan")
    shutil.rmtree(home.root)
    team = f"{store.parent.name}:team"
    assert f"ccmemd forget {team}" in ccmemd("forget", "app", "--dry-run").text
    assert f"ccmemd restore {team}" in ccmemd("restore", "app", "--yes").text
    ccmemd("restore", team, "--yes")
    assert len(files_in(store)) == 3


@pytest.mark.parametrize("arguments", [[], ["a.md"]])
def test_a_note_that_outgrew_the_limit_comes_back_as_it_was_last_kept(home, ccmemd, arguments):
    store = seen(home, ccmemd, {"a.md": "small", "b.md": "b"})
    (store / "a.md").write_bytes(b"x" * (11 << 20))
    ccmemd("scan")
    (store / "a.md").unlink()
    assert "This is an earlier one" in ccmemd("restore", "app", *arguments, "--yes").text
    assert (store / "a.md").read_text() == "small"
