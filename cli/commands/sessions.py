"""`sessions`."""

from typing import TYPE_CHECKING, Annotated

import typer

from ccmemd import config
from ccmemd.text import display, times
from ccmemd.text.progress import progress

from .. import options, session_options
from ..render import output

if TYPE_CHECKING:
    from ccmemd.sessions.session import Session

_SHORT_ID = 13  # Codex's ids begin with the time, so eight characters would collide
_UUID = 36
_BEFORE_PROJECT = 59  # the columns to its left, at their widest


def sessions(
    agents: session_options.Agents = None,
    last: session_options.Last = None,
    since: session_options.Since = None,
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
    from ccmemd.sessions import catalog, roots
    from ccmemd.sessions.manifest import Manifest
    from ccmemd.sessions.quality import qualities
    from ccmemd.sessions.session import UNKNOWN

    scope = session_options.scope(agents, last, since, here)
    with progress("Reading sessions") as report:
        every = catalog.load(roots.known(config.load()).roots, report)
    selection, sources, manifest = scope.select(every.found), qualities(every, scope), Manifest()
    listed = [(f.session, manifest.is_synced(*f.session.key)) for f in selection.chosen]
    if as_json:
        output.print_json(
            {
                "sources": [source.as_json() for source in sources],
                "sessions": [session.as_json() | {"synced": synced} for session, synced in listed],
                "unknown_cwd": len(selection.unplaced),
                "problems": every.problems,
            }
        )
        return
    output.paragraph("; ".join(source.in_words() for source in sources))
    output.say()
    if listed:
        header = ["Session", "Date", "Schema", "Signal", "Synced", "Project", "Title"]
        output.table(header, [_row(session, synced) for session, synced in listed])
    else:
        output.say("No session matches." if every.found else "No sessions were found.")
    if selection.unplaced:
        output.say()
        unplaced = display.count(len(selection.unplaced), "session")
        output.paragraph(f"Unknown project: {unplaced} with no recorded folder, not listed.")
    for session, _ in listed:
        if session.schema == UNKNOWN:
            output.warn(f"{display.short_path(session.file)}: unknown schema, not read")
    for problem in every.problems:
        output.warn(problem)


def _row(session: "Session", synced: bool) -> list[output.Part]:
    """On a narrow terminal the project stays on the row, and the title has the next line."""
    from ccmemd.sessions.session import shorten

    project = display.short_path(session.project or "")
    if len(project) > (room := max(20, output.width() - _BEFORE_PROJECT)):
        project = "…" + project[1 - room :]
    return [
        session.id[:_SHORT_ID] if len(session.id) >= _UUID else session.id,
        times.local(session.ended_at, "%Y-%m-%d") if session.ended_at else "",
        session.schema,
        output.Styled(session.signal, "" if session.has_substance else "dim"),
        output.Styled("yes", "green") if synced else "no",
        project or output.Styled("unknown", "dim"),
        shorten(session.title, max(20, output.width() - 2)),
    ]
