"""Descriptions that are cut or gone. Claude Code chooses the notes to recall by them."""

from collections.abc import Iterator

from ...claude import frontmatter_damage, notes
from ...claude.files import MEMORY_INDEX, as_text
from ...index.read.rows import Event
from ...text.display import shell_word
from ..findings import Problem, Scope, Severity, check
from ..subject import Subject

_VERSIONS = "SELECT * FROM v_events WHERE store_id = ? AND file = ? ORDER BY id DESC"


@check("cut-description", Severity.WARNING, Scope.NOTE)
def cut_description(subject: Subject, file: str, text: str) -> Iterator[Problem]:
    if "#" in text and _is_recalled(subject, file):
        for key, line in frontmatter_damage.cut_values(text):
            message = f"Claude Code can cut its {key} at the #, which begins a comment in YAML."
            yield Problem(message, f"Put the whole {key} in double quotes.", line=line)


@check("blank-frontmatter", Severity.WARNING, Scope.NOTE)
def blank_frontmatter(subject: Subject, file: str, text: str) -> Iterator[Problem]:
    if _is_recalled(subject, file) and (line := frontmatter_damage.blanked_line(text)):
        message = "Its name is empty and it has no description, so recall has nothing to go by."
        remedy = "Write a name, a description and a type into its frontmatter."
        if kept := last_described(subject, file):
            note = f"{subject.store.argument} {shell_word(file)}"
            shown = f"ccmemd restore {note} --version {kept.version} --dry-run"
            remedy = f"Copy its frontmatter back from the version that this shows: `{shown}`"
        yield Problem(message, remedy, line=line)


def last_described(subject: Subject, file: str) -> Event | None:
    """The newest kept version of a note that has a description."""
    reader = subject.around.reader
    for event in map(Event._make, list(reader.rows(_VERSIONS, subject.store.id, file))):
        if event.version and notes.parse(as_text(reader.content(event.digest) or b"")).description:
            return event
    return None


def _is_recalled(subject: Subject, file: str) -> bool:
    return subject.takes_index and file != MEMORY_INDEX and file not in subject.conflict_copies
