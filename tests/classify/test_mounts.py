"""The cases that need real mounts."""

import os
import subprocess

import pytest

from tests.support.home import require, require_program
from tests.support.sandbox import Mounts

pytestmark = pytest.mark.slow


def outcome(home, workspace):
    verdict = home.verdict(workspace)
    return f"{verdict['status']} {verdict['reason']}"


@pytest.fixture
def drive(home):
    """A real ext4 volume that can be plugged in at any point, and unplugged."""
    require_program("mkfs.ext4")
    mounts, image = Mounts(home, as_root=True), home.path / "drive.img"
    subprocess.run(["mkfs.ext4", "-q", "-I", "256", image, "8M"], check=True, capture_output=True)
    trial = 'mount -o loop,ro "$0" "$1" && umount "$1"'
    mounts.require("ext4 on a loop device", "sh", "-c", trial, image, home.work)
    mounts.plug = lambda point: mounts.run("mount", "-o", "loop", image, point)
    return mounts


def test_an_unplugged_drive_is_offline_and_a_stub_on_its_mount_point_erases_nothing(home, drive):
    vault = home.workspace("vault")
    drive.plug(vault)
    drive.run("mkdir", vault / "app")
    home.store("vault/app")
    assert outcome(home, "vault/app") == "EXISTING present"
    drive.run("umount", vault)
    assert home.verdict("vault/app")["detail"] == "~/w/vault is not mounted"
    (vault / "app").mkdir()
    assert outcome(home, "vault/app") == "EXISTING present"
    (vault / "app").rmdir()
    assert outcome(home, "vault/app") == "UNRESOLVED offline"
    drive.plug(vault)
    assert outcome(home, "vault/app") == "EXISTING present"


def test_time_offline_counts_if_the_store_was_orphaned_on_both_sides(home, drive):
    vault = home.workspace("vault")
    drive.plug(vault)
    drive.run("mkdir", vault / "app")
    home.store("vault/app")
    home.run("scan")
    drive.run("rmdir", vault / "app")
    first = home.verdict("vault/app")["orphaned_since"]
    drive.run("umount", vault)
    assert home.json("status", "--orphaned-for", "5d", clock="+10d")["stores"] == []
    drive.plug(vault)
    [store] = home.json("status", "--orphaned-for", "30d", clock="+31d")["stores"]
    assert store["orphaned_since"] == first


def test_a_witnessed_workspace_deleted_from_a_mounted_drive_is_orphaned(home):
    require(os.path.isdir("/mnt"), "there is no /mnt to mount over")
    mounts = Mounts(home)
    mounts.tmpfs("/mnt")
    mounts.tmpfs("/mnt/d")
    mounts.run("mkdir", "/mnt/d/my-app")
    home.store("/mnt/d/my-app")
    assert outcome(home, "/mnt/d/my-app") == "EXISTING present"
    mounts.run("rmdir", "/mnt/d/my-app")
    assert outcome(home, "/mnt/d/my-app") == "ORPHANED missing"


def test_another_tmpfs_at_the_same_point_is_not_the_one_that_was_seen(home):
    mounts = Mounts(home)
    mounts.tmpfs(home.work / "scratch")
    mounts.run("mkdir", home.work / "scratch/app")
    home.store("scratch/app")
    assert outcome(home, "scratch/app") == "EXISTING present"
    mounts.tmpfs(home.work / "scratch")
    assert outcome(home, "scratch/app") == "UNRESOLVED offline"


def test_a_mount_over_a_workspace_is_no_deletion(home):
    mounts = Mounts(home)
    home.project("area/app")
    assert outcome(home, "area/app") == "EXISTING present"
    mounts.tmpfs(home.work / "area")
    assert outcome(home, "area/app") == "UNRESOLVED offline"


def test_an_unmounted_fstab_entry_is_offline(home):
    require(os.path.isfile("/etc/fstab"), "there is no /etc/fstab to mount over")
    mounts = Mounts(home, as_root=True)
    home.workspace("my nas/stray")
    home.store("my nas/app")
    (fstab := home.path / "fstab").write_text(f"nas:/ {home.work}/my\\040nas nfs noauto 0 0\n")
    assert outcome(home, "my nas/app") == "ORPHANED missing"
    mounts.run("mount", "--bind", fstab, "/etc/fstab")
    assert outcome(home, "my nas/app") == "UNRESOLVED offline"
    stub = home.workspace("my nas/app")
    assert outcome(home, "my nas/app") == "EXISTING present"
    stub.rmdir()
    assert outcome(home, "my nas/app") == "UNRESOLVED offline"


def test_a_device_boundary_is_a_doubt_by_name_unless_it_is_the_homes(home):
    mounts = Mounts(home)
    mounts.tmpfs(home.work / "disk")
    mounts.run("mkdir", home.work / "disk/app")
    home.store("disk/app", cwd=False)
    assert outcome(home, "disk/app") == "UNRESOLVED ambiguous"
    home.env |= {"HOME": str(home.work / "disk"), "CLAUDE_CONFIG_DIR": str(home.root)}
    assert outcome(home, "disk/app") == "EXISTING present"
    assert home.json("inventory")[0]["status"] == "UNRESOLVED"


def test_notes_on_an_unplugged_drive_are_not_deleted(home, drive):
    vault = home.workspace("vault")
    drive.plug(vault)
    drive.run("mkdir", vault / "notes")
    drive.write(vault / "notes/a.md", "a")
    home.workspace("app")
    home.transcript("app")
    home.folder_of("app").symlink_to(vault / "notes")
    assert outcome(home, "app") == "EXISTING present"
    drive.run("umount", vault)
    assert outcome(home, "app") == "UNRESOLVED offline"
    assert "deleted" not in [event["event"] for event in home.json("log")]
