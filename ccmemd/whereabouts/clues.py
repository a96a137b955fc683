"""What a store's notes and transcripts tell of its workspace: its files, branches and remote."""

import contextlib
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from ..classify.search import NEVER_ENTERED
from ..claude import jsonl
from ..claude.files import as_text, open_regular
from ..index.read import Reader, Store, workspaces
from ..locations import absolute
from ..projects.last_activity import transcripts_in, within_workspace, workspace_keys
from .named_remotes import own_remotes

_MOST_TRANSCRIPTS = 4
_TRANSCRIPT_TAIL = 128 << 10
_MOST_NOTE_BYTES = 128 << 10  # of one store
_MOST_FILES = 60
_MOST_REMOTES = 5
_LONGEST_WORD = 500

_STRING = rb'"\s*:\s*("[^"\\\n]*+(?:\\.[^"\\\n]*+)*+")'
_TOOL_PATH = re.compile(b"_path" + _STRING)  # file_path, notebook_path
_BRANCH = re.compile(b"gitBranch" + _STRING)
_WORD = re.compile(r"[\w.~/@+:-]{4,}")
_INNER_DOT = re.compile(r"\.[\w~/@+:-]")
_PATH = re.compile(r"[^:]*/[^:/]*\w\.[a-z][a-z0-9]{0,7}")
# Without a folder, only the ending tells a file from a host name or an attribute.
_FILE_NAME = re.compile(
    r"(?![A-Z][a-z]+\.js)[\w.-]*\w\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|cs|cpp|cc|c|h|php"
    r"|exs?|lua|sh|sql|vue|svelte|s?css|html|toml|ya?ml|json|md|tex|ipynb|tf|proto)"
)
# A path made of these words alone could be in any project.
_STOCK = re.compile(
    r"(?:[/._-]*+(?:src|lib|app|apps|bin|cmd|pkg|internal|public|static|assets|docs?|tests?|spec"
    r"|scripts?|config|settings|local|utils?|helpers?|common|core|types|constants|main|index|init"
    r"|mod|cli|api|server|client|routes?|models?|views?|urls|pages?|layout|components|styles?"
    r"|globals|db|schema|readme|license|changelog|contributing|todo|notes|claude|agents|memory"
    r"|package|lock|tsconfig|pyproject|setup|conftest|requirements|cargo|go|pom|build|manage"
    r"|makefile|gemfile|dockerfile|docker|compose|gitignore|github|workflows|ci|env|example|dev"
    r"|vite|next|jest|webpack|tailwind|eslint|eslintrc|prettierrc)(?![a-z]))+(?:\.\w+)?",
    re.IGNORECASE,
)
_STOCK_BRANCHES = frozenset(
    ["HEAD", "main", "master", "trunk", "dev", "develop", "development", "staging", "production"]
    + ["release", "next", "test", "wip", "gh-pages"]
)


class Sort(Enum):
    PATH = auto()  # from the workspace
    FILE_NAME = auto()  # anywhere in it
    BRANCH = auto()
    REMOTE = auto()


class Clue(NamedTuple):
    sort: Sort
    text: str

    @property
    def is_about_a_file(self) -> bool:
        return self.sort in (Sort.PATH, Sort.FILE_NAME)

    @property
    def is_stock(self) -> bool:
        """Whether any project could have it."""
        if self.sort is Sort.BRANCH:
            return self.text in _STOCK_BRANCHES
        return self.is_about_a_file and bool(_STOCK.fullmatch(self.text))


def project_folders(reader: Reader, root: str) -> dict[str, set[str]]:
    """The project folders whose sessions ran in a workspace, by its path and by its store name."""
    folders: dict[str, set[str]] = defaultdict(set)
    for project, directory in workspaces.transcript_folders(reader, root).items():
        for name in workspace_keys(directory):
            folders[name].add(project)
    return folders


def gather(reader: Reader, store: Store, folders: dict[str, set[str]]) -> list[Clue]:
    """A store's clues, given the `project_folders` of its root."""
    projects = {store.name, *folders.get(store.name, ()), *folders.get(store.path or "", ())}
    found = list(dict.fromkeys([*_in_transcripts(store, projects), *_in_notes(reader, store)]))
    # A bare file name adds nothing to a path that ends in it.
    paths = (clue.text for clue in found if clue.sort is Sort.PATH)
    repeated = {Clue(Sort.FILE_NAME, posixpath.basename(path)) for path in paths}
    files = [clue for clue in found if clue.is_about_a_file and clue not in repeated]
    remotes = [clue for clue in found if clue.sort is Sort.REMOTE]
    branches = [clue for clue in found if clue.sort is Sort.BRANCH]
    return files[:_MOST_FILES] + remotes[:_MOST_REMOTES] + branches


def _in_transcripts(store: Store, projects: set[str]) -> Iterator[Clue]:
    """The newest clues come first, since those files are the likeliest to be there still."""
    transcripts = []
    for project in projects:
        with contextlib.suppress(OSError):
            transcripts += transcripts_in(f"{store.root}/projects/{project}")
    for _, file in sorted(transcripts, reverse=True)[:_MOST_TRANSCRIPTS]:
        try:
            with open_regular(file) as stream:
                stream.seek(max(0, stream.seek(0, os.SEEK_END) - _TRANSCRIPT_TAIL))
                tail = stream.read(_TRANSCRIPT_TAIL)
        except OSError:
            continue
        for path in _strings(_TOOL_PATH, tail):
            yield from _path_clue(within_workspace(store, path))
        yield from (Clue(Sort.BRANCH, branch) for branch in _strings(_BRANCH, tail))


def _strings(pattern: re.Pattern[bytes], text: bytes) -> Iterator[str]:
    for literal in dict.fromkeys(reversed(pattern.findall(text))):
        value = jsonl.parse(b'{"":%s}' % literal).get("")
        if value:
            yield value


def _in_notes(reader: Reader, store: Store) -> Iterator[Clue]:
    notes = sorted(reader.files(store.id), key=lambda file: -file.mtime_ns)
    own_names = {note.file for note in notes}
    room = _MOST_NOTE_BYTES
    for note in notes:
        if room <= 0:
            break
        content = (reader.content(note.digest) or b"")[:room]
        room -= len(content)
        text = as_text(content)
        yield from (Clue(Sort.REMOTE, remote) for remote in own_remotes(text, store.name))
        for word in _words_with_a_dot(text):
            without_line_number = re.sub(r"(?::\d+)*[.:]*$", "", word[:_LONGEST_WORD])
            mention = without_line_number.removeprefix("./")
            if mention not in own_names:
                yield from _file_clue(store, mention)


def _words_with_a_dot(text: str) -> Iterator[str]:
    for line in text.split("\n"):
        if _INNER_DOT.search(line):  # few lines have one, and this is much quicker to look for
            yield from (word for word in _WORD.findall(line) if "." in word.rstrip("."))


def _file_clue(store: Store, word: str) -> Iterator[Clue]:
    if _FILE_NAME.fullmatch(word):
        yield Clue(Sort.FILE_NAME, word)
    elif _PATH.fullmatch(word) and not word.endswith(".git"):
        is_absolute = word.startswith(("/", "~/"))
        yield from _path_clue(within_workspace(store, absolute(word)) if is_absolute else word)


def _path_clue(path: str | None) -> Iterator[Clue]:
    if path and path.isprintable():
        parts = set(path.split("/"))
        if parts.isdisjoint(NEVER_ENTERED) and parts.isdisjoint(("", ".", "..")):
            yield Clue(Sort.PATH, path)
