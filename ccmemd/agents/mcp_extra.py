"""Telling whether the MCP SDK is installed, without the second that importing it takes."""

import importlib.util

from ..errors import Failure
from ..text.remedy import install_extra

MISSING = "the extra ccmemd[mcp] is not installed"
ADVICE = str(install_extra("mcp"))


def is_installed() -> bool:
    return importlib.util.find_spec("mcp") is not None


def require() -> None:
    if not is_installed():
        raise Failure(MISSING, ADVICE)
