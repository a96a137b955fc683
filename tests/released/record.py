"""Record what this release writes: `python -m tests.released.record`.

It runs in a mount namespace of its own, where /home/ada and the machine id are made up.
"""

import contextlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

from ccmemd import __version__
from tests.support.home import Home

HOME = "/home/ada"
QUERIES = (["status", "--all"], ["history"], ["log"], ["show", "api"], ["search", "--deleted", "a"])


def play(home):
    """Something for every table: each status, versions, a relink, a pin, a word and a notice."""
    home.configure("", notify='desktop = false\ngrace = "0s"\ncommand = ["false"]')
    _, api = home.project("api", {"MEMORY.md": "- [A](a.md)\n", "a.md": "a first", "b.md": "a b"})
    (api / os.fsdecode(b"caf\xe9.md")).write_text("a 中文 note\r\n")
    old, spike = home.project("old")[0], home.project("spike")[0]
    _, removed = home.project("removed", {"kept.md": "a removed store"})
    home.store("/mnt/stick/photos"), home.store("/mnt/retired/app"), home.prompt_history("api")
    (agent := home.root / "agent-memory/reviewer").mkdir(parents=True)
    (agent / "MEMORY.md").write_text("- [Gone](gone.md)\n")
    home.run("scan")
    (api / "a.md").write_text("a second")
    (api / "b.md").unlink()
    old.rename(home.work / "shop"), spike.rmdir(), shutil.rmtree(removed)
    home.run("relink", "old", "--yes")
    home.run("pin", "spike", "--reason", "on the archive disk")
    home.run("resolve", "retired", "--gone")
    home.run("scan")
    home.run("note", "add", "A note to undo", "--store", "api", "--yes")


def record(folder):
    play(home := Home(HOME))
    folder.mkdir()
    home.run("export", "api", "-o", folder / "bundle.zip", "--yes")
    with contextlib.closing(sqlite3.connect(home.index)) as index:
        (folder / "index.sql").write_text("\n".join(index.iterdump()) + "\n", "utf-8")
    answers = {" ".join(query): home.json(*query, "--cached") for query in QUERIES}
    (folder / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")


if __name__ == "__main__":
    if sys.argv[1:] == ["inside"]:
        record(Path(__file__).with_name(__version__))
    else:
        steps = "mount -t tmpfs home /home && echo 0123456789abcdef >/home/id"
        steps += ' && mount --bind /home/id /etc/machine-id && exec "$@"'
        again = [sys.executable, "-m", __spec__.name, "inside"]
        subprocess.run(["unshare", "-rm", "sh", "-c", steps, "-", *again], check=True)
