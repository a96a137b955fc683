"""`sessions` as a table, with a line on each agent's logs above it and the warnings below."""

from ccmemd.projects.departures import Departures
from ccmemd.sessions.listing import SessionList
from ccmemd.sessions.session import UNKNOWN, Session
from ccmemd.text import display, times

from . import output
from .output import Part, Styled

_SHORT_ID = 13  # Codex's ids begin with the time, so eight characters would collide
_UUID = 36
_ROOM_FOR_ALL = 120
_FULL_HEADER = ["Session", "Date", "Schema", "Signal", "Synced", "Project", "Title"]
_SHORT_HEADER = ["Session", "Date", "Agent", "Project", "Title"]


def print_sessions(listed: SessionList) -> None:
    output.paragraph("; ".join(source.in_words() for source in listed.sources))
    output.say()
    if listed.sessions:
        _print_table(listed.sessions, listed.departures)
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


def _print_table(sessions: list[tuple[Session, bool]], departures: Departures) -> None:
    """Print every column if there is room. A narrow terminal gets marks in place of three."""
    rows = [_full_row(session, is_synced, departures) for session, is_synced in sessions]
    if output.width() >= _ROOM_FOR_ALL or output.fits([_FULL_HEADER, *rows]):
        output.table(_FULL_HEADER, rows, shorten={5: output.cut_start, 6: output.cut_end})
        return
    rows = [_short_row(session, is_synced, departures) for session, is_synced in sessions]
    output.table(_SHORT_HEADER, rows, shorten={3: output.cut_start, 4: output.cut_end})
    legend = []
    if any(not session.has_substance for session, _ in sessions):
        legend.append("- Low signal.")
    if any(is_synced for _, is_synced in sessions):
        legend.append("+ Synced to Titan.")
    if legend:
        output.say(Styled("  ".join(legend), "dim"))


def _full_row(session: Session, is_synced: bool, departures: Departures) -> list[Part]:
    return [
        _short_id(session),
        _date(session),
        session.schema,
        Styled(session.signal, "" if session.has_substance else "dim"),
        Styled("yes", "green") if is_synced else "no",
        _project(session, departures),
        session.title,
    ]


def _short_row(session: Session, is_synced: bool, departures: Departures) -> list[Part]:
    date = _date(session)
    if not session.has_substance:
        date += "-"
    if is_synced:
        date += "+"
    agent = session.agent.partition("-")[0]
    return [_short_id(session), date, agent, _project(session, departures), session.title]


def _short_id(session: Session) -> str:
    return session.id[:_SHORT_ID] if len(session.id) >= _UUID else session.id


def _date(session: Session) -> str:
    return times.local(session.ended_at, "%Y-%m-%d") if session.ended_at else ""


def _project(session: Session, departures: Departures) -> Part:
    place = session.project_now(departures)
    return display.short_path(place) if place else Styled("unknown", "dim")
