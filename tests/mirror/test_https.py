"""Git's own HTTP backend behind TLS and a password, on loopback."""

import base64
import http.server
import os
import ssl
import subprocess
import threading

import pytest

from tests.support.home import require_program

from .conftest import STORE, TOPICS, exchange, git

pytestmark = pytest.mark.slow
LOGIN = "ada:hunter2pass"


class Backend(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers["Authorization"] != f"Basic {base64.b64encode(LOGIN.encode()).decode()}":
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.send_header("Content-Length", "0")
            self.end_headers()
            return
        path, _, query = self.path.partition("?")
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": self.server.folder,
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "ada",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        done = subprocess.run(
            ["git", "http-backend"], env=environment, input=body, capture_output=True, check=True
        )
        length = len(done.stdout.partition(b"\r\n\r\n")[2])
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n%s" % (length, done.stdout))

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def address(remote, monkeypatch):
    require_program("openssl")
    key, certificate = remote.with_name("key.pem"), remote.with_name("certificate.pem")
    request = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=127.0.0.1",
        "-addext",
    ]
    files = ["-keyout", key, "-out", certificate]
    subprocess.run(
        [*request, "subjectAltName=IP:127.0.0.1", *files], check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("GIT_SSL_CAINFO", str(certificate))
    with http.server.HTTPServer(("127.0.0.1", 0), Backend) as server:
        server.folder = remote.parent
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_notes_travel_over_https_with_a_password_in_the_url_or_from_a_helper(
    machine, remote, address
):
    ada, bob, url = machine("ada"), machine("bob"), f"https://{address}/memory.git"
    ada.home.project("app", STORE)
    bob.home.workspace("app")
    ada.join(f"https://{LOGIN}@{address}/memory.git")
    assert "prompts disabled" in bob("mirror", "init", url, "--yes", code=1).text
    (bob.home.path / ".gitconfig").write_text("[credential]\nhelper = store\n")
    (bob.home.path / ".git-credentials").write_text(f"https://{LOGIN}@{address}\n")
    bob.join(url)
    bob.edit(TOPICS[0], "Line 1", "Over HTTPS")
    exchange(bob, ada)
    assert ada.notes() == bob.notes() and "Over HTTPS" in ada.notes()[TOPICS[0]]
    assert ada.status()["remote"] == url and "hunter2" not in git(remote, "log", "-p")
