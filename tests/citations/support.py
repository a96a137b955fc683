"""Repositories that have lost things, and what `check` says of notes about them."""

import subprocess

from tests.checks.support import findings, indexed, write
from tests.support.stores import git


def commit(workspace, files):
    """Commit these texts, with None for a file to delete. Returns the commit's short name."""
    if not (workspace / ".git").exists():
        git(workspace, "init", "-b", "main")
    for name, text in files.items():
        if text is None:
            git(workspace, "rm", "-rq", name)
        else:
            write(workspace, {name: text})
    git(workspace, "add", "-A")
    git(workspace, "commit", "--allow-empty", "-m", "Change")
    return git_says(workspace, "rev-parse", "HEAD")[:7]


def git_says(workspace, *arguments, fed=None):
    command = ["git", "-C", workspace, *arguments]
    return subprocess.run(command, input=fed, capture_output=True, text=True, check=True).stdout


def project(home, note, *states):
    """A workspace with a commit for each state, and a store with this text in a.md."""
    workspace, _ = home.project("app", indexed({"a.md": note}))
    for files in states:
        commit(workspace, files)
    return workspace


def stale():
    return [finding for finding in findings() if finding.code.startswith("stale-")]


def lost():
    """What the stale findings cite."""
    return sorted(finding.cause.split()[0] for finding in stale())
