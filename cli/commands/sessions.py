"""The `sessions` command, which lists the past sessions of Claude Code and Codex."""

from .. import options, session_options
from ..render import output


def sessions(
    agents: session_options.Agents = None,
    last: session_options.Last = None,
    since: float | None = session_options.SINCE,
    here: session_options.Here = False,
    as_json: options.Json = False,
) -> None:
    """List past sessions of Claude Code and Codex, newest first.

    Examples:
      ccmemd sessions --here
      ccmemd sessions --agent codex --since 2w --json
    """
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
