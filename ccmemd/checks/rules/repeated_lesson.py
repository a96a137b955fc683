"""A lesson that several projects have each had to learn."""

from collections.abc import Iterator

from ... import secrets
from ...claude import notes
from ...claude.files import as_text
from ...index.read import Store
from ...text.display import named
from ...text.remedy import Remedy
from ..findings import Aspect, Problem, Severity, check
from ..lookups import Lookups

_MOST_NAMED = 4


@check("repeated-lesson", Severity.ADVICE, Aspect.ALL_NOTES)
def repeated_lesson(lookups: Lookups, stores: list[Store]) -> Iterator[tuple[Store, Problem]]:
    """Each lesson is reported once, in the first of these stores that has it."""
    from ...notes.lessons import repeated_lessons  # a scan counts no advice, and is spared it

    reader = lookups.reader
    asked = {store.id: store for store in stores}
    for group in repeated_lessons(reader):
        own = next((one for one in group if one.store.id in asked), None)
        if own is None:
            continue
        fullest = group[0]
        event = reader.last_event(fullest.store.id, fullest.file)
        text = as_text(reader.content(event.digest) or b"") if event else ""
        if secrets.find(text):
            continue  # `promote` refuses a secret
        labels = sorted({one.project: one.store.label for one in group}.values())
        message = f"{len(labels):,} projects have this lesson: {named(labels, _MOST_NAMED)}."
        promote = ("promote", fullest.store.selector, fullest.file, "--global", "--retire")
        remedy = Remedy("Write it once for every session, and remove the copies", promote)
        copies = tuple(f"{one.store.folder}/{one.file}" for one in group if one is not own)
        lesson = notes.parse(text).body
        yield asked[own.store.id], Problem(message, remedy, own.file, notes=copies, cause=lesson)
