"""Git's part in a store's name, and what tells one repository from another."""

import contextlib
import os
import re
from collections.abc import Iterator

from ..locations import absolute, lineage
from .files import read_or_none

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
    return next((p for p in lineage(directory) if os.path.exists(os.path.join(p, ".git"))), None)


def main_checkout(checkout: str) -> str | None:
    """For a linked worktree whose links are whole: its main checkout, or its bare repository."""
    back = _pointer(_git_directory(checkout), "gitdir")
    return named_main_checkout(checkout) if back == os.path.join(checkout, ".git") else None


def named_main_checkout(checkout: str) -> str | None:
    """The same, even if the main checkout has lost track of this worktree."""
    private = _git_directory(checkout)
    common = _pointer(private, "commondir")
    if common is None and os.path.basename(os.path.dirname(private)) == "worktrees":
        common = os.path.dirname(os.path.dirname(private))
    return common and common.removesuffix("/.git")


def remote_of(checkout: str) -> str | None:
    """`origin`, or else the first remote, as `host/path`: no scheme, user or credentials."""
    private = _git_directory(checkout)
    config = _text(os.path.join(_pointer(private, "commondir") or private, "config"))
    remotes = dict(re.findall(r'(?mi)^\s*\[remote "(.*)"\][^[]*?^\s*url\s*=\s*(.*\S)', config))
    url = remotes.get("origin") or next(iter(remotes.values()), None)
    return bare_remote(url) if url else None


def bare_remote(url: str) -> str:
    # Up to the last @ goes first, since a password may hold any other character.
    address = re.sub(r"^[\w+.-]+://", "", url.strip('"')).rpartition("@")[2]
    host, path = re.findall(r"(?s)^([^:/?#]*)(?::\d+(?=/))?:?([^?#]*)", address)[0]
    return f"{host.lower()}/{path.strip('/').removesuffix('.git')}"


def root_commit_of(checkout: str, timeout: float = 2) -> str | None:
    arguments = ["--git-dir", _git_directory(checkout), "rev-list", "--max-parents=0", "HEAD"]
    return min((_ask_git(arguments, timeout) or "").split(), default=None)


def committed_files(workspace: str) -> str | None:
    """Present and deleted ones, each between / and NUL. None if git knows of none."""
    names = []
    for listing in _LISTINGS:
        if (output := _ask_git(["-C", workspace, *listing.split()], timeout=5)) is None:
            break
        names += output.split("\0")
    return "".join(f"/{name}\0" for name in names if name) or None


def identify(checkout: str) -> tuple[str | None, str | None]:
    """Remote and root commit, either of which may be unknown."""
    if not os.path.exists(os.path.join(checkout, ".git")):
        return None, None
    return remote_of(checkout), root_commit_of(checkout)


def branches_of(checkout: str) -> set[str]:
    """Its local branches, and deleted ones that the reflog remembers being checked out."""
    private = _git_directory(checkout)
    heads = os.path.join(common := _pointer(private, "commondir") or private, "refs/heads")
    loose = {f"{top}/{n}"[len(heads) + 1 :] for top, _, names in os.walk(heads) for n in names}
    packed = re.findall(r"(?m) refs/heads/(\S+)", _text(os.path.join(common, "packed-refs")))
    log = _text(os.path.join(private, "logs/HEAD"))
    switches = re.findall(r"checkout: moving from (\S+) to (\S+)", log)
    return loose.union(packed, *switches)


def worktrees_of(main: str) -> Iterator[str]:
    """The linked worktrees that a main checkout or a bare repository lists, there or not."""
    for listed in (f"{main}/.git/worktrees", f"{main}/worktrees"):
        with contextlib.suppress(OSError):
            for name in os.listdir(listed):
                if (link := _text(f"{listed}/{name}/gitdir").strip()).endswith("/.git"):
                    yield os.path.dirname(absolute(link, f"{listed}/{name}"))


def _ask_git(arguments: list[str], timeout: float) -> str | None:
    """None if git cannot say."""
    import subprocess

    # A caller's GIT_ variables, as in a git hook, are about another repository.
    environment = {name: value for name, value in os.environ.items() if name[:4] != "GIT_"}
    # A partial clone must not go to the network for an object that it lacks.
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    command = ["git", *arguments]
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
