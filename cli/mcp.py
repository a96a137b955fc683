"""Starting the MCP server. A client waits only two seconds for it, so this imports little."""

import os

from ccmemd.errors import Failure


def serve_here() -> None:
    from ccmemd.agents.mcp_server import serve

    serve(_project_folder(), os.environ.get("CLAUDE_CODE_SESSION_ID"))


def _project_folder() -> str:
    named = os.environ.get("CLAUDE_PROJECT_DIR", "")
    try:
        return os.path.abspath(named or os.getcwd())
    except FileNotFoundError:
        # Not `/` as elsewhere: every project lies below that.
        raise Failure("the current folder was deleted, so there is no project to serve") from None
