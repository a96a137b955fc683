import json
import os
import shutil
import subprocess
import time

import pytest

from ccmemd.claude import jsonl
from ccmemd.index import database
from tests.support.daemon import assert_index_equals_disk
from tests.support.home import require_working
from tests.support.sandbox import without_privileges
from tests.support.scanning import outcome, scan, scanned

pytestmark = pytest.mark.slow


def events(home):
    rows = home.sql("SELECT file, event FROM v_events ORDER BY id")
    return [f"{row['event']} {row['file']}" for row in rows]


def opened_by_a_scan(home):
    require_working("tracing", "strace", "-f", "true")
    trace = home.path / "trace"
    command = ["strace", "-f", "-e", "trace=open,openat", "-o", trace, *home.command("scan")]
    subprocess.run(command, env=home.environment(), check=True, capture_output=True)
    return [line for line in trace.read_text().splitlines() if "O_DIRECTORY" not in line]


def test_each_kind_of_change_is_one_event(home):
    _, store = home.project("app", {"a.md": "a", "b.md": "b", "c.md": "c", "same.md": "s"})
    scan()
    known = len(events(home))
    (temporary := store / "a.md.tmp.1.ff").write_text("changed")
    scan()
    temporary.rename(store / "a.md")
    (store / "b.md").rename(store / "renamed.md")
    (store / "c.md").unlink()
    (store / "new.md").write_text("new")
    (store / "same.md").write_text("s")
    (store / ".a.md.swp").write_text("x")
    scan()
    expected = {"modified a.md", "renamed renamed.md", "deleted c.md", "created new.md"}
    assert sorted(events(home)[known:]) == sorted(expected)
    assert_index_equals_disk(home)


def test_a_rewrite_that_keeps_size_and_mtime_is_noticed(home):
    _, store = home.project("app", {"a.md": "one"})
    before = (store / "a.md").stat()
    scan()
    (store / "a.md").write_text("two")
    os.utime(store / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    scan()
    assert events(home)[-1] == "modified a.md"


def test_a_store_that_goes_and_comes_back_has_three_spans(home):
    _, store = home.project("app", {"a.md": "a"})
    scan()
    shutil.rmtree(store.parent)
    scan()
    home.store("app", {"a.md": "a"})
    spans = home.json("history")
    assert [span["status"] for span in spans] == ["EXISTING", "REMOVED", "EXISTING"]
    assert [span["until"] for span in spans] == [spans[1]["since"], spans[2]["since"], None]
    assert events(home)[2:5] == ["deleted a.md", "deleted None", "created None"]


def test_a_quiet_rescan_adds_only_its_own_record_and_opens_nothing_of_claudes(home):
    home.project("app")
    home.store("gone")
    home.prompt_history("app")
    for secret in (".credentials.json", "projects/auth.json"):
        (home.root / secret).write_text("{}")
    for secret in ("id.key", ".env.md", "cert.pem"):
        (home.folder_of("app") / secret).write_text("x")
    first = "".join(opened_by_a_scan(home))
    assert "MEMORY.md" in first
    assert not [
        name for name in (".credentials", "auth.json", ".key", ".pem", ".env") if name in first
    ]
    home.run("scan")
    tables = [row["name"] for row in home.sql("SELECT name FROM sqlite_master WHERE type='table'")]
    before = {table: home.sql(f"SELECT * FROM {table}") for table in tables}
    assert not [line for line in opened_by_a_scan(home) if '.md"' in line or '.jsonl"' in line]
    assert [t for t in tables if home.sql(f"SELECT * FROM {t}") != before[t]] == ["scans"]


@pytest.mark.parametrize("part", [".claude", "project", "memory"])
def test_a_linked_folder_works(home, part):
    _, store = home.project("app")
    link = {".claude": home.root, "project": store.parent, "memory": store}[part]
    link.symlink_to(link.rename(home.path / "dotfiles"))
    assert (outcome(home, "app"), scanned(home, "app").note_count) == (
        "EXISTING present recorded",
        2,
    )
    assert home.json("inventory")[0]["file_count"] == 2


def test_a_store_that_a_living_workspace_reaches_through_a_link_is_not_orphaned(home):
    old = home.store("old")
    home.workspace("new")
    home.transcript("new")
    home.folder_of("new").symlink_to(old)
    assert outcome(home, "old") == "UNRESOLVED collision recorded"


@pytest.mark.parametrize("locked", [".claude", "projects", "project", "memory"])
def test_what_cannot_be_read_is_reported_and_never_removed(home, locked):
    _, store = home.project("app")
    home.prefix = [*without_privileges(), *home.prefix]
    home.run("scan")
    folder = {".claude": home.root, "projects": store.parents[1], "project": store.parent}
    folder.get(locked, store).chmod(0)
    assert home.verdict("app")["reason"] == "unreadable"
    assert not [event for event in events(home) if "deleted" in event]
    folder.get(locked, store).chmod(0o700)
    assert home.verdict("app")["status"] == "EXISTING"


def test_bad_lines_in_a_transcript_are_skipped(home):
    home.store("my-app", cwd=False)
    good = json.dumps({"type": "relocated", "relocatedCwd": str(home.work / "my-app")}).encode()
    huge = b'{"cwd": "/x", "text": "' + b"x" * jsonl.LONGEST_LINE + b'"}'
    bad = [huge, b'{"cwd": 5}', b'{"cwd":"/torn', b"\xff\xfe", b"[]", b"", b"[" * 9999]
    home.transcript("my-app").write_bytes(b"\r\n".join([*bad, good, b'{"cwd":"/to']))
    assert outcome(home, "my-app") == "ORPHANED missing recorded"


def test_a_transcript_is_read_only_as_far_as_its_own_directory(home):
    home.project("app")
    transcript = home.transcript("app", records=[{"type": "user", "text": "x" * 1000}] * 100)
    scan()
    [reading] = home.sql("SELECT offset FROM readings WHERE file = ?", transcript.name)
    assert reading["offset"] == len(transcript.read_text().partition("\n")[0]) + 1


def test_a_later_cwd_in_another_projects_transcript_is_found_when_needed(home):
    home.store("my-app", cwd=False)
    home.transcript("other", records=[{"type": "user", "cwd": str(home.work / "my-app/sub")}])
    assert outcome(home, "my-app") == "ORPHANED missing recorded"


def test_the_prompt_history_is_read_on_and_read_again_when_rewritten(home):
    for name in ("a-1", "b-2", "c-3"):
        home.store(name, cwd=False)
    home.prompt_history("a-1")
    scan()
    home.prompt_history("b-2")
    assert outcome(home, "b-2") == "ORPHANED missing recorded"
    (home.root / "history.jsonl").write_text("")
    home.prompt_history("c-3", "other", "other")
    assert {store.evidence for store in scan().values()} == {"recorded"}


def test_any_byte_in_a_name_survives(home):
    odd = os.fsdecode(b"caf\xe9\n\x1b[31m")
    home.workspace(odd)
    home.store(odd, {f"{odd}.md": "a"})
    assert home.json("log")[1]["file"] == f"{odd}.md"
    assert home.json("inventory")[0]["file_count"] == 1
    for command in (["status", "--all"], ["log"], ["show", "caf"], ["inventory"]):
        assert "\x1b" not in home.run(*command).stdout
    assert_index_equals_disk(home)


def test_a_root_stays_in_the_index_when_the_shell_names_another(home):
    home.project("app")
    home.run("scan")
    elsewhere = {"CLAUDE_CONFIG_DIR": str(home.path / "work-profile")}
    assert home.json("status", env=elsewhere)["counts"]["stores"] == 1
    home.configure('roots = ["~/work-profile"]')
    assert home.json("status")["counts"]["stores"] == 0
    home.configure("")
    assert len(home.json("history")) == 1


def test_a_clock_set_back_makes_no_negative_span_and_ages_no_orphan(home):
    workspace, _ = home.project("app")
    home.run("scan")
    workspace.rmdir()
    home.run("scan", clock="-400d")
    assert home.json("status", "--orphaned-for", "1d")["stores"] == []
    first, second = home.json("history")
    assert first["since"] <= first["until"] == second["since"]


def test_a_return_starts_the_count_again(home):
    home.store("app")
    assert home.verdict("app")["orphaned_at_first_sight"]
    workspace = home.workspace("app")
    home.run("scan", clock="+20d")
    workspace.rmdir()
    home.run("scan", clock="+21d")
    assert home.json("status", "--orphaned-for", "30d", clock="+50d")["stores"] == []
    assert len(home.json("status", "--orphaned-for", "30 days", clock="+52d")["stores"]) == 1


def test_a_file_dated_centuries_ahead_stops_nothing(home):
    _, store = home.project("app")
    home.prompt_history("app")
    for file in [*store.parent.rglob("*.*"), home.root / "history.jsonl"]:
        os.utime(file, ns=(0, 10_500_000_000 * 10**9))
    assert home.verdict("app")["note_count"] == 2
    home.run("note", "remove", "build-tool", "--store", "app", "--yes")
    home.run("undo", "--yes")
    home.run("export", "-o", "b.zip", "--yes")
    for command in (["import", "b.zip", "--yes"], ["inventory"], ["report"], ["sessions"]):
        home.run(*command)


def test_an_orphans_own_transcripts_are_read_to_their_ends(home):
    (link := home.work / "my_app").symlink_to("other")
    home.store("my-app", cwd=False)
    home.transcript("my-app", records=[{"type": "relocated", "relocatedCwd": str(link)}])
    assert home.verdict("my-app")["reason"] == "symlink"


def test_a_clock_that_was_once_ahead_dates_records_only_for_a_while(home, monkeypatch):
    monkeypatch.setattr(database, "_CLOCK_MEMORY", 2)
    workspace, _ = home.project("app")
    home.run("scan")
    home.run("scan", clock="+700d")
    scan(), scan()
    workspace.rmdir()
    assert scanned(home, "app").orphaned_since <= time.time() + 1
