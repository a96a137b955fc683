"""Git's part in a store's name, and what tells one repository from another."""

import contextlib
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from ..locations import absolute, path_and_parents
from .files import read_or_none

_Answer = TypeVar("_Answer")
_TIMEOUT = 2.0
_AT_A_TIME = 4
_LEAST_SECONDS = 0.25
_SWITCH = "checkout: moving from "
_USERS_OWN_VARIABLES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
_LISTINGS = (
    "ls-tree -r -z --name-only HEAD",
    "log -z --max-count=5000 --format= --name-only --relative --no-renames --diff-filter=D"
    " --no-show-signature HEAD",
)


def workspace_of(directory: str) -> str:
    """The path after which Claude Code names the store of a session started in `directory`."""
    directory = os.path.realpath(directory)
    checkout = checkout_of(directory)
    return directory if checkout is None else main_checkout(checkout) or checkout


def checkout_of(directory: str) -> str | None:
    """The nearest folder with a `.git`, from this one upwards."""
    return next(
        (p for p in path_and_parents(directory) if os.path.exists(os.path.join(p, ".git"))), None
    )


def main_checkout(checkout: str) -> str | None:
    """For a linked worktree whose links are whole: its main checkout, or its bare repository."""
    back = _pointer(_git_directory(checkout), "gitdir")
    return named_main_checkout(checkout) if back == os.path.join(checkout, ".git") else None


def named_main_checkout(checkout: str) -> str | None:
    """The main checkout that a worktree names, even if that has lost track of the worktree."""
    private = _git_directory(checkout)
    common = _pointer(private, "commondir")
    if common is None and os.path.basename(os.path.dirname(private)) == "worktrees":
        common = os.path.dirname(os.path.dirname(private))
    return common and common.removesuffix("/.git")


def remote_of(checkout: str, timeout: float = _TIMEOUT) -> str | None:
    """The address of `origin`, or else of the first remote, as `host/path`.

    Git is asked, since only it knows what `insteadOf` and includes make of the address.
    """
    url = _ask_about(checkout, ["remote", "get-url", "origin"], timeout)
    if url is None:
        query = ["config", "--name-only", "--get-regexp", r"^remote\..*\.url$"]
        settings = (_ask_about(checkout, query, timeout) or "").splitlines()
        if not settings:
            return None
        first = settings[0].removeprefix("remote.").removesuffix(".url")
        url = _ask_about(checkout, ["remote", "get-url", "--", first], timeout)
    url = (url or "").strip()
    if url.startswith(("./", "../")):  # two projects can mean different folders by it
        url = absolute(url, checkout)
    return bare_remote(url) if url else None


def bare_remote(url: str) -> str:
    """An address as `host/path`, without its scheme, user, port and credentials."""
    # Up to the last @ goes first, since a password may hold any other character.
    address = re.sub(r"^[\w+.-]+://", "", url).rpartition("@")[2]
    host, path = re.findall(r"(?s)^([^:/?#]*)(?::\d+(?=/))?:?([^?#]*)", address)[0]
    return f"{host.lower()}/{path.strip('/').removesuffix('.git')}"


def root_commit_of(checkout: str, timeout: float = _TIMEOUT) -> str | None:
    """The first commit of a checkout. A shallow clone does not know it."""
    private = _git_directory(checkout)
    if os.path.exists(os.path.join(_pointer(private, "commondir") or private, "shallow")):
        return None
    commits = _ask_about(checkout, ["rev-list", "--max-parents=0", "HEAD"], timeout)
    return min((commits or "").split(), default=None)


def committed_files(workspace: str) -> list[str]:
    """The files that git has or had there."""
    names = []
    for listing in _LISTINGS:
        output = _ask_git(["-C", workspace, *listing.split()], timeout=5)
        if output is None:
            break
        names += output.split("\0")
    return [name for name in names if name]


def identify(checkout: str) -> tuple[str | None, str | None]:
    """A checkout's remote and first commit, either of which may be unknown."""
    return remote_of(checkout), root_commit_of(checkout)


def branches_of(checkout: str) -> set[str]:
    """A checkout's local branches, and deleted ones that its reflog remembers being checked out."""
    heads = _ask_about(checkout, ["for-each-ref", "--format=%(refname:strip=2)", "refs/heads"])
    reflog = _ask_about(checkout, ["log", "-g", "--format=%gs", "--no-show-signature", "HEAD"])
    branches = set((heads or "").split())
    for entry in (reflog or "").splitlines():
        if entry.startswith(_SWITCH):
            branches.update(entry.removeprefix(_SWITCH).split(" to "))
    return branches


def ask_each(
    question: Callable[[str], _Answer], checkouts: Iterable[str], deadline: float
) -> dict[str, _Answer]:
    """By checkout, the answers that could be had before a `time.monotonic()` deadline.

    Each takes a process, so a few are asked at a time. The first ones are asked even if the
    search that found them has used up the time.
    """
    from concurrent.futures import ThreadPoolExecutor

    answers = {}
    deadline = max(deadline, time.monotonic() + _LEAST_SECONDS)

    def ask(checkout: str) -> None:
        if time.monotonic() < deadline:
            answers[checkout] = question(checkout)

    checkouts = list(checkouts)
    with ThreadPoolExecutor(_AT_A_TIME) as pool:
        list(pool.map(ask, checkouts))
    return {checkout: answers[checkout] for checkout in checkouts if checkout in answers}


def worktrees_of(main: str) -> Iterator[str]:
    """The linked worktrees that a main checkout or a bare repository lists, there or not."""
    for listed in (f"{main}/.git/worktrees", f"{main}/worktrees"):
        with contextlib.suppress(OSError):
            for name in os.listdir(listed):
                link = _text(f"{listed}/{name}/gitdir").strip()
                if link.endswith("/.git"):
                    yield os.path.dirname(absolute(link, f"{listed}/{name}"))


def _ask_about(checkout: str, arguments: list[str], timeout: float = _TIMEOUT) -> str | None:
    """Ask git about this very checkout, and never about one above it."""
    directory = _git_directory(checkout)
    if not os.path.isdir(directory):
        return None
    return _ask_git(["--git-dir", directory, *arguments], timeout)


def _ask_git(arguments: list[str], timeout: float) -> str | None:
    """What git prints, or None if it cannot say. No repository can make this run a program."""
    import subprocess

    # A caller's GIT_ variables, as in a git hook, are about another repository.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name in _USERS_OWN_VARIABLES
    }
    # A partial clone must not go to the network for an object that it lacks.
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    command = ["git", "--no-pager", "-c", "core.fsmonitor=false", *arguments]
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        output = subprocess.run(
            command, env=environment, input=b"", capture_output=True, timeout=timeout, check=True
        ).stdout
        return os.fsdecode(output)
    return None


def _git_directory(checkout: str) -> str:
    return _pointer(checkout, ".git", "gitdir:") or os.path.join(checkout, ".git")


def _pointer(folder: str, name: str, prefix: str = "") -> str | None:
    text = _text(os.path.join(folder, name)).strip()
    if not text or not text.startswith(prefix) or "\0" in text:
        return None
    return os.path.realpath(os.path.join(folder, text.removeprefix(prefix).strip()))


def _text(file: str) -> str:
    return os.fsdecode(read_or_none(file, follow=True, limit=1 << 20) or b"")
