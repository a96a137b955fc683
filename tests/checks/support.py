"""Scanning and checking in this process, which spares each case the command line's start-up."""

import subprocess

from ccmemd import config
from ccmemd.checks import recount
from ccmemd.checks.running import findings_of
from ccmemd.index.database import Index
from ccmemd.index.read import Reader, checkups
from ccmemd.index.scan.scanner import Scanner
from ccmemd.projects.lineage import Lineage
from tests.support.home import require_program

TOKEN = "ghp" + "_q7Zt4Lw9Rb2Xn6Kd" + "8Vm3Hs5Jc1Fy0Gp4Ue7T"


def scan():
    with Index() as index:
        list(Scanner(index, config.load()).everything())
        list(recount.catch_up(index, everything=True))


def findings():
    """After a scan. It also insists that the counts for `status` agree with them."""
    scan()
    with Reader() as reader:
        lineage = Lineage(reader)
        found = findings_of(reader, [s for s in reader.stores() if not lineage.is_settled(s)])
        severities = [finding.severity for finding in found]
        expected = {"errors": severities.count("error"), "warnings": severities.count("warning")}
        assert checkups.totals(reader) == expected
    return found


def places():
    return [(finding.code, finding.file, finding.line) for finding in findings()]


def indexed(notes):
    """The notes, with a MEMORY.md that lists each."""
    return {"MEMORY.md": "".join(f"- [Note]({file}) — hint\n" for file in notes)} | notes


def filler(count):
    return "".join(f"- fact {number}\n" for number in range(count))


def git(*arguments):
    require_program("git")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.test"]
    subprocess.run(["git", *identity, *map(str, arguments)], check=True, capture_output=True)


def point_memory(folder, target, name="settings.json"):
    """Set autoMemoryDirectory in a `.claude` folder or a root."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(f'{{"autoMemoryDirectory": "{target}"}}')


def write(folder, notes):
    for name, text in notes.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder
