import json
import shutil
import signal
import subprocess

import pytest

from tests.support.daemon import Daemon
from tests.support.home import eventually, require_program, snapshot
from tests.support.sandbox import Mounts, program_after

pytestmark = pytest.mark.slow


def changes(home):
    rows = home.sql("SELECT * FROM v_events ORDER BY id")
    return [(row["event"], row["file"], row["found_by"]) for row in rows]


def scans(home):
    return len(home.sql("SELECT * FROM v_scans"))


def test_the_real_clients_stores_are_named_orphaned_and_listed_after_thirty_days(home, client):
    require_program("git")
    repository, main = home.workspace("repo"), home.workspace("main")
    for checkout in (repository, main):
        for command in (["init"], ["commit", "--allow-empty", "-m", "first"]):
            git = ["git", "-C", checkout, "-c", "user.name=T", "-c", "user.email=t@example.com"]
            subprocess.run([*git, *command], check=True, capture_output=True)
    worktree = ["git", "-C", main, "worktree", "add", home.work / "feature"]
    subprocess.run(worktree, check=True, capture_output=True)
    started_in = {repository: home.workspace("repo/pkg/api"), main: home.work / "feature"}
    for name in ("plain", "my-hyphenated-app", "项目", "/".join(["long-name" * 10] * 3)):
        started_in[home.workspace(name)] = home.work / name
    daemon = Daemon(home)

    for workspace, cwd in started_in.items():
        client.run(cwd)
        daemon.sees(workspace, status="EXISTING", path=workspace, note_count=2)
    assert not [change for change in changes(home) if ".tmp." in (change[1] or "")]
    for workspace in started_in:
        shutil.rmtree(workspace)
        daemon.sees(workspace, status="ORPHANED", path=workspace, evidence="witnessed")

    def listed(clock):
        stores = home.json("status", "--orphaned-for", "30d", clock=clock)["stores"]
        return {store["path"] for store in stores}

    assert listed("+29d") == set()
    assert listed("+31d") == set(map(str, started_in))
    daemon.assert_index_equals_disk()


@pytest.mark.usefixtures("either_observer")
def test_a_store_whose_name_tells_nothing_is_judged_again_when_its_transcript_is_written(home):
    workspace = home.workspace("/".join(["long-name" * 10] * 3))
    home.project("other")
    daemon = Daemon(home)
    transcript = home.store(workspace, cwd=False).with_name("late.jsonl")
    transcript.write_text(json.dumps({"type": "queue-operation"}) + "\n")
    daemon.sees(workspace, status="UNRESOLVED", reason="unsupported-name")
    with open(transcript, "a") as stream:
        stream.write(json.dumps({"type": "user", "cwd": str(workspace)}) + "\n")
    daemon.sees(workspace, status="EXISTING", path=workspace)
    assert scans(home) == 1


@pytest.mark.usefixtures("either_observer")
def test_claude_codes_folder_is_left_exactly_as_it_was(home, client):
    client.run(workspace := home.workspace("app"))
    home.store("gone")
    before = snapshot(home.root)
    daemon = Daemon(home)
    workspace.rename(home.work / "moved")
    daemon.sees("app", reason="moved")
    for command in (
        *(["scan"], ["status", "--all"], ["show", "app"], ["history"], ["log"], ["inventory"]),
        *(["report"], ["check"], ["search", "make"], ["cleanup"], ["diff", "app"]),
        *(["sessions"], ["recall", "make"], ["relink", "app", "--dry-run"], ["pin", "gone"]),
    ):
        home.run(*command)
    assert daemon.stop() == 0
    assert snapshot(home.root) == before


@pytest.mark.usefixtures("either_observer")
def test_each_change_to_a_note_is_recorded_as_it_happens(home):
    _, store = home.project("app", {"a.md": "a"})
    daemon = Daemon(home)

    def then(*expected):
        eventually(lambda: changes(home)[-1] == (*expected, "watcher"))

    (store / "b.md").write_text("b")
    then("created", "b.md")
    (store / "b.md.tmp.12.ab").write_text("b2")
    (store / "b.md.tmp.12.ab").rename(store / "b.md")
    then("modified", "b.md")
    (store / "sub").mkdir()
    (store / "b.md").rename(store / "sub/c.md")
    then("renamed", "sub/c.md")
    (store / "sub/c.md").write_text("in place")
    then("modified", "sub/c.md")
    (store / "a.md").unlink()
    then("deleted", "a.md")
    shutil.rmtree(store.parent)
    then("deleted", None)
    assert len(changes(home)) == 9
    assert scans(home) == 1
    daemon.assert_index_equals_disk()


@pytest.mark.usefixtures("either_observer")
def test_what_changed_while_it_was_off_is_marked_as_found_by_a_scan(home):
    _, store = home.project("app")
    assert Daemon(home).stop(signal.SIGINT) == 0
    (store / "new.md").write_text("new")
    daemon = Daemon(home)
    assert changes(home)[-1] == ("created", "new.md", "scan")
    daemon.assert_index_equals_disk()


@pytest.mark.usefixtures("either_observer")
def test_a_workspace_is_followed_through_everything_that_happens_above_it(home):
    workspace, _ = home.project("a/b/app")
    daemon = Daemon(home)
    (home.work / "a").rename(home.work / "z")
    daemon.sees("a/b/app", reason="moved", moved_to=home.work / "z/b/app")
    (home.work / "z/b/app").rename(home.work / "other/shop")
    daemon.sees("a/b/app", reason="moved", moved_to=home.work / "other/shop")
    for _ in range(2):
        workspace.mkdir(parents=True)
        daemon.sees("a/b/app", status="EXISTING")
        shutil.rmtree(home.work / "a")
        daemon.sees("a/b/app", status="ORPHANED")
    assert scans(home) == 1
    assert "~/w/a/b/app: EXISTING -> ORPHANED (moved to ~/w/z/b/app)" in daemon.log()
    daemon.assert_index_equals_disk()


@pytest.mark.parametrize("part", [".claude", "project", "memory"])
@pytest.mark.usefixtures("either_observer")
def test_the_first_note_behind_a_link_is_seen(home, part):
    _, store = home.project("app", {})
    store.mkdir()
    link = {".claude": home.root, "project": store.parent, "memory": store}[part]
    link.symlink_to(link.rename(home.path / "dotfiles"))
    daemon = Daemon(home)
    for count in (1, 2):
        (store / f"{count}.md").write_text("a")
        daemon.sees("app", note_count=count)
    assert scans(home) == 1
    daemon.assert_index_equals_disk()


def test_a_mount_and_an_unmount_are_noticed(home):
    mounts = Mounts(home)
    home.project("area/app")
    daemon = Daemon(home)
    mounts.tmpfs(home.work / "area")
    daemon.sees("area/app", reason="offline")
    mounts.run("umount", home.work / "area")
    daemon.sees("area/app", status="EXISTING")
    (home.work / "area/app").rmdir()
    daemon.sees("area/app", status="ORPHANED")
    assert scans(home) == 1


@pytest.mark.usefixtures("either_observer")
def test_a_second_daemon_names_the_first(home):
    daemon = Daemon(home)
    assert f"pid {daemon.process.pid}" in home.run("run", code=1).stderr
    expected = {"running": True, "watching": True, "pid": daemon.process.pid}
    assert home.json("status")["daemon"] == expected
    daemon.stop(signal.SIGKILL)
    assert home.json("status")["daemon"] == {"running": False, "watching": False, "pid": None}


def test_scan_beside_a_daemon_uses_the_daemons_view_of_the_disk(home):
    home.project("area/app")
    Daemon(home)
    Mounts(home).tmpfs(home.work / "area")
    assert home.json("scan")["counts"]["existing"] == 1
    assert scans(home) == 2


@pytest.mark.usefixtures("either_observer")
def test_a_shell_with_another_root_hands_it_to_the_daemon(home):
    Daemon(home)
    home.root = home.path / "work-profile"
    home.project("app")
    assert home.verdict("app", env={"CLAUDE_CONFIG_DIR": str(home.root)})["status"] == "EXISTING"


@pytest.mark.usefixtures("either_observer")
def test_quiet_rescans_run_on_the_timer_and_log_nothing(home):
    home.project("app")
    home.configure('rescan_every = "1s"')
    daemon = Daemon(home)
    before = daemon.log()
    eventually(lambda: scans(home) >= 4)
    assert daemon.log() == before


@pytest.mark.usefixtures("either_observer")
def test_sighup_reloads_the_config_and_a_bad_one_keeps_the_old(home):
    daemon = Daemon(home)
    home.configure('rescan_every = "1s"')
    daemon.send(signal.SIGHUP)
    eventually(lambda: scans(home) >= 3)
    home.configure("rescan_every = 5")
    daemon.send(signal.SIGHUP)
    eventually(lambda: "keeping the old config" in daemon.log())
    seen = scans(home)
    eventually(lambda: scans(home) >= seen + 2)


def test_a_config_that_is_saved_holds_without_a_signal(home):
    Daemon(home)
    home.configure('rescan_every = "1s"')
    eventually(lambda: scans(home) >= 3)


@pytest.mark.usefixtures("either_observer")
def test_log_follow_prints_changes_as_they_come(home):
    _, store = home.project("app", {"a.md": "a"})
    Daemon(home)
    with open(printed := home.path / "printed", "w") as stream:
        home.start(home.command("log", "--follow", "--json"), stdout=stream)
    eventually(lambda: "a.md" in printed.read_text())
    (store / "b.md").write_text("b")
    eventually(lambda: "b.md" in printed.read_text())
    files = [json.loads(line)["file"] for line in printed.read_text().splitlines()]
    assert files == [None, "a.md", "b.md"]


def test_a_workspace_made_between_its_stores_first_look_and_the_watch_is_seen(home):
    home.project("known")
    late = f"""
import os
from ccmemd.daemon import watch_targets as targets
def slowly(roots, find=targets.find_targets):
    if os.path.exists({str(home.folder_of("late"))!r}):
        os.makedirs({str(home.work / "late")!r}, exist_ok=True)
        __import__("time").sleep(0.3)
    return find(roots)
targets.find_targets = slowly
"""
    daemon = Daemon(home, command=[*program_after(late), "run"])
    home.store("late", cwd=False)
    daemon.sees("late", status="EXISTING")
