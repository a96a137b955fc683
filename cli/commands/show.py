"""`show`: one store in full."""

import os

from ccmemd.index.read import StoredFile
from ccmemd.index.read.authors import WritingSession
from ccmemd.projects.naming import find_store
from ccmemd.refresh.attributed import open_with_authors
from ccmemd.report.details import Details, details_of
from ccmemd.report.remedies import next_steps
from ccmemd.text import display, times

from .. import options
from ..render import output, verdict
from ..render.output import Styled
from .history import span_row

_MOST_SPANS, _MOST_NOTES = 8, 30


def show(
    store: options.StoreOrHere = None, as_json: options.Json = False, cached: options.Cached = False
) -> None:
    """Explain one store: its verdict and evidence, its timeline, its notes, and what to do.

    Examples:
      ccmemd show
      ccmemd show ~/src/my-app
      ccmemd show -home-ada-src-my-app --json
    """
    with open_with_authors(cached=cached) as reader:
        details = details_of(reader, find_store(reader, store, options.here()))
    if as_json:
        output.print_json(details.as_json())
        return
    chosen, claims, spans, files, *_ = details
    pin = f" · pinned: {chosen.pin_reason}" if chosen.pin_reason else " · pinned" * chosen.pinned
    status = output.status_word(chosen.status)
    output.say(Styled(chosen.label, "bold"), " · ", status, f" ({chosen.reason})", pin)
    for sentence in verdict.verdict(chosen, claims):
        output.paragraph(sentence)
    output.say()
    output.table([], _facts(details))
    if chosen.candidates:
        _section("Candidates", [[display.short_path(path)] for path in chosen.candidates])
    timeline = [span_row(span) for span in spans[-_MOST_SPANS:]]
    _section("Timeline", timeline, len(spans) - _MOST_SPANS, "earlier: see `ccmemd history`")
    if files:
        newest = sorted(files, key=lambda file: -file.mtime_ns)
        rows = [_file_row(file, details.sessions.get(file.file)) for file in newest[:_MOST_NOTES]]
        _section("Notes", rows, len(files) - _MOST_NOTES, "older: add --json for all")
    if steps := next_steps(chosen):
        _section("Next", [[output.command(step), step.sentence] for step in steps])


def _facts(details: Details) -> list[list[output.Part]]:
    store = details.store
    folder = display.short_path(store.folder)
    if store.real_folder and os.path.islink(store.folder):
        folder += f" → {display.short_path(store.real_folder)}"
    holds = f"{display.count(store.note_count, 'note')}, {display.size(store.total_size_bytes)}"
    if store.modified_at is not None:
        holds += f", last written {times.ago(store.modified_at)}"
    rows = [("Store", folder), ("Kind", store.kind), ("Holds", holds)]
    rows += [("Earlier at", earlier.label) for earlier in details.earlier]
    if details.transcript_bytes is not None:
        rows.append(("Transcripts", display.size(details.transcript_bytes)))
    if by := details.switched_off_by:
        rows.append(("Memory", f"switched off by {display.short_path(by)}"))
    return [[Styled(name, "dim"), value] for name, value in rows]


def _file_row(file: StoredFile, session: WritingSession | None) -> list[output.Part]:
    remark = "" if file.digest else "no copy kept" if file.is_note else "not a note"
    if session:
        remark = f"by {session.title} · {session.id}" if session.title else f"by {session.id}"
    return [file.file, display.size(file.size), times.ago(file.modified_at), Styled(remark, "dim")]


def _section(title: str, rows: list[list[output.Part]], more: int = 0, where: str = "") -> None:
    output.say()
    output.say(Styled(title, "bold"))
    output.table([], rows, indent="  ")
    if more > 0:
        output.say(f"  and {more:,} {where}")
