"""Frontmatter that recall cannot use to choose notes. Having none, or invalid YAML, is normal."""

from collections.abc import Iterator

from ... import secrets
from ...claude import frontmatter_damage, notes
from ...claude.files import MEMORY_INDEX, as_text
from ...text.remedy import Advice, Remedy
from ..checked_store import CheckedStore
from ..findings import Aspect, Problem, Severity, check

_LONGEST_SHOWN = 40


@check("frontmatter", Severity.ADVICE, Aspect.NOTE)
def frontmatter(checked: CheckedStore, file: str, text: str) -> Iterator[Problem]:
    note = notes.parse(text)
    if note.unclosed:
        yield Problem("Its frontmatter is never closed.", "End the block with a line of ---.")
    if note.type and note.type not in notes.TYPES and checked.takes_index and file != MEMORY_INDEX:
        # The line is looked at as written: the lower-case type could hide a secret's shape.
        is_secret = secrets.find(text.split("\n", note.type_line)[note.type_line - 1])
        shown = "" if is_secret or len(note.type) > _LONGEST_SHOWN else f' "{note.type}"'
        remedy = f"Make it one of: {', '.join(notes.TYPES)}."
        yield Problem(f"Claude Code does not know its type{shown}.", remedy, line=note.type_line)


@check("cut-description", Severity.WARNING, Aspect.NOTE)
def cut_description(checked: CheckedStore, file: str, text: str) -> Iterator[Problem]:
    if "#" in text and _is_recalled(checked, file):
        for key, line in frontmatter_damage.cut_values(text):
            message = f"Claude Code can cut its {key} at the #, which begins a comment in YAML."
            yield Problem(message, f"Put the whole {key} in double quotes.", line=line)


@check("blank-frontmatter", Severity.WARNING, Aspect.NOTE)
def blank_frontmatter(checked: CheckedStore, file: str, text: str) -> Iterator[Problem]:
    if _is_recalled(checked, file) and (line := frontmatter_damage.blanked_line(text)):
        message = "Its name is empty and it has no description, so recall has nothing to go by."
        remedy: Advice = "Write a name, a description and a type into its frontmatter."
        if version := _last_described(checked, file):
            show = ("restore", checked.store.selector, file, "--version", version, "--dry-run")
            remedy = Remedy("Copy its frontmatter back from the version that this shows", show)
        yield Problem(message, remedy, line=line)


def _last_described(checked: CheckedStore, file: str) -> str | None:
    """The newest kept version of a note that has a description."""
    reader = checked.lookups.reader
    for event in (event for event in reversed(checked.events) if event.file == file):
        if event.version and notes.parse(as_text(reader.content(event.digest) or b"")).description:
            return event.version
    return None


def _is_recalled(checked: CheckedStore, file: str) -> bool:
    return checked.takes_index and file != MEMORY_INDEX and file not in checked.conflict_copies
