"""`show` for a terminal: one store's verdict in plain words, its concerns, facts and notes."""

import os
import time
from typing import TYPE_CHECKING

from ccmemd.classify.verdict import Evidence, Status
from ccmemd.index.read import Span, Store, StoredClaim, StoredFile
from ccmemd.index.read.authors import WritingSession
from ccmemd.text import display, times
from ccmemd.text.display import short_path
from ccmemd.text.remedy import Remedy

from . import output
from .masking import masked
from .output import Part, Styled

if TYPE_CHECKING:  # `log` and `history` are spared it
    from ccmemd.report.details import Details

_MOST_SPANS = 8
_MOST_NOTES = 30
_NEVER_WITNESSED = (
    "ccmemd never saw it alive. It would look the same on an unlisted drive that is not mounted, "
    "or on another machine that shares this folder."
)


def print_details(details: "Details") -> None:
    store = details.store
    status = output.status_word(store.status)
    output.say(Styled(store.label, "bold"), " · ", status, f" ({store.reason})", _pin(store))
    for sentence in _verdict(store, details.claims):
        output.paragraph(sentence)
    if details.concerns:
        _print_title("Needs attention")
    for concern in details.concerns:
        output.paragraph(f"{concern.message} {concern.why}".strip(), indent="  ")
        _print_steps(list(concern.remedies), indent="    ")
    output.say()
    output.table([], _facts(details))
    if store.candidates:
        _print_section("Candidates", [[short_path(path)] for path in store.candidates])
    timeline = [span_row(span) for span in details.spans[-_MOST_SPANS:]]
    earlier = len(details.spans) - _MOST_SPANS
    _print_section("Timeline", timeline, earlier, "earlier: see `ccmemd history`")
    if details.files:
        newest = sorted(details.files, key=lambda file: -file.mtime_ns)
        rows = [_file_row(file, details.sessions.get(file.file)) for file in newest[:_MOST_NOTES]]
        _print_section("Notes", rows, len(newest) - _MOST_NOTES, "older: add --json for all")
    if details.everyday_steps:
        _print_title("Next")
        _print_steps(details.everyday_steps, indent="  ")


def span_row(span: Span) -> list[Part]:
    lasted = times.elapsed(span.since) if span.until is None else span.until - span.since
    length = times.duration_words(lasted) + (", so far" if span.until is None else "")
    return [times.local(span.since), length, output.status_word(span.status), span.reason]


def _pin(store: Store) -> str:
    if store.pin_reason:
        return f" · pinned: {store.pin_reason}"
    return " · pinned" if store.pinned else ""


def _verdict(store: Store, claims: list[StoredClaim]) -> list[str]:
    """The paragraphs that explain a verdict."""
    if store.is_removed:
        return [f"The store itself was removed or emptied {times.ago(store.since)}."]
    if store.exists and store.path is None:
        return ["It belongs to no workspace, so it is never an orphan."]
    paragraphs = [f"{_workspace_in_words(store)} {_evidence_in_words(store, claims)}"]
    if store.is_orphaned and store.evidence in (Evidence.NAME, Evidence.RECORDED):
        paragraphs.append(_NEVER_WITNESSED)
    if store.notes_went_to:
        paragraphs.append(f"Its notes were relinked to {short_path(store.notes_went_to)}.")
    return paragraphs


def _workspace_in_words(store: Store) -> str:
    moved_to = store.moved_to and short_path(store.moved_to)
    if store.status is Status.UNRESOLVED:
        behind = f" The link leads to {moved_to}." if moved_to else ""
        return f"There is doubt, so do not delete it: {store.detail}.{behind}"
    if store.exists:
        if moved_to:
            return f"Another directory stands at its path now. The original moved to {moved_to}."
        return "Its workspace is there."
    length = store.orphan_age(time.time())
    if moved_to:
        return f"Its workspace moved to {moved_to}, and has been without these notes for {length}."
    return f"Its workspace is gone, and the store has been an orphan for {length}."


def _evidence_in_words(store: Store, claims: list[StoredClaim]) -> str:
    match store.evidence:
        case Evidence.DECLARED:
            return "That is your word, given with `ccmemd resolve`."
        case Evidence.WITNESSED:
            for claim in claims:
                if claim.seen_at:
                    first = times.local(claim.seen_at, "%Y-%m-%d")
                    return f"ccmemd saw it alive at {short_path(claim.path)}, first on {first}."
            return "ccmemd saw it alive."
        case Evidence.RECORDED:
            return "The path comes from a transcript or the prompt history."
    return "The only evidence is the store's name."


def _facts(details: "Details") -> list[list[Part]]:
    store = details.store
    folder = short_path(store.folder)
    if store.real_folder and os.path.islink(store.folder):
        folder += f" → {short_path(store.real_folder)}"
    holds = f"{display.count(details.notes, 'note')}, {display.size(store.total_size_bytes)}"
    if store.modified_at is not None:
        holds += f", last written {times.ago(store.modified_at)}"
    rows = [("Store", folder), ("Kind", store.kind), ("Holds", holds)]
    rows += [("Earlier at", earlier.label) for earlier in details.earlier]
    if store.excluded_by:
        rows.append(("Excluded", f"as {short_path(store.excluded_by)}, so no copy is kept"))
    if details.transcript_bytes is not None:
        rows.append(("Transcripts", display.size(details.transcript_bytes)))
    if details.switched_off_by:
        rows.append(("Memory", f"switched off by {short_path(details.switched_off_by)}"))
    return [[Styled(name, "dim"), value] for name, value in rows]


def _file_row(file: StoredFile, session: WritingSession | None) -> list[Part]:
    if session:
        remark = f"by {session.title} · {session.id}" if session.title else f"by {session.id}"
    elif file.digest:
        remark = ""
    else:
        remark = "no copy kept" if file.is_note else "not a note"
    return [
        masked(file.file),
        display.size(file.size),
        times.ago(file.modified_at),
        Styled(masked(remark), "dim"),
    ]


def _print_steps(steps: list[Remedy], indent: str) -> None:
    commands: list[list[Part]] = [
        [output.command(step), step.sentence] for step in steps if step.command
    ]
    output.table([], commands, indent=indent)
    for step in steps:
        if not step.command:
            output.paragraph(step.sentence, indent)


def _print_title(title: str) -> None:
    output.say()
    output.say(Styled(title, "bold"))


def _print_section(title: str, rows: list[list[Part]], more: int = 0, where: str = "") -> None:
    _print_title(title)
    output.table([], rows, indent="  ")
    if more > 0:
        output.say(f"  and {more:,} {where}")
