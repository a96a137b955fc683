"""The `hook` command. The entry point answers it directly, so this is here for its help."""

from ..hook import answer


def hook() -> None:
    """Tell a starting session when its memory was left behind or is cut off.

    For Claude Code's SessionStart hook, which `ccmemd setup claude` installs. It reads the hook's
    JSON on stdin, and prints one JSON object or nothing. It always exits 0.

    Examples:
      echo '{"cwd": "/home/ada/work/shop"}' | ccmemd hook
    """
    answer()
