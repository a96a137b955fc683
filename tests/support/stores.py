import os
import subprocess

from ccmemd.index.database import Index
from ccmemd.plans.apply import apply
from tests.support.home import require_program


def files_in(folder):
    """Every file below a folder, by its path inside it."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def everything_in(folder):
    """Each entry with its mode, and each file with its bytes and mtime as well."""
    return {
        path: (
            path.lstat().st_mode,
            path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns),
        )
        for path in folder.rglob("*")
    }


def carry_out(plan):
    with Index() as index:
        apply(plan, index)


def age(*paths, seconds=1_700_000_000):
    for path in paths:
        os.utime(path, ns=(seconds * 10**9 + 123, seconds * 10**9 + 123))


def moved(home, ccmemd, notes=None, there=None):
    """The stores of `old`, which was seen and then renamed, and of `new`."""
    workspace, store = home.project("old", notes)
    ccmemd("scan")
    workspace.rename(home.work / "new")
    if there:
        home.store("new", there)
    return store, home.folder_of("new")


def git(folder, *arguments):
    require_program("git")
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, "-C", folder, *arguments], check=True, capture_output=True)


def repository(folder, remote=None):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", f"Begin {folder}")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder
