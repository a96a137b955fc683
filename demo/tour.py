"""The day after the story: things go wrong, and real commands put them right."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

from rich.console import Console

from ccmemd import locations

from .stage import Stage


class Tour:
    def __init__(self, stage: Stage, console: Console) -> None:
        self._stage, self._console = stage, console

    def give(self, page: Path) -> None:
        self._tell("Where things stand after those days.")
        self._run("status")
        self._run("report")
        self._run("report", "-o", str(page))
        self._move_a_folder()
        self._review_and_recall()
        self._mend()
        if shutil.which("git"):
            self._mirror()
        else:
            self._tell("The rest shows `mirror`, which needs git.")

    def _move_a_folder(self) -> None:
        self._tell("Today you rename ~/src to ~/code. Claude Code finds no memory there.")
        self._stage.move("src", "code")
        self._run("status")
        self._run("tidy", "--yes")

    def _review_and_recall(self) -> None:
        self._tell("A session writes a note. You see which one, and can ask about it later.")
        self._stage.now = time.time()
        self._stage.converse(
            "code/api",
            "Do we still need Redis for the job queue?",
            "No. We drop Redis, because Postgres with SKIP LOCKED handles our 40 jobs a minute.",
            "job-queue",
            "Jobs are queued in Postgres.",
        )
        self._run("review", "api", "--since", "1h", "--diff")
        self._run("recall", "why did we drop redis", "--budget", "200")

    def _mend(self) -> None:
        self._tell("Two sessions write MEMORY.md at once, and two of its entries are lost.")
        self._stage.now = time.time()
        self._stage.drop_entries("code/api", 2)
        self._run("check", "api")
        self._run("check", "--fix", "--yes")

    def _mirror(self) -> None:
        self._tell("A git repository of your own carries one project's memory to a laptop.")
        remote, laptop = (
            self._stage.home.with_name("memory.git"),
            self._stage.home.with_name("laptop"),
        )
        subprocess.run(["git", "init", "--quiet", "--bare", remote], check=True)
        self._run("mirror", "init", str(remote), "--name", "desktop", "--yes")
        self._run("mirror", "add", "api", "--yes")
        self._run("mirror", "run")
        for folder in ("code/api", ".claude/projects"):
            (laptop / folder).mkdir(parents=True)
        self._run("mirror", "init", str(remote), "--name", "laptop", "--yes", home=laptop)
        self._run("mirror", "run", home=laptop)
        self._run("search", "postgres", home=laptop)

    def _tell(self, text: str) -> None:
        self._console.print(f"\n# {text}", style="yellow")

    def _run(self, *arguments: str, home: Path | None = None) -> None:
        """With no terminal to ask on, so that no command waits for an answer."""
        prompt = f"{home.name}$" if home else "$"
        self._console.print(f"\n{prompt} ccmemd {shlex.join(arguments)}", style="bold")
        sys.stdout.flush()
        home = home or self._stage.home
        subprocess.run(
            [*locations.program(), *arguments],
            stdin=subprocess.DEVNULL,
            cwd=home,
            env=os.environ | {"HOME": str(home)},
            check=True,
        )
