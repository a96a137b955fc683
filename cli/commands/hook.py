"""`hook`. The entry point answers it directly, so this is here for its help."""

from ..hook import answer


def hook() -> None:
    """Tell a starting session when its folder's memory was left behind.

    For Claude Code's SessionStart hook. It reads the hook's JSON on stdin, and prints one
    systemMessage or nothing. It never scans, and always exits 0.

    Examples:
      echo '{"cwd": "/home/ada/work/shop"}' | ccmemd hook
      In ~/.claude/settings.json:
      {"hooks": {"SessionStart": [{"hooks": [
        {"type": "command", "command": "ccmemd hook", "timeout": 10}]}]}}
    """
    answer()
