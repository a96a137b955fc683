"""The `mcp` command. The entry point answers it directly, so this is here for its help."""

from ..mcp import serve_here


def mcp() -> None:
    """Serve recall and memory health to an agent, over MCP on stdio.

    The agent starts it; `ccmemd setup` arranges that. Its tools only read, and keep to the project
    in $CLAUDE_PROJECT_DIR or else the current folder.

    Examples:
      ccmemd mcp
    """
    serve_here()
