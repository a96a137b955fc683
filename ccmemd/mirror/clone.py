"""Our bare copy of the repository. With no work tree, nothing in it is ever checked out or run."""

import contextlib
import glob
import hashlib
import os
import shutil
import subprocess
import time
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..errors import Failure
from ..locations import mirror_folder
from ..text.display import short_path

FETCHED = "refs/mirror/fetched"
_OUTGOING = "refs/mirror/outgoing"
_LONGEST_COMMAND = 120
_LARGEST_TREE = 16 << 20
_MOST_PACKS = 40
_MOST_LOOSE_IN_A_FOLDER = 12
_ID_BYTES = 20
# Nothing is ever pruned: after the remote is rewritten, its old history may be the last copy.
_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.fsync": "committed",
    "gc.auto": "0",
    "maintenance.auto": "false",
}
# The other variables of git's would point it at another repository, or change what it writes.
_TRANSPORT_VARIABLES = ("GIT_SSH", "GIT_SSL", "GIT_ASKPASS", "GIT_CONFIG", "GIT_PROXY", "GIT_HTTP")


class TreeEntry(NamedTuple):
    mode: int
    id: str

    @property
    def is_folder(self) -> bool:
        return self.mode >> 12 == 0o04

    @property
    def is_file(self) -> bool:
        return self.mode >> 12 == 0o10


def blob_id(content: bytes) -> str:
    """The id that git gives a file with this content."""
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


def users_environment() -> dict[str, str]:
    """An environment in which git has the user's config, credentials and SSH set-up."""
    kept = (*_TRANSPORT_VARIABLES, "GIT_EXEC_PATH")
    own = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(kept)
    }
    return own | {"GIT_NO_REPLACE_OBJECTS": "1", "LANGUAGE": "en"}


def _plain_environment() -> dict[str, str]:
    """An environment in which git reads no config of the user's or the system's."""
    own = {
        name: value
        for name, value in users_environment().items()
        if not name.startswith("GIT_CONFIG")
    }
    nothing = {"HOME": os.devnull, "XDG_CONFIG_HOME": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    return own | nothing | {"GIT_LITERAL_PATHSPECS": "1"}


def clone_folder() -> str:
    return os.path.join(mirror_folder(), "clone.git")


class Clone(contextlib.AbstractContextManager["Clone"]):
    """Reads and writes git objects. Leaving the context ends the processes that read them."""

    def __init__(self, folder: str | None = None) -> None:
        if not shutil.which("git"):
            raise Failure("the mirror needs git, which is not installed")
        self.folder = folder or clone_folder()
        settings = [word for pair in _SETTINGS.items() for word in ("-c", "=".join(pair))]
        self.command = ["git", f"--git-dir={self.folder}", *settings]
        self._readers: dict[str, subprocess.Popen[bytes]] = {}

    def __exit__(self, *_: object) -> None:
        while self._readers:
            with self._readers.popitem()[1] as reader:
                reader.kill()

    def prepare(self) -> None:
        """Make the clone, or clear what a killed git left. The caller holds the mirror's lock."""
        for pattern in ("*.lock", "refs/mirror/*.lock"):
            for stale in glob.glob(pattern, root_dir=self.folder):
                os.unlink(os.path.join(self.folder, stale))
        if not all(os.path.exists(f"{self.folder}/{name}") for name in ("HEAD", "objects/pack")):
            self.run("init", "--bare", "--template=")

    def run(self, *arguments: str, stdin: bytes = b"", may_fail: bool = False) -> bytes | None:
        """Run git and return what it printed. With `may_fail`, a failure returns None."""
        try:
            done = subprocess.run(
                [*self.command, *arguments],
                input=stdin,
                capture_output=True,
                env=_plain_environment(),
                cwd="/",
                timeout=_LONGEST_COMMAND,
            )
        except subprocess.TimeoutExpired:
            raise self._broken(f"git {arguments[0]} did not end") from None
        if done.returncode and not may_fail:
            raise self._broken(done.stderr.decode(errors="replace").strip().partition("\n")[0])
        return None if done.returncode else done.stdout

    def size(self, name: str) -> int | None:
        """An object's size in bytes, or None if there is no such object."""
        header = self._ask("--batch-check", name)
        return int(header[2]) if len(header) == 3 else None

    def read(self, name: str | None, limit: int) -> bytes | None:
        """An object's content, or None if it is missing or larger than the limit."""
        if not name:
            return None
        size = self.size(name)
        if size is None or size > limit:
            return None
        self._ask("--batch", name)
        stream = self._readers["--batch"].stdout
        content = stream.read(size + 1) if stream else b""  # git adds a newline
        if len(content) != size + 1:
            raise self._broken(f"{name} cannot be read")
        return content[:-1]

    def tree(self, name: str) -> dict[str, TreeEntry]:
        """A folder's entries. One that cannot be read fails, and never passes for empty."""
        raw = self.read(name, _LARGEST_TREE)
        if raw is None:
            raise self._broken(f"the folder {name} is missing or too large")
        entries = {}
        at = 0
        try:
            while at < len(raw):
                end = raw.index(b"\0", at)
                mode, _, file = raw[at:end].partition(b" ")
                at = end + 1 + _ID_BYTES
                entries[os.fsdecode(file)] = TreeEntry(int(mode, 8), raw[end + 1 : at].hex())
        except ValueError:
            raise self._broken(f"the folder {name} is damaged") from None
        return entries

    def is_ancestor(self, earlier: str, later: str) -> bool:
        arguments = ("merge-base", "--is-ancestor", earlier, later)
        return earlier == later or self.run(*arguments, may_fail=True) is not None

    def versions(self, commits: str, folder: str) -> dict[str, list[str | None]]:
        """What each file below a folder has held, oldest first. None stands for a deletion."""
        options = ("--raw", "-z", "--no-abbrev", "--no-renames", "--first-parent", "-m", "--root")
        log = self.run(
            "log", *options, "--reverse", "--format=", commits, "--", folder, may_fail=True
        )
        words = (log or b"").split(b"\0")
        found: dict[str, list[str | None]] = {}
        for change, path in zip(words[::2], words[1::2], strict=False):
            blob = change.split()[3].decode()  # after the two modes and the old blob
            file = os.fsdecode(path).removeprefix(f"{folder}/")
            found.setdefault(file, []).append(blob if blob.strip("0") else None)
        return found

    def changed_at(self, commit: str, path: str) -> int:
        """When a path last changed up to a commit, in seconds since the epoch."""
        return int((self.run("log", "-1", "--format=%ct", commit, "--", path) or b"").strip() or 0)

    def blobs(self, limit: int) -> Iterator[bytes]:
        """The content of every file that the clone holds, in any commit or in none."""
        listing = self.run("cat-file", "--batch-all-objects", "--batch-check") or b""
        for name, kind, _ in map(str.split, listing.decode().splitlines()):
            content = self.read(name, limit) if kind == "blob" else None
            if content:
                yield content

    def commit(
        self, parent: str | None, files: Mapping[str, bytes | None], machine: str, message: str
    ) -> str:
        """Commit changes to the parent's files, and return the id. None removes a file."""
        author = f"{machine} <ccmemd@mirror.invalid> {int(time.time())} +0000"
        stream = [f"commit {_OUTGOING}\ncommitter {author}\n".encode(), _data(message.encode())]
        if parent:
            stream.append(f"from {parent}\n".encode())
        stream += [b"D %s\n" % _quoted(path) for path, new in files.items() if new is None]
        for path, content in files.items():
            if content is not None:
                stream += [b"M 100644 inline %s\n" % _quoted(path), _data(content)]
        # Without `done`, git would take a stream that a kill had cut short for a whole one.
        self.run("fast-import", "--force", "--quiet", "--done", stdin=b"".join(stream) + b"done\n")
        return (self.run("rev-parse", _OUTGOING) or b"").decode().strip()

    def pack_if_scattered(self) -> None:
        """Repack once there are many packs or loose objects. Like git, it samples one folder."""
        packs = glob.glob("objects/pack/*.pack", root_dir=self.folder)
        loose = glob.glob("objects/17/*", root_dir=self.folder)
        if len(packs) > _MOST_PACKS or len(loose) > _MOST_LOOSE_IN_A_FOLDER:
            self.run("repack", "-adq", "--keep-unreachable", may_fail=True)

    def _ask(self, mode: str, name: str) -> list[bytes]:
        """Ask a running `git cat-file` for an object, and return the words of its header."""
        if mode not in self._readers:
            self._readers[mode] = subprocess.Popen(
                [*self.command, "cat-file", mode],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=_plain_environment(),
                cwd="/",
            )
        reader = self._readers[mode]
        with contextlib.suppress(BrokenPipeError):
            if reader.stdin and reader.stdout:
                os.write(reader.stdin.fileno(), f"{name}\n".encode())
                header = reader.stdout.readline().split()
                if header:
                    return header
        raise self._broken(f"{name} cannot be read")

    def _broken(self, cause: str) -> Failure:
        advice = f"If that lasts, delete {short_path(self.folder)}: the next run fetches it anew."
        return Failure(f"cannot use the mirror's local clone: {cause}", advice)


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def _quoted(path: str) -> bytes:
    return b'"%s"' % b"".join(b"\\%03o" % byte for byte in os.fsencode(path))
