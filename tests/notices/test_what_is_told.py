import shutil

import pytest

from tests.support.daemon import Daemon
from tests.support.home import eventually
from tests.support.sandbox import Mounts

pytestmark = pytest.mark.slow


def many_notes(number):
    return {f"{n}.md": f"note {n}" for n in range(number)}


def test_one_notice_for_each_orphaning_and_only_a_return_arms_it_again(home, inbox):
    workspace, _ = home.project("app", {"a.md": "private words"})
    home.run("scan")
    workspace.rmdir()
    home.run("scan")
    workspace.write_text("a doubt in between")
    home.run("scan")
    workspace.unlink()
    home.run("scan")
    [notice] = inbox.read()
    assert notice["body"] == "~/w/app is gone and left 1 note behind.\nRun: ccmemd show ~/w/app"
    name = home.folder_of("app").parent.name
    assert notice["stores"] == [{"name": name, "path": str(workspace), "moved_to": None}]
    workspace.mkdir()
    home.run("scan")
    workspace.rename(home.work / "shop")
    home.run("scan")
    _, again = inbox.read()
    assert again["id"] != notice["id"]
    assert again["stores"][0]["moved_to"] == str(home.work / "shop")
    assert "ccmemd relink ~/w/app" in again["body"]


def test_the_first_scans_orphans_make_one_digest_and_one_reminder(home, inbox):
    for name in ("a", "b", "c", "kept"):
        home.store(name)
    home.run("pin", "~/w/kept")
    assert inbox.read() == []
    for clock in (None, "+29d"):
        home.run("scan", clock=clock)
    assert inbox.summary() == [("orphaned", "a", "b", "c")]
    for clock in ("+31d", "+70d"):
        home.run("scan", clock=clock)
    assert inbox.summary()[1:] == [("reminder", "a", "b", "c")]


def test_a_store_first_announced_after_thirty_days_gets_no_reminder_on_top(home, inbox):
    home.store("app")
    home.run("status")
    for _ in range(2):
        home.run("scan", clock="+40d")
    assert inbox.summary() == [("orphaned", "app")]


def test_scan_waits_out_the_grace_period(home, inbox):
    inbox.configure(grace="1h")
    home.store("app")
    home.run("scan")
    assert inbox.read() == []
    home.run("scan", clock="+2h")
    assert inbox.summary() == [("orphaned", "app")]


def test_the_daemon_says_nothing_of_a_re_clone_an_unplugged_drive_or_a_restart(home, inbox):
    inbox.configure(grace="4s")
    mounts = Mounts(home)
    mounts.tmpfs(home.work / "drive")
    mounts.run("mkdir", home.work / "drive/plugged")
    home.store("drive/plugged")
    cloned, last = home.project("cloned")[0], home.project("last")[0]
    for name in "abc":
        home.project(f"group/{name}")
    daemon = Daemon(home)
    cloned.rmdir()
    daemon.sees("cloned", status="ORPHANED")
    cloned.mkdir()
    mounts.run("umount", home.work / "drive")
    for name in "abc":
        (home.work / "group" / name).rmdir()
        daemon.sees(f"group/{name}", status="ORPHANED")
    eventually(lambda: inbox.read() and not home.sql("SELECT * FROM deliveries"))
    daemon.stop()
    Daemon(home)
    last.rmdir()
    eventually(lambda: len(inbox.read()) > 1)
    assert inbox.summary() == [("orphaned", "a", "b", "c"), ("orphaned", "last")]


@pytest.mark.parametrize(
    ("had", "lost", "told"), [(40, 23, True), (2, 2, True), (6, 3, True), (40, 4, False)]
)
def test_losing_many_notes_at_once_sends_one_notice(home, inbox, had, lost, told):
    _, store = home.project("app", many_notes(had))
    home.run("scan")
    for number in range(lost):
        (store / f"{number}.md").unlink()
    for _ in range(2):
        home.run("scan")
    expected = f"~/w/app lost {lost} of {had} notes.\nRun: ccmemd restore ~/w/app"
    assert [notice["body"] for notice in inbox.read()] == [expected] * told


def test_notes_that_went_with_their_workspace_are_no_loss(home, inbox):
    workspace, store = home.project("app", many_notes(20))
    home.run("scan")
    shutil.rmtree(workspace)
    shutil.rmtree(store)
    home.run("scan")
    assert inbox.read() == []


def test_the_daemon_tells_of_notes_deleted_one_by_one_once(home, inbox):
    inbox.configure(grace="3s")
    _, store = home.project("app", many_notes(14))
    daemon = Daemon(home)
    for number in range(12):
        (store / f"{number}.md").unlink()
        daemon.sees("app", note_count=13 - number)
    [notice] = eventually(lambda: inbox.read())
    assert "lost 12 of 14" in notice["body"]


def test_crossing_the_load_limit_sends_one_notice_each_time(home, inbox):
    _, store = home.project("app")
    for lines, notices in ((100, 0), (201, 1), (250, 1), (100, 1), (300, 2)):
        (store / "MEMORY.md").write_text("- a line\n" * lines)
        home.run("scan")
        assert inbox.summary() == [("overflow", "app")] * notices


def test_a_recovered_index_is_announced_once(home, inbox):
    home.project("app")
    home.run("scan")
    home.index.write_bytes(b"garbage" * 1000)
    for _ in range(2):
        home.run("scan")
    assert inbox.summary() == [("recovery",)]
