"""`sessions`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from ccmemd.text import display, times

from .. import options, session_options
from ..render import output

if TYPE_CHECKING:
    from ccmemd.sessions.session import Session

_SHORT_ID = 13  # Codex's ids begin with the time, so eight characters would collide
_UUID = 36
_ROOM_FOR_ALL = 120
_MARKS = {"-": "- Low signal.", "+": "+ Synced to Titan."}


def sessions(
    agents: session_options.Agents = None,
    last: session_options.Last = None,
    since: float | None = session_options.SINCE,
    here: session_options.Here = False,
    as_json: options.Json = False,
    # This never scans, but a script may pass the flag to every query.
    cached: Annotated[bool, typer.Option("--cached", hidden=True)] = False,
) -> None:
    """List past sessions of Claude Code and Codex, newest first.

    Examples:
      ccmemd sessions --here
      ccmemd sessions --agent codex --since 2w --json
    """
    from ccmemd.sessions.listing import list_sessions
    from ccmemd.sessions.session import UNKNOWN

    listed = list_sessions(session_options.scope(agents, last, since, here))
    if as_json:
        output.print_json(listed.as_json())
        return
    output.paragraph("; ".join(source.in_words() for source in listed.sources))
    output.say()
    if listed.sessions:
        _print_table(listed.sessions)
    else:
        output.say("No session matches." if listed.total else "No sessions were found.")
    if listed.unplaced:
        output.say()
        unplaced = display.count(listed.unplaced, "session")
        output.paragraph(f"Unknown project: {unplaced} with no recorded folder, not listed.")
    for session, _ in listed.sessions:
        if session.schema == UNKNOWN:
            output.warn(f"{display.short_path(session.file)}: unknown schema, not read")
    for problem in listed.problems:
        output.warn(problem)


def _print_table(listed: Sequence[tuple["Session", bool]]) -> None:
    """A narrow terminal gets marks in place of three columns, and shortened paths and titles."""
    header = ["Session", "Date", "Schema", "Signal", "Synced", "Project", "Title"]
    rows = [_row(session, synced) for session, synced in listed]
    if output.width() >= _ROOM_FOR_ALL or output.fits([header, *rows]):
        output.table(header, rows, shorten={5: output.cut_start, 6: output.cut_end})
        return
    marks = ["-" * (not session.has_substance) + "+" * synced for session, synced in listed]
    rows = [
        [name, f"{date}{mark}", session.agent.partition("-")[0], project, title]
        for (name, date, *_, project, title), (session, _), mark in zip(
            rows, listed, marks, strict=True
        )
    ]
    header = ["Session", "Date", "Agent", "Project", "Title"]
    output.table(header, rows, shorten={3: output.cut_start, 4: output.cut_end})
    if legend := [words for mark, words in _MARKS.items() if mark in "".join(marks)]:
        output.say(output.Styled("  ".join(legend), "dim"))


def _row(session: "Session", synced: bool) -> list[output.Part]:
    return [
        session.id[:_SHORT_ID] if len(session.id) >= _UUID else session.id,
        times.local(session.ended_at, "%Y-%m-%d") if session.ended_at else "",
        session.schema,
        output.Styled(session.signal, "" if session.has_substance else "dim"),
        output.Styled("yes", "green") if synced else "no",
        display.short_path(session.project or "") or output.Styled("unknown", "dim"),
        session.title,
    ]
