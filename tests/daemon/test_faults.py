"""Each fault strikes a real daemon, and the index must equal the disk afterwards."""

import glob
import os
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.daemon import Daemon
from tests.support.home import CHECKOUT, eventually, require, require_working
from tests.support.sandbox import Mounts, program_after, require_namespaces, without_privileges
from tests.support.storm import kill_during_a_storm, storm

pytestmark = pytest.mark.slow


def scans(home):
    return home.sql("SELECT max(id) AS n FROM v_scans")[0]["n"]


def warnings(home):
    return " ".join(home.json("status", "--cached")["warnings"])


def test_sigkill_during_a_storm_of_writes(home):
    for seed in range(4):
        kill_during_a_storm(home, seed)


def test_twenty_thousand_files_while_it_is_stopped(home):
    _, store = home.project("app")
    _, last = home.project("last")
    daemon = Daemon(home)
    daemon.send(signal.SIGSTOP)
    for number in range(20_000):
        (store / f"{number}.md").write_text(str(number))
    (last / "after-the-overflow.md").write_text("a")
    daemon.send(signal.SIGCONT)
    daemon.sees("last", note_count=3)
    daemon.assert_index_equals_disk(120)


@pytest.mark.parametrize("limit", [8, 40])
def test_at_the_watch_limit_it_rescans_more_often_and_names_the_sysctl(home, limit):
    require_namespaces()
    trial = [
        "unshare",
        "--map-root-user",
        "sh",
        "-c",
        "echo 9 > /proc/sys/user/max_inotify_watches",
    ]
    require_working("a watch limit for each namespace", *trial)
    for number in range(5):
        home.project(f"early{number}")
    script = f'echo {limit} > /proc/sys/user/max_inotify_watches && exec "$@"'
    limited = ["unshare", "--map-root-user", "sh", "-c", script, "sh", *home.command("run")]
    daemon = Daemon(home, command=limited)
    assert ("fs.inotify.max_user_watches" in warnings(home)) == (limit == 8)
    stores = [home.project(f"late{number}")[1] for number in range(20)]
    eventually(lambda: "fs.inotify.max_user_watches" in warnings(home))
    home.run("scan")
    for store in stores:
        (store / "unwatched.md").write_text("a")
    daemon.assert_index_equals_disk()


@pytest.mark.usefixtures("either_observer")
def test_the_root_may_be_missing_deleted_recreated_and_renamed(home):
    daemon = Daemon(home)
    for take_away in (shutil.rmtree, lambda root: root.rename(home.path / "aside")):
        _, store = home.project("app")
        daemon.sees("app", status="EXISTING")
        take_away(home.root)
        daemon.sees("app", status="REMOVED")
    (home.path / "aside").rename(home.root)
    daemon.sees("app", status="EXISTING")
    (store / "new.md").write_text("a")
    daemon.assert_index_equals_disk()


def test_an_unreadable_root_is_reported_and_watched_once_it_is_readable(home):
    _, store = home.project("app")
    home.prefix = [*without_privileges(), *home.prefix]
    home.run("scan")
    home.root.chmod(0)
    daemon = Daemon(home)
    daemon.sees("app", reason="unreadable", note_count=2)
    assert "cannot be read" in warnings(home)
    home.root.chmod(0o700)
    home.run("scan")
    (store / "new.md").write_text("a")
    daemon.assert_index_equals_disk()


def test_a_hung_mount_makes_one_store_offline_and_the_daemon_still_stops(home):
    require_working("libfuse 2", sys.executable, "-c", "import fuse")
    require_working("/dev/fuse", "sh", "-c", ": <> /dev/fuse")
    mounts, flag = Mounts(home, as_root=True), home.path / "hang"
    server = CHECKOUT / "tests/support/hanging_filesystem.py"
    home.start([*mounts.enter, sys.executable, "-P", server, home.workspace("nas"), flag])
    eventually(lambda: not subprocess.call([*mounts.enter, "test", "-d", home.work / "nas/app"]))
    home.store("nas/app")
    other, store = home.project("local")
    daemon = Daemon(home)
    daemon.sees("nas/app", status="EXISTING")
    flag.touch()
    home.run("scan")
    daemon.sees("nas/app", status="UNRESOLVED", reason="offline")
    (store / "new.md").write_text("a")
    other.rmdir()
    daemon.sees("local", status="ORPHANED", note_count=3)
    daemon.assert_index_equals_disk()
    assert daemon.stop() == 0
    flag.unlink()
    assert home.verdict("nas/app")["status"] == "EXISTING"


def test_a_hung_mount_does_not_stall_the_summary_of_a_folders_move(home):
    require_working("libfuse 2", sys.executable, "-c", "import fuse")
    require_working("/dev/fuse", "sh", "-c", ": <> /dev/fuse")
    mounts, flag = Mounts(home, as_root=True), home.path / "hang"
    server = CHECKOUT / "tests/support/hanging_filesystem.py"
    home.start([*mounts.enter, sys.executable, "-P", server, home.workspace("nas"), flag])
    eventually(lambda: not subprocess.call([*mounts.enter, "test", "-d", home.work / "nas/app"]))
    for name in ("app", "shop", "blog"):
        home.project(f"src/{name}")
    home.run("scan")
    (home.work / "src/blog").rename(home.work / "blog")
    (home.work / "src").rename(home.work / "code")
    home.run("scan")
    (home.work / "code/blog").symlink_to(home.work / "nas/app")
    flag.touch()
    try:
        assert "~/w/src moved to ~/w/code, with 2 projects" in home.run("status", "--cached").stdout
    finally:
        flag.unlink()


def test_a_full_disk_leaves_nothing_half_written_and_it_recovers_alone(home):
    mounts = Mounts(home)
    mounts.tmpfs(home.data.parent, size="8m")
    _, store = home.project("app")
    inside = Path(f"/proc/{home.processes[0].pid}/root")
    filler = home.data.parent / "filler"
    home.data = inside / home.data.relative_to("/")
    daemon = Daemon(home)
    subprocess.run([*mounts.enter, "dd", "if=/dev/zero", f"of={filler}"], capture_output=True)
    for number in range(5):
        (store / f"{number}.md").write_bytes(os.urandom(300_000))
    eventually(lambda: "cannot update the index" in warnings(home))
    assert "full" in home.run("scan", code=1).stderr
    counted = home.verdict("app")["file_count"]
    assert counted == len(home.json("show", "app")["files"]) < 7
    mounts.run("rm", filler)
    eventually(lambda: home.verdict("app")["file_count"] == 7 and not warnings(home), 60)
    assert daemon.stop() == 0
    home.index = shutil.copy(home.data / "index.db", home.path)
    daemon.assert_index_equals_disk()


@pytest.mark.usefixtures("either_observer")
def test_an_index_damaged_under_a_running_daemon_is_recovered(home):
    workspace, store = home.project("app")
    Daemon(home).stop()
    began = home.sql("SELECT since FROM v_spans")
    daemon = Daemon(home)
    for suffix in ("", "-wal", "-shm"):
        with open(f"{home.index}{suffix}", "r+b") as stream:
            stream.write(b"garbage!" * (os.fstat(stream.fileno()).st_size // 8))
    (store / "new.md").write_text("a")
    eventually(lambda: "index was damaged" in daemon.log())
    assert "recovered from a backup" in " ".join(home.json("status")["warnings"])
    daemon.assert_index_equals_disk()
    assert home.sql("SELECT since FROM v_spans") == began


@pytest.mark.usefixtures("either_observer")
def test_an_index_deleted_under_a_running_daemon_is_made_again(home):
    home.project("app")
    _, store = home.project("second")
    daemon = Daemon(home)
    for file in home.data.glob("index.db*"):
        file.unlink()
    (store / "new.md").write_text("a")
    eventually(lambda: daemon.state()["scans_ended"] > 1)
    daemon.assert_index_equals_disk()


def test_an_index_deleted_just_before_the_daemon_reads_it_is_made_again(home):
    home.project("app")
    # Keeping conversations makes it read the index a few seconds after it starts.
    home.configure('rescan_every = "10s"\n[sessions]\nkeep = "365d"')
    daemon = Daemon(home)
    for file in home.data.glob("index.db*"):
        file.unlink(missing_ok=True)
    eventually(lambda: daemon.state()["scans_ended"] > 1 or daemon.process.poll() is not None)
    assert daemon.process.poll() is None, daemon.log()
    daemon.assert_index_equals_disk()


@pytest.fixture
def _no_faketime_litter(home):
    """A killed process leaves these behind, and faketime fails in the next one with its pid."""
    yield
    for process in home.processes:
        for name in ("faketime_shm", "sem.faketime_sem"):
            Path(f"/dev/shm/{name}_{process.pid}").unlink(missing_ok=True)


@pytest.mark.parametrize("jump", ["+30d", "-30d"])
@pytest.mark.usefixtures("_no_faketime_litter")
def test_after_the_clock_jumps_it_rescans_and_its_timer_still_runs(home, jump):
    require(library := glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1"), "needs libfaketime")
    workspace, _ = home.project("app")
    home.configure('rescan_every = "1s"')
    (clock := home.path / "clock").write_text("+0")
    faked = {"LD_PRELOAD": library[0], "FAKETIME_TIMESTAMP_FILE": str(clock)}
    daemon = Daemon(
        home, env=faked | {"FAKETIME_NO_CACHE": "1", "FAKETIME_FORCE_MONOTONIC_FIX": "0"}
    )
    clock.write_text(jump)
    seen = scans(home)
    eventually(lambda: scans(home) > seen + 4)
    workspace.rmdir()
    daemon.sees("app", status="ORPHANED")
    first, second = home.sql("SELECT since, until FROM v_spans ORDER BY id")
    assert first["since"] <= first["until"] == second["since"]
    assert home.json("status", "--orphaned-for", "1d")["stores"] == []
    daemon.assert_index_equals_disk()


def test_a_rescan_missed_while_it_was_frozen_is_made_up(home):
    home.configure('rescan_every = "1s"')
    daemon = Daemon(home)
    daemon.send(signal.SIGSTOP)
    seen = scans(home)
    home.project("app")
    subprocess.run(["sleep", "3"])  # the length of the suspend is the input
    daemon.send(signal.SIGCONT)
    eventually(lambda: scans(home) > seen + 1)
    daemon.assert_index_equals_disk()


@pytest.mark.parametrize(
    "oddity",
    [
        {"TZ": "UTC+3", "LANG": "C", "LC_ALL": "C"},
        {"TZ": "Nowhere/Land", "LC_ALL": "POSIX", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
    ],
)
def test_odd_zones_and_locales_change_nothing(home, oddity):
    home.env |= oddity
    home.project("项目é", {"笔记.md": "é"})
    daemon = Daemon(home)
    daemon.sees("项目é", status="EXISTING")
    assert "项目é" in home.run("status", "--all").stdout
    daemon.assert_index_equals_disk()


def test_nobody_sees_a_locked_database(home):
    home.project("steady")
    daemon = Daemon(home)
    commands = [["status"], ["scan"], ["log"], ["pin", "steady"], ["unpin", "steady"], ["history"]]
    with storm(home, 1), ThreadPoolExecutor(6) as threads:
        results = list(threads.map(lambda command: home.run(*command), commands * 3))
    assert [result.stderr for result in results if result.stderr] == []
    assert "locked" not in daemon.log()
    daemon.assert_index_equals_disk()


def test_several_first_scans_at_once_make_one_index(home):
    home.project("app")
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda _: home.json("status")["counts"]["stores"], range(4)))
    assert results == [1] * 4
    assert len(home.json("history")) == 1


@pytest.mark.usefixtures("either_observer")
def test_a_fifo_a_link_loop_and_a_gigabyte_are_listed_and_never_read(home):
    _, store = home.project("app")
    daemon = Daemon(home)
    os.mkfifo(store / "pipe.md")
    os.mkfifo(store.parent / "pipe.jsonl")
    (store / "loop.md").symlink_to("loop.md")
    (store / "zero.md").symlink_to("/dev/zero")
    with open(store / "huge.md", "wb") as stream:
        stream.truncate(1 << 30)
    daemon.assert_index_equals_disk()
    home.run("scan")
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    assert int(re.search(r"VmHWM:\s*(\d+)", status)[1]) < 200_000


def test_when_a_watcher_thread_dies_the_process_exits_for_systemd_to_restart_it(home):
    _, store = home.project("app")
    sabotage = "import ccmemd.daemon.events as e\ne.InStores.handle = lambda *_: 1 / 0"
    daemon = Daemon(home, command=[*program_after(sabotage), "run"])
    (store / "new.md").write_text("a")
    assert daemon.process.wait(30) == 1
    assert "a thread of the daemon died: division by zero" in daemon.log()
    Daemon(home).assert_index_equals_disk()


@pytest.mark.parametrize("what", ["data", "path"])
@pytest.mark.usefixtures("either_observer")
def test_it_exits_when_its_folder_is_renamed_and_makes_no_new_one(home, what):
    home.project("app")
    daemon, folder = Daemon(home), getattr(home, what)
    folder.rename(aside := folder.with_name("aside"))
    daemon.send(signal.SIGHUP)
    assert daemon.process.wait(30) == 1 and not folder.exists()
    aside.rename(folder)
    assert "lock file was moved" in daemon.log()


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM, signal.SIGINT], ids=repr)
def test_a_signal_that_comes_as_the_process_ends_does_not_change_its_exit_code(home, number):
    home.project("app")
    # Python frees this object after it has given up its signal handlers.
    last_moment = (
        "import os, signal, sys\n"
        "class Sender:\n"
        "    def __del__(self, send=signal.raise_signal, say=os.write):\n"
        f"        send({number:d})\n"
        "        say(2, b'outlived the signal')\n"
        "sys.sender = Sender()"
    )
    daemon = Daemon(home, command=[*program_after(last_moment), "run"])
    daemon.send(signal.SIGTERM)
    assert daemon.process.wait(30) == 0
    assert "outlived the signal" in daemon.log()
