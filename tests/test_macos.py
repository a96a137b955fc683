"""What can be tested of macOS without a Mac: the product with its Linux calls switched off."""

import plistlib
import sys

import pytest

from tests.support import macos
from tests.support.home import require

pytestmark = pytest.mark.slow


@pytest.fixture
def programs(home):
    require(sys.platform == "linux", "the stand-ins for macOS are built on Linux")
    return macos.pretend(home)


@pytest.fixture
def app(home, programs):
    workspace, _ = home.project("app")
    home.run("scan")
    return workspace


def test_a_move_is_followed_across_new_disk_numbers_and_an_update(home, programs, app):
    (programs / "mount.disk").write_text("5")
    app.rename(home.work / "shop")
    assert home.verdict("app")["moved_to"] == str(home.work / "shop")
    home.run("relink", "--all", "--with-sessions", "--yes")
    assert home.json("search", "make")[0]["path"] == str(home.work / "shop")
    [witness, _] = home.sql("SELECT machine, volume FROM witnesses")
    assert witness["machine"].startswith("0A1B2C3D") and "DA7A0000" in witness["volume"]


@pytest.mark.parametrize("silent", ["ioreg", "diskutil", "mount"])
@pytest.mark.parametrize("from_the_start", [False, True])
def test_with_no_identity_a_missing_workspace_is_unresolved(home, programs, silent, from_the_start):
    workspace, _ = home.project("app")
    if not from_the_start:
        home.run("scan")
    (programs / silent).write_text("#!/bin/sh\nexit 1\n")
    assert not from_the_start or home.verdict("app")["status"] == "EXISTING"
    workspace.rmdir()
    assert home.verdict("app")["status"] == "UNRESOLVED"


def test_the_search_stays_out_of_guarded_folders_and_cleanup_says_so(home, app):
    (documents := home.path / "Documents").mkdir()
    app.rename(documents / "app")
    assert home.verdict("app")["reason"] == "missing"
    [removal] = home.json("cleanup", "--orphaned-for", "0s")["removable"]
    assert "macOS" in removal["checks"][0]
    home.project(documents / "known")
    home.run("scan")
    assert home.json("cleanup", "--orphaned-for", "0s")["held"][0]["why"] == "moved"


def test_a_desktop_notice_reaches_osascript_as_arguments(home, programs):
    home.configure("", notify="desktop = true")
    home.run("notify-test")
    *script, title, body, _ = (programs / "osascript.calls").read_text().split("\0")
    assert title == "A test notice from ccmemd" and body.startswith("This is how")
    assert title not in " ".join(script)


def test_installing_again_waits_for_the_old_agent_to_end(home, programs):
    (programs / "launchctl").write_text(
        """#!/bin/sh
        echo "$1" >> "$0.calls"
        [ "$1" = bootstrap ] || exec echo state = running
        [ "$(grep -c bootstrap "$0.calls")" -gt 3 ] && exit
        echo "Bootstrap failed: 5: Input/output error" >&2; exit 5
        """
    )
    assert "The daemon is watching" in home.run("service", "install").stdout
    assert (programs / "launchctl.calls").read_text().count("bootstrap") == 4


def test_the_service_is_a_launchd_agent(home, programs):
    file = home.path / "Library/LaunchAgents/ccmemd.plist"
    home.run("service", "install", env={"CLAUDE_CONFIG_DIR": "/a b/<c>"})
    agent = plistlib.loads(file.read_bytes())
    assert agent["ProgramArguments"][-1] == "run"
    assert agent["EnvironmentVariables"]["CLAUDE_CONFIG_DIR"] == "/a b/<c>"
    assert plistlib.loads(home.run("service", "print").stdout.encode())["Label"] == "ccmemd"
    home.run("service", "uninstall")
    calls = [line.split()[0] for line in (programs / "launchctl.calls").read_text().splitlines()]
    assert [call for call in calls if call != "print"] == ["bootout", "bootstrap", "bootout"]
    assert not file.exists()
