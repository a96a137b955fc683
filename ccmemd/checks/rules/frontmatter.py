"""Frontmatter that the client cannot use. Having none, or invalid YAML, is normal."""

from collections.abc import Iterator

from ... import secrets
from ...claude import notes
from ...claude.files import MEMORY_INDEX
from ..findings import Problem, Scope, Severity, check
from ..subject import Subject

_LONGEST_SHOWN = 40


@check("frontmatter", Severity.ADVICE, Scope.NOTE)
def frontmatter(subject: Subject, file: str, text: str) -> Iterator[Problem]:
    note = notes.parse(text)
    if note.unclosed:
        yield Problem("Its frontmatter is never closed.", "End the block with a line of ---.")
    if note.type and note.type not in notes.TYPES and subject.takes_index and file != MEMORY_INDEX:
        # The line is looked at as written: the lower-case type could hide a secret's shape.
        is_secret = secrets.find(text.split("\n", note.type_line)[note.type_line - 1])
        shown = "" if is_secret or len(note.type) > _LONGEST_SHOWN else f' "{note.type}"'
        remedy = f"Make it one of: {', '.join(notes.TYPES)}."
        yield Problem(f"Claude Code does not know its type{shown}.", remedy, line=note.type_line)
