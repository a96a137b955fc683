"""Histories made by real scans at chosen moments."""

import os
import shutil
from datetime import UTC, datetime
from unittest import mock

from ccmemd.index.read import Reader
from ccmemd.projects.naming import find_store
from ccmemd.report.build import build
from ccmemd.report.documents import as_html
from ccmemd.report.page import page_of
from ccmemd.report.periods import Unit
from ccmemd.text.times import DAY
from demo.stage import scan_at

ODD_NAMES = [
    "<script>window.hit=1</script>",
    '"><img src=x onerror=window.hit=1>',
    "=cmd()",
    "[red]x[bold]",
    "a|b*c*_d_`e`",
    "esc\x1b[31m\nline",
    "byte\udcff",
]


def day(number):
    """Noon UTC. Day 0 is Monday 6 January 2025."""
    return datetime(2025, 1, 6, 12, tzinfo=UTC).timestamp() + number * DAY


def date(folder, moment):
    for file in folder.rglob("*"):
        if file.is_file():
            os.utime(file, (moment, moment))


def project(home, name, *, written, used=None):
    workspace, store = home.project(name)
    date(store.parent, written if used is None else used)
    date(store, written)
    return workspace, store


def report_at(now, *, since=0, by="day", store=None):
    with mock.patch("time.time", lambda: now), Reader() as reader:
        return build(reader, store and find_store(reader, store, "/"), since, Unit(by))


def html_at(now, **choices):
    report = report_at(now, **choices)
    with mock.patch("time.time", lambda: now), Reader() as reader:
        return as_html(page_of(reader, report))


def play_a_week(home):
    """Scans on days 0 to 2, 5 and 6."""
    names = ("kept", "deleted", "moved", "back")
    made = {name: project(home, name, written=day(-5)) for name in names}
    scan_at(day(0))
    shutil.rmtree(made["deleted"][0])
    shutil.rmtree(made["back"][0])
    scan_at(day(1))
    made["moved"][0].rename(home.work / "elsewhere")
    (note := made["kept"][1] / "new.md").write_text("12345")
    os.utime(note, (day(2), day(2)))
    scan_at(day(2))
    home.workspace("back")
    scan_at(day(5))
    shutil.rmtree(made["deleted"][1])
    scan_at(day(6))


def run_at(moment, ccmemd, *arguments):
    with mock.patch("time.time", lambda: moment):
        return ccmemd(*arguments)


def play_a_move(home, ccmemd, names=("app",)):
    """~/w/src becomes ~/w/work on day 2, and is relinked on day 4. Scans on days 0 to 6."""
    for name in names:
        project(home, f"src/{name}", written=day(-40), used=day(-1))
    for number in range(7):
        if number == 2:
            (home.work / "src").rename(home.work / "work")
        if number == 4:
            run_at(day(4) - 60, ccmemd, "relink", "--all", "--yes")
        scan_at(day(number))
