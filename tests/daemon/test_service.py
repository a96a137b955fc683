import os
import shutil
import signal
import socket
import subprocess

import pytest

from ccmemd.disk import locks
from tests.support.daemon import Daemon
from tests.support.home import CHECKOUT, PROGRAM, require_working

pytestmark = pytest.mark.slow


def complaints_about(home, unit):
    require_working("systemd 250", "systemd-analyze", "--recursive-errors=no", "--version")
    (file := home.path / "ccmemd.service").write_text(unit)
    result = subprocess.run(
        ["systemd-analyze", "--user", "verify", "--recursive-errors=no", file],
        env=home.environment({"XDG_RUNTIME_DIR": str(home.workspace("run"))}),
        capture_output=True,
        text=True,
    )
    return result.stderr if result.returncode else ""


def test_the_shipped_unit_is_valid_and_hides_nothing_from_the_daemon(home):
    unit = (CHECKOUT / "systemd/ccmemd.service").read_text()
    (home.path / ".local/bin").mkdir(parents=True)
    shutil.copy(PROGRAM, home.path / ".local/bin")
    assert complaints_about(home, unit) == ""
    assert complaints_about(home, unit.replace("Nice=", "Niec=")) != ""
    assert not [line for line in unit.splitlines() if line.startswith(("Private", "Protect"))]


@pytest.mark.parametrize("folder", ["my 100% bin", "it's $HOME é"])
def test_the_printed_unit_names_this_program_and_these_folders(home, folder):
    home.prefix = [shutil.copy(PROGRAM, home.workspace(folder))]
    unit = home.run("service", "print", env={"CLAUDE_CONFIG_DIR": "/a b/50%"}).stdout
    assert complaints_about(home, unit) == ""
    assert 'Environment="CLAUDE_CONFIG_DIR=/a b/50%%"' in unit
    assert f'Environment="XDG_DATA_HOME={home.path}/.local/share"' in unit
    assert f'"{home.work}/{folder[:3]}' in unit


def test_with_no_user_manager_install_names_the_alternatives_and_writes_nothing(home):
    error = home.run("service", "install", code=1).stderr
    assert "ccmemd run" in error and "ccmemd scan" in error
    assert not (home.path / ".config/systemd").exists()
    assert "not installed" in home.run("service", "uninstall").stdout


def test_it_reports_ready_once_watching_and_feeds_the_watchdog_only_while_it_works(home):
    home.project("app")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(address := str(home.path / "notify"))
        manager.settimeout(30)

        def wait_for(message):
            while manager.recv(100) != message:
                pass

        variables = {"NOTIFY_SOCKET": address, "WATCHDOG_USEC": "400000"}
        daemon = Daemon(home, env=variables, wait=False)
        wait_for(b"READY=1")
        assert daemon.state()["watching"]
        for _ in range(3):
            wait_for(b"WATCHDOG=1")
        locks.lock(blocker := locks.open_private(home.data / "writer.lock"))
        daemon.send(signal.SIGHUP)
        manager.settimeout(2)
        with pytest.raises(TimeoutError):
            for _ in range(200):
                manager.recv(100)
        os.close(blocker)
        manager.settimeout(30)
        wait_for(b"WATCHDOG=1")
        assert daemon.stop() == 0
        wait_for(b"STOPPING=1")
