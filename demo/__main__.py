"""`make demo`: play the story in a temporary folder, and show what ccmemd makes of it."""

import os
import shlex
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from .stage import Stage
from .story import DAYS, play
from .tour import Tour


def main() -> None:
    console = Console(highlight=False, markup=False, soft_wrap=True)
    folder = Path(tempfile.mkdtemp(prefix="ccmemddemo")).resolve()
    home, page = folder / "home", folder / "report.html"
    console.print(f"Playing {DAYS} days in a made-up home. Your own files are not touched.")
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Days", total=DAYS)
        play(stage := Stage(home), lambda day, _: progress.update(task, completed=day))
    Tour(stage, console).give(page)
    variables = "-u XDG_DATA_HOME -u XDG_CONFIG_HOME -u CLAUDE_CONFIG_DIR"
    program = shlex.quote(os.path.join(os.path.dirname(sys.executable), "ccmemd"))
    console.print(f"\nOpen {page.as_uri()} in a browser. To try other commands:")
    console.print(f"  env {variables} \\\n    HOME={shlex.quote(str(home))} {program} cleanup")
    console.print(f"When you are done: rm -r {shlex.quote(str(folder))}")


if __name__ == "__main__":
    main()
