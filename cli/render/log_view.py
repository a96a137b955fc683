"""`log` as a table: in full where there is room, and else shortened to one line a change."""

import time

from ccmemd.index.read import Event
from ccmemd.index.read.authors import WritingSession
from ccmemd.text import display, times

from . import output
from .masking import masked
from .output import Part, Styled

_STYLES = {"created": "green", "deleted": "red"}
_HEADER = ["When", "Version", "Change", "Store", "Note", ""]
_SHORT_ID = 8


def print_events(
    events: list[Event],
    labels: dict[int, str],
    sessions: dict[int, WritingSession],
    *,
    bare: bool = False,
) -> None:
    """`bare` leaves out the header and the footnotes."""
    known = [(e, labels.get(e.store_id, e.store), sessions.get(e.id)) for e in events]
    rows = [_full_row(*one) for one in known]
    header = [] if bare else _HEADER
    if output.fits(rows if bare else [header, *rows]):
        output.table(header, rows)
        return
    if header and sessions:
        header = [*header[:-1], "Session"]
    rows = [_short_row(*one) for one in known]
    output.table(header, rows, shorten={3: output.cut_start, 4: output.cut_end})
    if not bare:
        by_scan = "* When a scan found it. " * any(e.found_by == "scan" for e in events)
        output.paragraph(f"{by_scan}For whole names and titles, add `| cat`.", style="dim")


def _full_row(event: Event, store: str, session: WritingSession | None) -> list[Part]:
    remarks = ["by scan"] if event.found_by == "scan" else []
    if event.file and not event.version:
        remarks.append(f"not kept ({display.size(event.size or 0)})")
    if session:
        remarks.append(f"session {session.id}" + f" ({session.title})" * bool(session.title))
    note = f"{event.old_file} → {event.file}" if event.old_file else event.file or "(the store)"
    note = masked(note)
    when, version = times.local(event.at), event.version or ""
    return [when, version, _change(event), store, note, Styled(", ".join(remarks), "dim")]


def _short_row(event: Event, store: str, session: WritingSession | None) -> list[Part]:
    is_this_year = times.local(event.at, "%Y") == times.local(time.time(), "%Y")
    when = times.local(event.at, "%m-%d %H:%M" if is_this_year else "%Y-%m-%d")
    return [
        when + "*" * (event.found_by == "scan"),
        event.version or ("not kept" if event.file else ""),
        _change(event),
        store,
        masked(event.file or "(the store)"),
        Styled(session.id[:_SHORT_ID] if session else "", "dim"),
    ]


def _change(event: Event) -> Styled:
    return Styled(event.event, _STYLES.get(event.event, ""))
