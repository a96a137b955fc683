"""A saved script goes stale: each test changes one thing, and the store must stay."""

import os
import shutil

import pytest

from ccmemd.cleanup.guard import verify
from ccmemd.errors import Failure
from ccmemd.index.read import Reader
from tests.support.daemon import Daemon
from tests.support.sandbox import Mounts

from .scripts import orphans, proposal, removing_lines, run_script, scan, script_text

pytestmark = pytest.mark.slow


def bring_back(home, store):
    home.workspace("my-app")


def make_a_twin(home, store):
    home.workspace("my_app")


def add_a_file(home, store):
    (store / "photo.png").write_bytes(b"new")


def edit_and_keep_size_and_mtime(home, store):
    before = (note := store / "build-tool.md").stat()
    note.write_text(note.read_text().upper())
    os.utime(note, ns=(before.st_atime_ns, before.st_mtime_ns))


def link_to_it(home, store):
    home.workspace("live")
    home.transcript("live")
    home.folder_of("live").symlink_to(store)


def replace_with_a_link(home, store):
    store.rename(home.path / "dotfiles")
    store.symlink_to(home.path / "dotfiles")


def pin(home, store):
    home.run("pin", "~/w/my-app")


def point_a_setting_at_it(home, store):
    workspace, _ = home.project("live")
    (workspace / ".claude").mkdir()
    (workspace / ".claude/settings.json").write_text(f'{{"autoMemoryDirectory": "{store}"}}')


def come_and_go(home, store):
    home.workspace("my-app")
    scan()
    (home.work / "my-app").rmdir()


def lose_the_index(home, store):
    shutil.rmtree(home.data)


def spoil_the_config(home, store):
    home.configure("not toml")


ON_DISK = [
    *(bring_back, make_a_twin, add_a_file, edit_and_keep_size_and_mtime),
    *(link_to_it, replace_with_a_link),
]
OTHERS = [pin, point_a_setting_at_it, come_and_go, lose_the_index, spoil_the_config]


@pytest.mark.parametrize("change", [bring_back, add_a_file, *OTHERS])
def test_a_stale_script_keeps_the_store_and_says_why(home, change):
    (store,) = orphans(home, "my-app")
    text = script_text()
    change(home, store)
    result = run_script(home, text)
    assert (store / "MEMORY.md").exists()
    assert result.returncode == 1 and result.stderr.startswith("ccmemd: ")


@pytest.mark.parametrize("change", ON_DISK)
def test_a_guard_sees_a_change_that_no_scan_has_seen(home, change):
    (store,) = orphans(home, "my-app")
    (removal,) = proposal().removals
    with Reader() as reader:
        assert verify(reader, str(store), removal.seal).label == "~/w/my-app"
        change(home, store)
        with pytest.raises(Failure, match="kept ~/w/my-app"):
            verify(reader, str(store), removal.seal)


def test_a_new_transcript_keeps_a_project_folder(home):
    (store,) = orphans(home, "my-app")
    text = script_text(with_transcripts=True)
    home.transcript("my-app")
    assert run_script(home, text).returncode == 1 and store.exists()


def test_one_refusal_stops_no_other_line_and_a_script_scans_once(home):
    first, *others = orphans(home, "a", "b", "c", "d")
    text = script_text()
    home.workspace("a")
    last_scan = home.sql("SELECT max(id) AS id FROM v_scans")[0]["id"]
    result = run_script(home, text)
    assert "kept ~/w/a: it is EXISTING" in result.stderr
    assert first.exists() and not any(store.exists() for store in others)
    assert len(home.sql("SELECT * FROM v_scans WHERE id > ?", last_scan)) == 1


def test_the_guard_uses_the_index_that_wrote_the_script_whatever_the_shell_has(home):
    kept, removed = orphans(home, "kept", "removed")
    text = script_text()
    home.run("pin", "~/w/kept")
    elsewhere = str(home.path / "elsewhere")
    names = ("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR")
    run_script(home, text, env={"PATH": os.defpath} | dict.fromkeys(names, elsewhere))
    assert kept.exists() and not removed.exists() and not os.path.exists(elsewhere)


def test_a_refusal_that_cannot_be_printed_is_still_a_refusal(home):
    (store,) = orphans(home, "my-app")
    text = script_text()
    add_a_file(home, store)
    reading, writing = os.pipe()
    os.close(reading)
    result = run_script(home, text, stdout=writing, stderr=writing)
    os.close(writing)
    assert result.returncode == 1 and store.exists()


def test_a_line_pointed_at_another_store_removes_nothing(home):
    one, other = orphans(home, "one", "two")
    line = removing_lines(script_text())[0]
    assert "has changed" in run_script(home, line.replace(str(one), str(other))).stderr
    assert one.exists() and other.exists()


def test_the_script_works_beside_a_daemon(home):
    back, gone = orphans(home, "back", "gone")
    daemon = Daemon(home)
    text = home.run("cleanup").stdout
    home.workspace("back")
    run_script(home, text)
    assert back.exists() and not gone.exists()
    daemon.sees("gone", status="REMOVED")
    daemon.assert_index_equals_disk()


def test_a_store_whose_drive_has_been_unplugged_since_is_kept(home):
    mounts = Mounts(home)
    mounts.tmpfs(drive := home.workspace("drive"))
    mounts.run("mkdir", drive / "app")
    store = home.store("drive/app")
    home.run("scan")
    mounts.run("rmdir", drive / "app")
    text = home.run("cleanup", "--orphaned-for", "0s").stdout
    assert len(removing_lines(text)) == 1
    result = run_script(home, text)  # outside the namespace, where the drive is not mounted
    assert "UNRESOLVED (offline)" in result.stderr and store.exists()


def test_a_store_with_a_mount_inside_it_is_never_listed(home):
    (store,) = orphans(home, "app")
    Mounts(home).tmpfs(store / "attached")
    listed = home.json("cleanup")
    assert listed["removable"] == [] and "is a mount point" in listed["held"][0]["detail"]
