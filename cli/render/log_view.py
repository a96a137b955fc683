"""`log` as a table: in full where there is room, and else shortened to one line a change."""

import time

from ccmemd.index.read import Event
from ccmemd.refresh.change_log import LoggedChange
from ccmemd.text import display, times

from . import output
from .masking import masked
from .output import Part, Styled

_STYLES = {"created": "green", "deleted": "red"}
_HEADER = ["When", "Version", "Change", "Store", "Note", ""]
_SHORT_ID = 8


def print_changes(changes: list[LoggedChange], *, bare: bool = False) -> None:
    """Print a row for each change. `bare` leaves out the header and the footnotes."""
    rows = [_full_row(change) for change in changes]
    header = [] if bare else _HEADER
    if output.fits(rows if bare else [header, *rows]):
        output.table(header, rows)
        return
    if header and any(change.session for change in changes):
        header = [*header[:-1], "Session"]
    rows = [_short_row(change) for change in changes]
    output.table(header, rows, shorten={3: output.cut_start, 4: output.cut_end})
    if bare:
        return
    footnote = "For whole names and titles, add `| cat`."
    if any(change.event.found_by == "scan" for change in changes):
        footnote = f"* When a scan found it. {footnote}"
    output.paragraph(footnote, style="dim")


def _full_row(change: LoggedChange) -> list[Part]:
    event, store_label, session = change
    remarks = ["by scan"] if event.found_by == "scan" else []
    if event.file and not event.version:
        remarks.append(f"not kept ({display.size(event.size or 0)})")
    if session:
        title = f" ({session.title})" if session.title else ""
        remarks.append(f"session {session.id}{title}")
    note = f"{event.old_file} → {event.file}" if event.old_file else event.file
    return [
        times.local(event.at),
        event.version or "",
        _kind(event),
        store_label,
        masked(note or "(the store)"),
        Styled(", ".join(remarks), "dim"),
    ]


def _short_row(change: LoggedChange) -> list[Part]:
    event, store_label, session = change
    is_this_year = times.local(event.at, "%Y") == times.local(time.time(), "%Y")
    when = times.local(event.at, "%m-%d %H:%M" if is_this_year else "%Y-%m-%d")
    return [
        f"{when}*" if event.found_by == "scan" else when,
        event.version or ("not kept" if event.file else ""),
        _kind(event),
        store_label,
        masked(event.file or "(the store)"),
        Styled(session.id[:_SHORT_ID] if session else "", "dim"),
    ]


def _kind(event: Event) -> Styled:
    return Styled(event.event, _STYLES.get(event.event, ""))
