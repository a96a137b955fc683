"""The filters that `sessions`, `recall` and `sync` share."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from . import options

if TYPE_CHECKING:
    from ccmemd.sessions.scope import Scope


def _agent(text: str) -> str:
    from ccmemd.sessions.sources import agent_named

    return agent_named(text)


Agents = Annotated[
    list[str] | None,
    typer.Option(
        "--agent",
        parser=options.checked(_agent),
        metavar="AGENT",
        help="Only this agent's, such as claude-code or codex. May be repeated.",
    ),
]
Last = Annotated[
    int | None, typer.Option("--last", min=1, metavar="N", help="Only the N newest sessions.")
]
SINCE = options.moment("--since", "Only what was active since: 7d, or a date.")
Here = Annotated[
    bool,
    typer.Option(
        "--here", help="Only what ran in this folder, above it or below it, in any worktree."
    ),
]


def scope(agents: list[str] | None, last: int | None, since: float | None, here: bool) -> "Scope":
    from ccmemd.sessions.scope import Scope

    folder = _as_typed(options.here()) if here else None
    return Scope(frozenset(agents or ()), last, since, folder)


def _as_typed(folder: str) -> str:
    """Return the folder as the shell spells it, since a session may have recorded that link."""
    typed = os.environ.get("PWD", "")
    is_same = os.path.isabs(typed) and os.path.realpath(os.path.normpath(typed)) == folder
    return os.path.normpath(typed) if is_same else folder
