"""A real daemon process, and the assertion that ends every test of one."""

import hashlib
import json
import os
import signal

from .home import eventually_passes


class Daemon:
    def __init__(self, home, *, command=None, env=None, wait=True):
        self.home = home
        self._log = home.path / "daemon.log"
        with open(self._log, "ab") as log:
            command = command or home.command("run")
            self.process = home.start(command, stdout=log, stderr=log, env=home.environment(env))
        if wait:
            eventually_passes(self._assert_watching, 60)

    def state(self):
        try:
            return json.loads((self.home.data / "daemon.lock").read_text())
        except (OSError, ValueError):
            return {}

    def log(self):
        return self._log.read_text(errors="replace")

    def send(self, number):
        self.process.send_signal(number)

    def stop(self, number=signal.SIGTERM):
        self.send(number)
        return self.process.wait(30)

    def sees(self, workspace, **expected):
        """Wait, without causing a scan, until the index says this of a workspace's store."""
        folder = str(self.home.folder_of(workspace))

        def assert_verdict():
            rows = self.home.sql("SELECT * FROM v_stores WHERE folder = ?", folder)
            wanted = {k: str(v) if isinstance(v, os.PathLike) else v for k, v in expected.items()}
            assert [{key: row[key] for key in wanted} for row in rows] == [wanted], self.log()

        eventually_passes(assert_verdict)

    def assert_index_equals_disk(self, seconds=60):
        eventually_passes(lambda: assert_index_equals_disk(self.home), seconds)

    def _assert_watching(self):
        if self.process.poll() is not None:
            raise RuntimeError(f"the daemon exited: {self.log()}")
        assert self.state().get("pid") == self.process.pid and self.state()["watching"], self.log()


def assert_index_equals_disk(home):
    """Every file of every project store, with the content of every note."""
    on_disk = {}
    for store in home.root.glob("projects/*/memory"):
        for folder, _, names in os.walk(store):
            for file in (os.path.join(folder, name) for name in names):
                size, digest = os.lstat(file).st_size, None
                is_plain = os.path.isfile(file) and not os.path.islink(file)
                if is_plain and file.endswith(".md") and size <= 10 << 20:
                    with open(file, "rb") as stream:
                        digest = hashlib.file_digest(stream, "sha256").hexdigest()
                on_disk[file] = size, digest
    rows = home.sql(
        """SELECT s.folder, f.file, f.size, c.digest FROM v_files f
        JOIN v_stores s ON s.id = f.store_id LEFT JOIN contents c ON c.digest = f.digest"""
    )
    indexed = {f"{r['folder']}/{os.fsdecode(r['file'])}": (r["size"], r["digest"]) for r in rows}
    differences = sorted(indexed.items() ^ on_disk.items(), key=str)
    assert not differences, f"{len(differences)} differ, such as {differences[:4]}"
    open_spans = home.sql(
        "SELECT store_id AS id, status FROM v_spans WHERE until IS NULL ORDER BY 1"
    )
    assert open_spans == home.sql("SELECT id, status FROM v_stores ORDER BY 1")
    assert home.sql("PRAGMA integrity_check") == [{"integrity_check": "ok"}]
