"""Orphans made by real scans, and cleanup scripts really run."""

import shutil
import subprocess
import time

from ccmemd.cleanup import script
from ccmemd.cleanup.proposal import Ages, propose
from ccmemd.cleanup.survey import Survey
from ccmemd.index.read import Reader
from ccmemd.text.times import DAY
from demo.stage import scan_at


def scan(days_ago=0):
    scan_at(time.time() - days_ago * DAY)


def orphans(home, *names, notes=None):
    """Stores whose workspaces were seen alive, and deleted 40 days ago."""
    made = [home.project(name, notes) for name in names]
    scan(41)
    for workspace, _ in made:
        shutil.rmtree(workspace)
    scan(40)
    return [store for _, store in made]


def proposal(*, with_transcripts=False):
    scan()
    with Reader() as reader:
        return propose(Survey(reader), Ages(), with_transcripts=with_transcripts)


def script_text(**options):
    return script.write(proposal(**options), Ages())


def run_script(home, text, *, shell="sh", env=None, **streams):
    (file := home.path / "cleanup.sh").write_text(text, "utf-8")
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    environment = env or home.env
    return subprocess.run([shell, file], env=environment, cwd=home.path, text=True, **streams)


def removing_lines(text):
    return [line for line in text.splitlines() if " rm " in line and not line.startswith("#")]
