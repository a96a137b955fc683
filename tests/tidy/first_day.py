"""Workspaces that went before ccmemd came."""

import json
import os
import time

from ccmemd.text.times import DAY
from tests.support.stores import git

FILES = ["src/ledger/postings.py", "src/ledger/rounding.py", "tools/reconcile.sh"]
STOCK = ["README.md", "package.json", "src/index.ts"]


def backdate(store, days):
    moment = time.time() - days * DAY
    for file in store.parent.rglob("*"):
        if file.is_file():  # a folder that is older than its birth is a copy from elsewhere
            os.utime(file, (moment, moment))


def lost(home, name, files=FILES, *, branch="main", days_ago=200):
    """The store of a workspace that is not there, whose session edited these files."""
    store = home.store(name, {"MEMORY.md": f"- [N](n.md) — {name}\n", "n.md": name}, cwd=False)
    uses = [{"input": {"file_path": str(home.work / name / file)}} for file in files]
    home.transcript(name, records=[{"gitBranch": branch, "message": {"content": uses}}])
    backdate(store, days_ago)
    return store


def folder(home, name, files=FILES, *, branch=None):
    path = home.workspace(name)
    for file in files:
        (path / file).parent.mkdir(parents=True, exist_ok=True)
        (path / file).touch()
    if branch:
        git(path, "init", "-b", branch)
        git(path, "commit", "--allow-empty", "-m", name)
    return path


def agenda(ccmemd, home):
    """By the end of each store's name, its group and where it is proposed to go."""
    start = len(home.folder_of(".").parent.name) + 1
    return {
        row["store"][start:]: (row["group"], row["to"] and os.path.relpath(row["to"], home.work))
        for row in json.loads(ccmemd("tidy", "--json").raw)
        if row["group"] != "fixable"
    }
