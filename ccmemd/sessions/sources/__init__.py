"""One module per agent. Any module here that defines `SOURCE` is found by itself."""

import functools
import importlib
import os
import pkgutil
import shlex

from ...refresh.set_aside import conversations_folder
from ..model import Source
from ..session import EMPTY, HISTORY, UNKNOWN, UNREADABLE, Session


@functools.cache
def every_source() -> dict[str, Source]:
    names = sorted(module.name for module in pkgutil.iter_modules(__path__))
    modules = (importlib.import_module(f"{__name__}.{name}") for name in names)
    return {module.SOURCE.agent: module.SOURCE for module in modules if hasattr(module, "SOURCE")}


def agent_named(text: str) -> str:
    """From any spelling of its name, or its first word: `claude`, `Claude Code`."""
    wanted = "-".join(text.lower().replace("_", " ").split())
    for agent in every_source():
        if wanted in (agent, agent.partition("-")[0]):
            return agent
    raise ValueError(f"{text!r} is not an agent: choose from {', '.join(every_source())}")


def label_of(agent: str) -> str:
    return every_source()[agent].label


def is_only_kept(session: Session) -> bool:
    """Whether the session is read from a kept copy, since its agent no longer has all of it."""
    return os.path.dirname(os.path.dirname(session.file)) == conversations_folder()


def resume_arguments(session: Session) -> tuple[str, ...] | None:
    """The command that opens a session again or, for a kept one, makes that possible."""
    command = every_source()[session.agent].resume
    if is_only_kept(session):
        command = ("ccmemd", "restore", "--session")
    if not command or session.schema in (EMPTY, HISTORY, UNKNOWN, UNREADABLE):
        return None
    return (*command, session.id)


def resume_command(session: Session) -> str | None:
    """The same as a line for the shell."""
    arguments = resume_arguments(session)
    return shlex.join(arguments) if arguments else None
