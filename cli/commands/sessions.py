"""The `sessions` command, which lists the past sessions of Claude Code and Codex."""

from typing import Annotated

import typer

from .. import options, session_options
from ..render import output


def sessions(
    session: Annotated[
        str | None,
        typer.Argument(metavar="[ID]", help="A session to print, by its id or the start of it."),
    ] = None,
    agents: session_options.Agents = None,
    last: session_options.Last = None,
    since: float | None = session_options.SINCE,
    here: session_options.Here = False,
    as_json: options.Json = False,
) -> None:
    """List past sessions of Claude Code and Codex, newest first, or print one.

    Examples:
      ccmemd sessions --here
      ccmemd sessions 3f2a9c1e
      ccmemd sessions --agent codex --since 2w --json
    """
    if session is not None:
        if agents or last or since is not None or here:
            raise typer.BadParameter("give either ID or filters")
        _print_one(session, as_json=as_json)
        return
    from ccmemd.sessions.listing import index_if_any, list_sessions
    from ccmemd.titan.manifest import Manifest

    from ..render.sessions_view import print_sessions

    scope = session_options.scope(agents, last, since, here)
    with index_if_any() as reader:
        listed = list_sessions(reader, scope, Manifest().is_synced)
    if as_json:
        output.print_json(listed.as_json())
    else:
        print_sessions(listed)


def _print_one(name: str, *, as_json: bool) -> None:
    from ccmemd.sessions.conversation import conversation_named
    from ccmemd.sessions.listing import index_if_any

    from ..render.conversation_view import print_conversation

    with index_if_any() as reader:
        conversation = conversation_named(reader, name)
    if as_json:
        output.print_json(conversation.as_json())
    else:
        print_conversation(conversation)
