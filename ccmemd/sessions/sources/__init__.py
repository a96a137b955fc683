"""One module per agent. Any module here that defines `SOURCE` is found by itself."""

import functools
import importlib
import pkgutil

from ..model import Source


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
