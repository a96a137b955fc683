import http.server
import json
import signal
import subprocess
import threading

import pytest

from tests.support.daemon import Daemon
from tests.support.home import eventually, require_program

pytestmark = pytest.mark.slow


@pytest.fixture
def server():
    """An Apprise URL on the loopback, with the bodies that it received."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            listener.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(listener.status)
            self.end_headers()

    listener = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    listener.bodies, listener.status = [], 200
    listener.setting = f'urls = ["json://127.0.0.1:{listener.server_port}/secret-token"]'
    threading.Thread(target=listener.serve_forever, daemon=True).start()
    yield listener
    listener.shutdown()
    listener.server_close()


def test_only_the_channel_that_failed_is_retried_and_status_shows_it(home, inbox, server):
    inbox.configure(more=server.setting)
    inbox.broken.touch()
    home.store("app")
    for _ in range(2):
        home.run("scan")
    assert "by command keep failing (1 waiting): sh exited with 3: not now" in " ".join(
        home.run("status").stdout.split()
    )
    inbox.broken.unlink()
    home.run("scan")
    assert [body["message"] for body in server.bodies] == [n["body"] for n in inbox.read()]
    assert len(server.bodies) == 1
    assert home.json("status")["warnings"] == []


def test_a_notice_that_is_no_longer_true_is_dropped(home, inbox):
    inbox.broken.touch()
    for name in ("back", "gone"):
        home.store(name)
    home.run("scan")
    home.workspace("back")
    inbox.broken.unlink()
    home.run("scan")
    assert inbox.summary() == [("orphaned", "gone")]


def test_a_notice_survives_a_crash_and_keeps_its_id(home, inbox):
    inbox.configure(script='cat >> "$0"; [ ! -e "$1" ]')
    inbox.broken.touch()
    home.store("app")
    daemon = Daemon(home)
    eventually(lambda: len(inbox.read()) >= 2)
    daemon.stop(signal.SIGKILL)
    inbox.broken.unlink()
    Daemon(home)
    eventually(lambda: not home.sql("SELECT * FROM deliveries"))
    assert len({notice["id"] for notice in inbox.read()}) == 1


def test_a_hung_command_delays_nothing_else(home, inbox, server):
    inbox.configure(script='cat >> "$0"; exec sleep 600', more=f'timeout = "10m"\n{server.setting}')
    home.store("gone")
    workspace, _ = home.project("app")
    daemon = Daemon(home)
    eventually(lambda: inbox.read() and server.bodies)
    workspace.rmdir()
    eventually(lambda: len(server.bodies) == 2)
    assert daemon.stop() == 0


def test_notify_test_reports_on_each_channel_and_shows_no_token(home, inbox, server):
    inbox.configure(more=server.setting)
    assert [one["sent"] for one in home.json("notify-test")] == [True, True]
    assert inbox.summary() == [("test",)] and len(server.bodies) == 1
    server.status = 500
    home.configure("", notify=f'command = ["sleep", "600"]\ntimeout = "3s"\n{server.setting}')
    report = home.run("notify-test", code=1).stdout
    assert report.count("failed") == 3
    assert "timed out after 3 s" in report and "no desktop session" in report
    assert "secret-token" not in report


def test_a_desktop_notice_waits_for_the_server_and_stays_text(home):
    require_program("Xvfb", "dbus-daemon", "dunst", "dunstctl")
    pipe = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    address = f"--address=unix:path={home.path}/bus"
    bus = home.start(["dbus-daemon", "--session", "--nofork", "--print-address", address], **pipe)
    home.env["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().strip()
    home.configure("", notify='grace = "0s"')
    (home.path / ".config/dunst").mkdir()
    (home.path / ".config/dunst/dunstrc").write_text("[global]\nmarkup = full\n")
    home.store("<b>a&b")
    Daemon(home)
    eventually(lambda: home.sql("SELECT * FROM v_failing_channels"))
    screen = home.start(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], **pipe)
    home.env["DISPLAY"] = f":{screen.stdout.readline().strip()}"
    home.start(["dunst"], **pipe)
    eventually(lambda: not home.sql("SELECT * FROM deliveries"), 60)

    def shown():
        subprocess.run(["dunstctl", "close-all"], env=home.env, check=True)
        return json.loads(subprocess.check_output(["dunstctl", "history"], env=home.env))["data"][0]

    [notice] = eventually(lambda: shown())
    assert notice["summary"]["data"] == "A memory store is orphaned"
    assert "~/w/&lt;b&gt;a&amp;b is gone" in notice["body"]["data"]
    screen.terminate()
    screen.wait()
