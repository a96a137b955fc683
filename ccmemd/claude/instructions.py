"""Which instruction files a session loads. Tests hold this against the real client."""

import fnmatch
import os
import re

from ..locations import absolute, in_real_folder, is_within, path_and_parents
from . import loading, notes, settings
from .files import as_text, read_or_none

SHARED_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
CLAUDE_FILES = (*SHARED_CLAUDE_FILES, "CLAUDE.local.md")
AGENTS_FILES = ("AGENTS.md", ".claude/AGENTS.md")
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |[^\s\\#])++)")
_MOST_HOPS = 4


class Instructions:
    """What a session in `directory` loads. `planned` holds texts to come, by real path."""

    def __init__(self, root: str, directory: str, planned: dict[str, str] | None = None) -> None:
        self._root = os.path.realpath(root)
        self._directory = os.path.realpath(directory)
        self._planned = planned or {}
        self._excludes = settings.instruction_excludes(root, directory)

    def text(self, file: str) -> str:
        planned = self._planned.get(os.path.realpath(file))
        return _read(file) if planned is None else planned

    def is_excluded(self, file: str) -> bool:
        return any(fnmatch.fnmatchcase(file, pattern) for pattern in self._excludes)

    def claude_files(self) -> list[str]:
        """The CLAUDE.md files, nearest first. Any one of them switches every AGENTS.md off."""
        users_own = f"{self._root}/CLAUDE.md"
        return [file for file in self._present(CLAUDE_FILES) if in_real_folder(file) != users_own]

    def agents_files(self) -> list[str]:
        """The AGENTS.md files, nearest first, whether they are loaded or not."""
        return self._present(AGENTS_FILES)

    def loaded(self) -> set[str]:
        """The real paths of the files that are loaded, not counting those in `rules/`."""
        files = self.claude_files() or self.agents_files()
        users_own = [f"{self._root}/CLAUDE.md"]
        # Imports from outside the launch folder wait for an approval, except the user's own.
        return self._with_imports(files, self._directory) | self._with_imports(users_own, "/")

    def loads(self, file: str) -> bool:
        real = os.path.realpath(file)
        rules = [
            f"{self._root}/rules",
            *(f"{f}/.claude/rules" for f in path_and_parents(self._directory)),
        ]
        is_rule = real.endswith(".md") and any(is_within(real, os.path.realpath(r)) for r in rules)
        return is_rule or real in self.loaded()

    def _present(self, names: tuple[str, ...]) -> list[str]:
        """The files of these names that hold more than blank space, frontmatter and comments."""
        files = (os.path.join(f, name) for f in path_and_parents(self._directory) for name in names)
        return [f for f in files if not self.is_excluded(f) and loading.load(self.text(f)).text]

    def _with_imports(self, files: list[str], boundary: str) -> set[str]:
        found = newest = set(map(os.path.realpath, files))
        for _ in range(_MOST_HOPS):
            imported = {path for file in newest for path in _imports(file, self.text(file))}
            newest = {path for path in imported if is_within(path, boundary)} - found
            found = found | newest
        return found


def imports_of(file: str) -> set[str]:
    """The real paths that an instruction file names with `@`."""
    return _imports(file, _read(file))


def _imports(file: str, text: str) -> set[str]:
    written = (path.replace("\\ ", " ") for path in _IMPORT.findall(notes.without_code(text)))
    folder = os.path.dirname(file)
    return {
        os.path.realpath(absolute(path) if path.startswith("~/") else os.path.join(folder, path))
        for path in written
        if "\0" not in path
    }


def _read(file: str) -> str:
    # An import can name any file, such as a key. Only Markdown is opened.
    if os.path.realpath(file).lower().endswith(".md") or file.endswith(CLAUDE_FILES + AGENTS_FILES):
        return as_text(read_or_none(file, follow=True) or b"")
    return ""
