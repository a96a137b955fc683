"""Git's part in a store's name, and what tells one repository from another."""

import contextlib
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from ..locations import absolute, path_and_parents
from .files import read_or_none

_Answer = TypeVar("_Answer")
_TIMEOUT = 2.0
_AT_A_TIME = 4
_LEAST_SECONDS = 0.25
_SWITCH = "checkout: moving from "
_USERS_OWN_VARIABLES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
# These outrank the repository's own config, which anyone may have written.
_SAFE_SETTINGS = (
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.attributesFile=/dev/null",
    "core.excludesFile=/dev/null",
    "core.useReplaceRefs=false",
    "core.quotePath=false",
    "log.mailmap=false",
    "log.showSignature=false",
)
_SAFE_VARIABLES = {
    # A partial clone must not go to the network for an object that it lacks.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_OPTIONAL_LOCKS": "0",
}
_COMMANDS_THAT_DIFF = ("diff-tree", "log")


class GitOutput(NamedTuple):
    """What git printed before it ended or was stopped."""

    printed: bytes
    has_failed: bool = False
    is_late: bool = False

    @property
    def text(self) -> str | None:
        """All that it printed, or None if it did not get to its end."""
        return None if self.has_failed or self.is_late else os.fsdecode(self.printed)


def workspace_of(directory: str) -> str:
    """The path after which Claude Code names the store of a session started in `directory`."""
    directory = os.path.realpath(directory)
    checkout = checkout_of(directory)
    return directory if checkout is None else main_checkout(checkout) or checkout


def checkout_of(directory: str) -> str | None:
    """The nearest folder with a `.git`, from this one upwards."""
    for folder in path_and_parents(directory):
        if os.path.exists(f"{folder}/.git"):
            return folder
    return None


def main_checkout(checkout: str) -> str | None:
    """For a linked worktree whose links are whole: its main checkout, or its bare repository."""
    back = _pointer(git_directory(checkout), "gitdir")
    return named_main_checkout(checkout) if back == os.path.join(checkout, ".git") else None


def named_main_checkout(checkout: str) -> str | None:
    """The main checkout that a worktree names, even if that has lost track of the worktree."""
    private = git_directory(checkout)
    common = _pointer(private, "commondir")
    if common is None and os.path.basename(os.path.dirname(private)) == "worktrees":
        common = os.path.dirname(os.path.dirname(private))
    return common and common.removesuffix("/.git")


def worktree_around(directory: str) -> tuple[str, str] | tuple[None, None]:
    """The linked worktree that a folder lies in, and its main checkout. Raises if it is gone."""
    os.stat(directory)
    checkout = checkout_of(directory)
    if not checkout or os.path.isdir(f"{checkout}/.git"):
        return None, None
    main = named_main_checkout(checkout)
    return (checkout, main) if main else (None, None)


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
    if os.path.exists(os.path.join(common_directory(checkout), "shallow")):
        return None
    commits = _ask_about(checkout, ["rev-list", "--max-parents=0", "HEAD"], timeout)
    return min((commits or "").split(), default=None)


def identify(checkout: str) -> tuple[str | None, str | None]:
    """A checkout's remote and first commit, either of which may be unknown."""
    return remote_of(checkout), root_commit_of(checkout)


def branches_of(checkout: str) -> set[str]:
    """A checkout's local branches, and deleted ones that its reflog remembers being checked out."""
    heads = _ask_about(checkout, ["for-each-ref", "--format=%(refname:strip=2)", "refs/heads"])
    reflog = _ask_about(checkout, ["log", "-g", "--format=%gs", "HEAD"])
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


def common_directory(checkout: str) -> str:
    """The git directory that all worktrees of a repository share."""
    private = git_directory(checkout)
    return _pointer(private, "commondir") or private


def run_git(checkout: str, arguments: list[str], timeout: float, fed: str = "") -> GitOutput:
    """Ask git about this very checkout, and never about one above it. `fed` is its input.

    No repository can make this run a program or use the network, provided that the command does not
    compare the content of the working tree, as `status` does: that would run its filters.
    """
    import subprocess

    directory = os.path.abspath(git_directory(checkout))
    if not os.path.isdir(directory):
        return GitOutput(b"", has_failed=True)
    # A caller's GIT_ variables, as in a git hook, are about another repository.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name in _USERS_OWN_VARIABLES
    }
    command = ["git", "--no-pager", "-C", checkout, "--git-dir", directory, "--work-tree", "."]
    for setting in _SAFE_SETTINGS:
        command += ["-c", setting]
    command.append(arguments[0])
    if arguments[0] in _COMMANDS_THAT_DIFF:
        command += ["--no-ext-diff", "--no-textconv"]
    try:
        finished = subprocess.run(
            command + arguments[1:],
            env=environment | _SAFE_VARIABLES,
            input=os.fsencode(fed),
            capture_output=True,
            timeout=timeout,
        )
    except subprocess.TimeoutExpired as stopped:
        return GitOutput(stopped.stdout or b"", is_late=True)
    except OSError:
        return GitOutput(b"", has_failed=True)
    return GitOutput(finished.stdout, has_failed=finished.returncode != 0)


def _ask_about(checkout: str, arguments: list[str], timeout: float = _TIMEOUT) -> str | None:
    """What git prints, or None if it cannot say."""
    return run_git(checkout, arguments, timeout).text


def git_directory(checkout: str) -> str:
    return _pointer(checkout, ".git", "gitdir:") or os.path.join(checkout, ".git")


def _pointer(folder: str, name: str, prefix: str = "") -> str | None:
    text = _text(os.path.join(folder, name)).strip()
    if not text or not text.startswith(prefix) or "\0" in text:
        return None
    return os.path.realpath(os.path.join(folder, text.removeprefix(prefix).strip()))


def _text(file: str) -> str:
    return os.fsdecode(read_or_none(file, follow=True, limit=1 << 20) or b"")
