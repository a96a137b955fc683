"""The `hook` command. The entry point answers it directly, so this is here for its help."""

from ..hook import answer


def hook() -> None:
    """Guard writes to memory, and tell a starting session what is wrong with it.

    For the hooks that `ccmemd setup` installs in Claude Code. It reads an event's JSON on stdin,
    and prints one JSON object or nothing. It always exits 0.

    Examples:
      echo '{"cwd": "/home/ada/work/shop"}' | ccmemd hook
    """
    answer()
