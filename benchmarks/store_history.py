"""The past of the memory stores that a repository keeps in git, commit by commit."""

import functools
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ccmemd.claude.files import MEMORY_INDEX, as_text, is_note_name
from ccmemd.claude.text_file import plain


class Step(NamedTuple):
    """One commit that changed a store, with the text of each note by its path in the store."""

    commit: str
    at: int
    before: dict[str, str]  # in the commit's parent
    after: dict[str, str]

    @property
    def written(self) -> list[str]:
        """The notes that the commit made or changed."""
        return [file for file, text in self.after.items() if self.before.get(file) != text]


def stores_in(repository: Path, ref: str = "HEAD") -> list[str]:
    """The folders that have a MEMORY.md at `ref`, and lie in a folder that is named for memory."""
    files = _git(repository, "ls-tree", "-r", "-z", "--name-only", ref).split(b"\0")
    paths = (as_text(file).rpartition("/") for file in files)
    return [folder for folder, _, name in paths if name == MEMORY_INDEX and "memor" in folder]


def steps(repository: Path, store: str, ref: str = "HEAD") -> Iterator[Step]:
    """The commits that changed a store, parents first.

    Merges are left out, since nobody wrote them. So is a commit whose objects a snapshot lacks.
    """
    options = ("--no-merges", "--topo-order", "--reverse", "--format=%H %at %P")
    log = _git(repository, "log", *options, ref, "--", f"{store}/")
    for line in log.decode().splitlines():
        commit, at, *parents = line.split()
        try:
            before = _notes_at(repository, parents[0], store) if parents else {}
            after = _notes_at(repository, commit, store)
        except subprocess.CalledProcessError:
            continue
        if before != after:
            yield Step(commit, int(at), before, after)


def _notes_at(repository: Path, commit: str, store: str) -> dict[str, str]:
    listing = _git(repository, "ls-tree", "-r", "-z", commit, "--", f"{store}/")
    notes = {}
    for entry in filter(None, as_text(listing).split("\0")):
        details, _, path = entry.partition("\t")
        mode, _, blob = details.split()
        file = path.removeprefix(f"{store}/")
        if mode.startswith("100") and is_note_name(file):
            notes[file] = _text_of(repository, blob)
    return notes


@functools.lru_cache(maxsize=5000)
def _text_of(repository: Path, blob: str) -> str:
    return plain(as_text(_git(repository, "cat-file", "blob", blob)))


def _git(repository: Path, *arguments: str) -> bytes:
    command = ["git", "--literal-pathspecs", "-C", str(repository), *arguments]
    return subprocess.run(command, capture_output=True, check=True).stdout
