"""Reaching the repository with the system's git: never for ever, and never asking unattended."""

import contextlib
import os
import pathlib
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from urllib.parse import unquote

from ..errors import Failure
from ..locations import absolute
from ..secrets import redact
from ..text.display import printable, short_path
from ..text.remedy import Remedy
from .clone import FETCHED, Clone, users_environment

SILENT_SECONDS = 30.0
_SILENT_SECONDS_WITH_A_PERSON = 120.0
_LONGEST_TRANSFER = 900.0
_SCHEMES = ("ssh", "https", "http", "file")
_USUAL_BRANCHES = ("refs/heads/main", "refs/heads/master")
_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS": "false",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_MOST_SAID = 1 << 16


def checked_url(url: str, here: str) -> str:
    """A URL that git cannot take for an option or a program. A folder becomes absolute."""
    scheme = re.match(r"([\w+.-]+)://", url)
    if (
        not url.isprintable()
        or re.match(r"$|[\w+.-]*::|(\w+://)?([^/@]*@)?\[?-", url)
        or (scheme and scheme[1] not in _SCHEMES)
    ):
        raise Failure(
            f"{shown_url(url) or 'that'} is not an address that the mirror accepts",
            "Give one for SSH or HTTPS, or the folder of a bare repository.",
        )
    if scheme and scheme[1] == "file":
        url = unquote(url.removeprefix("file://"))
    elif re.match(r"[^/]+:", url):
        return url
    folder = absolute(url, here)
    if not os.path.isfile(f"{folder}/HEAD"):
        make = Remedy("To make one", ("init", "--bare", folder), program="git")
        advice = "Give one with no work tree." if os.path.exists(f"{folder}/.git") else make
        raise Failure(f"{short_path(folder)} is not a bare git repository", advice)
    return folder


def shown_url(url: str) -> str:
    """A URL without credentials. Over HTTP even the user's name may be a token."""
    if url.startswith("/"):
        return url
    url = re.sub(r"(?is)^(.*?https?://).*@", r"\1", url)
    url = re.sub(r"(?s)^((?:[\w+.:-]+://)?+[^:@/]*):.*@", r"\1@", url)
    return printable(url.partition("?")[0])


class Transport:
    """Fetches into the clone and pushes from it. Only with `may_prompt` can git ask anything."""

    def __init__(self, clone: Clone, url: str, *, may_prompt: bool = False) -> None:
        self._clone = clone
        self._url = url
        self._may_prompt = may_prompt
        self._branch: str | None = None

    def fetch(self, known: str | None = None) -> str | None:
        """Fetch the newest commit and return it, or None if the repository is empty.

        `known` is a commit that was fetched whole before, and needs no second transfer.
        """
        listing = self._list_heads()
        heads = {line[2]: line[1] for line in re.finditer(r"(?m)^([0-9a-f]+)\t(\S+)$", listing)}
        default = re.search(r"(?m)^ref: (refs/heads/\S+)\tHEAD$", listing)
        if default and "HEAD" in heads:
            self._branch = default[1]
            head = heads["HEAD"]
        else:
            self._branch = next((name for name in _USUAL_BRANCHES if name in heads), None)
            if self._branch is None:
                return None
            head = heads[self._branch]
        if head == known and self._clone.size(head) is not None:
            return head
        options = ("--progress", "--no-tags", "--no-prune", "--recurse-submodules=no")
        self._git("fetch", *options, "--", self._url, f"+{self._branch}:{FETCHED}")
        return (self._clone.run("rev-parse", FETCHED) or b"").decode().strip()

    def push(self, commit: str) -> None:
        """Push a commit. It is never forced, so it fails if another machine was quicker."""
        options = ["--progress", "--no-verify", "--no-signed", "--no-follow-tags"]
        if self._url.startswith("/"):  # the user's hooks for all repositories are not for this one
            options.append("--receive-pack=git -c core.hooksPath=hooks receive-pack")
        target = f"{commit}:{self._branch or self._first_branch()}"
        self._git("push", *options, "--recurse-submodules=no", "--", self._url, target)
        self._clone.run("update-ref", FETCHED, commit)

    def _list_heads(self) -> str:
        """What `ls-remote` prints. It fails if the repository's objects are not named by SHA-1."""
        # An empty repository shows its object format only in what git's two ends say to each other.
        trace = pathlib.Path(self._clone.folder, "packets.trace")
        trace.write_bytes(b"")
        arguments = ("ls-remote", "--symref", "--", self._url, "HEAD", *_USUAL_BRANCHES)
        listing = self._git(*arguments, variables={"GIT_TRACE_PACKET": str(trace)})
        is_sha256 = b"object-format=sha256" in trace.read_bytes()
        trace.unlink()
        if is_sha256:
            raise Failure(
                f"{shown_url(self._url)} is a SHA-256 repository, which the mirror cannot use",
                "Make one with git's usual object format, SHA-1.",
            )
        return listing

    def _first_branch(self) -> str:
        """The branch that an empty repository's HEAD names, which git tells only to a clone."""
        with tempfile.TemporaryDirectory(prefix="ccmemd-") as folder:
            arguments = ("clone", "--bare", "--template=", "--", self._url, folder)
            self._git("-c", "init.defaultBranch=master", *arguments)
            return (Clone(folder).run("symbolic-ref", "HEAD") or b"").decode().strip()

    def _git(self, *arguments: str, variables: dict[str, str] | None = None) -> str:
        """Run a git command that reaches the repository, and return what it printed."""
        environment = users_environment() | {"GIT_ALLOW_PROTOCOL": ":".join(_SCHEMES)}
        environment |= variables or {}
        unattended = []
        if not self._may_prompt:
            environment |= _UNATTENDED
            unattended = ["-c", "credential.interactive=false"]
        # Files and not pipes, which a lingering ssh master would hold open.
        with tempfile.TemporaryFile() as answer, tempfile.TemporaryFile() as remarks:
            process = subprocess.Popen(
                [*self._clone.command, *unattended, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=answer,
                stderr=remarks,
                env=environment,
                cwd="/",
                start_new_session=not self._may_prompt,  # which leaves ssh no terminal to ask on
            )
            with _ended_with_us(process, is_group=not self._may_prompt):
                self._wait(process, remarks.fileno())
            if process.returncode:
                start = max(0, os.fstat(remarks.fileno()).st_size - _MOST_SAID)
                verb = "push to" if "push" in arguments else "read"
                raise self._failure(verb, os.pread(remarks.fileno(), _MOST_SAID, start))
            answer.seek(0)
            return answer.read(_MOST_SAID).decode(errors="replace")

    def _wait(self, process: subprocess.Popen[bytes], remarks: int) -> None:
        """Wait for git to end, for as long as it reports progress."""
        longest_silence = _SILENT_SECONDS_WITH_A_PERSON if self._may_prompt else SILENT_SECONDS
        began = time.monotonic()
        heard_at = began
        heard = 0
        while True:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.05)
                return
            now = time.monotonic()
            size = os.fstat(remarks).st_size
            if size != heard:
                heard = size
                heard_at = now
            if now - heard_at > longest_silence or now - began > _LONGEST_TRANSFER:
                url = shown_url(self._url)
                raise Failure(f"{url} did not answer for {longest_silence:g} s")

    def _failure(self, verb: str, said: bytes) -> Failure:
        cannot = f"cannot {verb} {shown_url(self._url)}"
        distrusted = re.search(rb"dubious ownership in repository at '(.*)'", said)
        if not distrusted:
            return Failure(f"{cannot}: {self._cause_in(said)}")
        is_here = self._url.startswith("/")
        folder = os.fsdecode(distrusted[1])
        sentence = "If you trust its owner" if is_here else "If you trust its owner, run there"
        trusting = ("config", "--global", "--add", "safe.directory", folder)
        return Failure(
            f"{cannot}: git detected dubious ownership, since another user owns the repository",
            Remedy(sentence, trusting, program="git"),
        )

    def _cause_in(self, said: bytes) -> str:
        """The first telling lines of what git said, without credentials."""
        text = said.decode(errors="replace").replace(self._url, shown_url(self._url))
        text = re.sub(r"(?<=://)[^/\s]*@|\?\S*=[^\s']*", "", text)
        if shown_url(self._url) != self._url and "@" in self._url:
            password = self._url.partition("://")[2].rpartition("@")[0].split(":", 1)[-1]
            for spelling in filter(None, (password, unquote(password))):
                text = text.replace(spelling, "…")
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        noise = r"hint:|To |Warning: Perm|(remote: )?(Enum|Count|Compress|Writ|Total|Delta|Rec|Res)"
        telling = [re.sub("^fatal: ", "", line) for line in lines if not re.match(noise, line)]
        return printable(redact(" ".join(telling[:2])))[:300] or "git failed"


@contextlib.contextmanager
def _ended_with_us(process: subprocess.Popen[bytes], *, is_group: bool) -> Iterator[None]:
    """End git when the block ends, or when this process is killed.

    A shell watches for the second case. SIGTERM comes first, so that git removes its lock files.
    """
    target = -process.pid if is_group else process.pid
    script = ["/bin/sh", "-c", 'read -r _ || kill -s TERM -- "$0"', str(target)]
    guard = subprocess.Popen(
        script,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        yield
    finally:
        for number in (signal.SIGTERM, signal.SIGKILL):
            if process.poll() is None:
                os.kill(target, number)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(2)
        guard.communicate(b"\n")
