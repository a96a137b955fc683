"""Frontmatter that recall cannot use to choose notes. Having none, or invalid YAML, is normal."""

from collections.abc import Iterator

from ... import secrets
from ...claude import frontmatter_damage, notes
from ...claude.files import MEMORY_INDEX, as_text
from ...index.read import Event
from ...notes.versions import events_of_note
from ...text.remedy import Remedy
from .. import fixes
from ..checked_store import CheckedStore
from ..findings import Aspect, Fix, Problem, Severity, check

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
def cut_across_lines(checked: CheckedStore, file: str, text: str) -> Iterator[Problem]:
    message = "Claude Code can cut its {} at the #, which begins a comment in YAML."
    return _cut_values(checked, file, text, message, spans_lines=True)


@check("cut-description", Severity.ADVICE, Aspect.NOTE)
def cut_on_one_line(checked: CheckedStore, file: str, text: str) -> Iterator[Problem]:
    message = "An older Claude Code can cut its {} at the #, which begins a comment in YAML."
    return _cut_values(checked, file, text, message, spans_lines=False)


def _cut_values(
    checked: CheckedStore, file: str, text: str, message: str, *, spans_lines: bool
) -> Iterator[Problem]:
    if "#" not in text or not _is_recalled(checked, file):
        return
    cuts = [cut for cut in frontmatter_damage.cut_values(text) if cut.spans_lines == spans_lines]
    fix = Fix(fixes.quote_values, (file,)) if cuts and not _has_secret_on_top(text) else None
    for key, line, _ in cuts:
        remedy = f"Put the whole {key} in double quotes."
        cause = f"{spans_lines} " + text.split("\n", line)[line - 1]
        yield Problem(message.format(key), remedy, line=line, fix=fix, cause=cause)


@check("blank-frontmatter", Severity.WARNING, Aspect.NOTE)
def blank_frontmatter(checked: CheckedStore, file: str, text: str) -> Iterator[Problem]:
    line = frontmatter_damage.blanked_line(text) if _is_recalled(checked, file) else None
    if not line:
        return
    message = "Its name is empty and it has no description, so recall has nothing to go by."
    event, old = _last_described(checked, file)
    if not event or not event.version:
        remedy = "Write a name, a description and a type into its frontmatter."
        yield Problem(message, remedy, line=line)
        return
    show = ("restore", checked.store.selector, file, "--version", event.version, "--dry-run")
    copying = Remedy("Copy its frontmatter back from the version that this shows", show)
    is_safe = notes.frontmatter_lines(old) and not any(map(_has_secret_on_top, (old, text)))
    fix = Fix(fixes.bring_back_frontmatter, (file, event)) if is_safe else None
    yield Problem(message, copying, line=line, fix=fix)


def _last_described(checked: CheckedStore, file: str) -> tuple[Event | None, str]:
    """The newest kept version of a note that has a description, and its text."""
    for event in reversed(events_of_note(checked.history, file)):
        text = as_text(checked.lookups.reader.content(event.digest) or b"")
        if (notes.parse(text).description or "") not in frontmatter_damage.EMPTY:
            return event, text
    return None, ""


def _has_secret_on_top(text: str) -> bool:
    return bool(secrets.find("\n".join(line for _, line in notes.frontmatter_lines(text))))


def _is_recalled(checked: CheckedStore, file: str) -> bool:
    return checked.takes_index and file != MEMORY_INDEX and file not in checked.conflict_copies
