"""A notify command that keeps what it is given."""

import json


class Inbox:
    def __init__(self, home):
        self._home = home
        self._file = home.path / "notices.jsonl"
        self._file.touch()
        self.broken = home.path / "broken"
        self.configure()

    def configure(self, *, grace="0s", script=None, more=""):
        script = script or 'if [ -e "$1" ]; then echo not now >&2; exit 3; fi; cat >> "$0"'
        command = json.dumps(["sh", "-c", script, str(self._file), str(self.broken)])
        self._home.configure(
            "", notify=f'desktop = false\ngrace = "{grace}"\ncommand = {command}\n{more}'
        )

    def read(self):
        return [json.loads(line) for line in self._file.read_text().splitlines()]

    def summary(self):
        """Each notice's kind, and the last part of each store's name."""
        return [
            (notice["kind"], *sorted(s["name"].rpartition("-")[2] for s in notice["stores"]))
            for notice in self.read()
        ]
