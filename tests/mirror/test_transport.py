"""A real sshd, and servers that hang or refuse, all on loopback."""

import getpass
import http.server
import os
import shutil
import socket
import subprocess
import threading

import pytest

from ccmemd.mirror import transport
from tests.support.home import eventually, require, require_program

from .conftest import STORE, TOPICS, exchange, git

pytestmark = pytest.mark.slow
SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")


@pytest.fixture
def silent_server():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        yield server


@pytest.fixture
def sshd(home, remote, monkeypatch):
    """The repository's URL, and a function that chooses the key that git's ssh offers."""
    require(SSHD, "sshd is not installed")
    require_program("ssh", "ssh-keygen")
    if os.getuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)  # which sshd demands of root
    (folder := home.path.parent / "ssh").mkdir()
    for name, passphrase in (("host", ""), ("known", ""), ("unknown", ""), ("locked", "phrase")):
        command = ["ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", folder / name]
        subprocess.run(command, check=True)
    keys = {file.stem: file.read_text() for file in folder.glob("*.pub")}
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "authorized").write_text(keys["known"] + keys["locked"])
    (folder / "hosts").write_text(f"[127.0.0.1]:{port} {keys['host']}")
    (folder / "config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {folder}/authorized\nPasswordAuthentication no\nPermitUserRC no\n"
        f"KbdInteractiveAuthentication no\nUsePAM yes\nSetEnv HOME={folder}\n"
    )
    with open(log := folder / "log", "wb") as stream:
        home.start([SSHD, "-D", "-e", "-f", folder / "config"], stderr=stream)
    eventually(lambda: "listening" in log.read_text())

    def offer(key):
        options = (
            f"-o IdentitiesOnly=yes -o IdentityAgent=none -o UserKnownHostsFile={folder}/hosts"
        )
        monkeypatch.setenv("GIT_SSH_COMMAND", f"ssh -F none -i {folder}/{key} {options}")

    offer("known")
    return f"ssh://{getpass.getuser()}@127.0.0.1:{port}{remote}", offer


def test_notes_travel_over_ssh_and_git_never_asks_unattended(machine, sshd, monkeypatch):
    (url, offer), ada, bob = sshd, machine("ada"), machine("bob")
    ada.home.project("app", STORE)
    bob.home.workspace("app")
    ada.join(url)
    bob.join(url)
    bob.edit(TOPICS[0], "Line 1", "Over SSH")
    (asker := ada.home.path / "ask").write_text('#!/bin/sh\ntouch "$0.asked"\necho phrase\n')
    asker.chmod(0o755)
    monkeypatch.setenv("SSH_ASKPASS", str(asker))
    monkeypatch.setenv("SSH_ASKPASS_REQUIRE", "force")
    for key in ("unknown", "locked"):
        offer(key)
        assert "Permission denied" in bob.run(code=1).text
    assert not asker.with_suffix(".asked").exists()
    offer("known")
    exchange(bob, ada)
    assert ada.notes() == bob.notes() and "Over SSH" in ada.notes()[TOPICS[0]]


def test_a_server_that_never_answers_is_given_up(machine, silent_server, monkeypatch):
    monkeypatch.setattr(transport, "SILENT_SECONDS", 1)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    url = f"http://127.0.0.1:{silent_server.getsockname()[1]}/memory.git"
    assert "did not answer" in machine("ada")("mirror", "init", url, "--yes", code=1).text


def test_git_ends_when_ccmemd_is_killed(home, silent_server):
    url = f"http://127.0.0.1:{silent_server.getsockname()[1]}/memory.git"
    process = home.start(home.command("mirror", "init", url, "--yes"), stdin=subprocess.DEVNULL)
    with silent_server.accept()[0] as connection:
        process.kill()
        connection.settimeout(20)
        while connection.recv(4096):  # it times out unless git hangs up
            pass


def test_credentials_in_a_url_are_never_printed(machine, monkeypatch):
    class Refusing(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for user in ("ada:hunter2pass", "hunter2pass"):
            url = f"http://{user}@127.0.0.1:{server.server_port}/memory.git"
            said = machine("ada")("mirror", "init", url, "--yes", code=1).text
            assert "cannot read http://127.0.0.1" in said and "hunter2" not in said
        server.shutdown()


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://ada:p@s/s@example.com/m.git?token=x", "https://example.com/m.git"),
        ("ssh://ada:secret@example.com:22/m.git", "ssh://ada@example.com:22/m.git"),
        ("git@example.com:ada/m.git", "git@example.com:ada/m.git"),
    ],
)
def test_an_address_is_shown_without_its_credentials(url, shown):
    assert transport.shown_url(url) == shown


@pytest.mark.parametrize("is_empty", [True, False])
def test_a_sha_256_repository_is_refused_at_once(machine, remote, is_empty):
    ada, modern = machine("ada"), remote.with_name("modern.git")
    git(remote.parent, "init", "--bare", "--object-format=sha256", "-b", "main", modern)
    if not is_empty:
        commit = git(modern, "commit-tree", "-m", "First", git(modern, "mktree", input=""))
        git(modern, "update-ref", "HEAD", commit)
    assert "is a SHA-256 repository" in ada("mirror", "init", modern, "--yes", code=1).text
    assert ada.status()["remote"] is None


def test_a_repository_of_another_user_is_refused_with_gits_remedy(machine, remote):
    require(os.geteuid() == 0, "only root can give a folder away")
    ada = machine("ada")
    ada.home.project("app")
    subprocess.run(["chown", "-R", "65534", remote], check=True)
    said = ada.home.run("mirror", "init", remote, "--yes", code=1).stderr
    assert "dubious ownership" in said
    remedy = said[said.index("git config") :].strip()
    subprocess.run(remedy, shell=True, env=ada.home.env, check=True)
    assert "Sent from" in ada.join(remote).text
