"""Whether the MCP SDK is installed, found without importing it."""

import importlib.util

from ..errors import Failure

MISSING = "the extra ccmemd[mcp] is not installed"
ADVICE = "Install ccmemd again with it, or with ccmemd[all]."


def is_installed() -> bool:
    return importlib.util.find_spec("mcp") is not None


def require() -> None:
    if not is_installed():
        raise Failure(MISSING, ADVICE)
