"""The report's numbers, and `status --at`."""

import os
import random
import shutil

import pytest

from ccmemd.index.read import Reader, Span
from ccmemd.index.read.past import stores_at
from ccmemd.report.periods import Unit, calendar, condense
from ccmemd.report.store_events import events_of_store
from ccmemd.text.times import DAY, HOUR
from demo.stage import scan_at
from tests.support.home import NOTES

from .timeline import date, day, play_a_week, project, report_at

pytestmark = pytest.mark.slow


def column(report, name):
    return [period.as_json()[name] for period in report.periods]


def test_each_day_has_its_statuses_and_a_day_without_a_scan_is_a_gap(home):
    play_a_week(home)
    report = report_at(day(7))
    assert column(report, "existing") == [4, 2, 1, None, None, 2, 2, None]
    assert column(report, "orphaned") == [0, 2, 3, None, None, 2, 1, None]
    assert column(report, "notes") == [4, 4, 5, None, None, 5, 4, None]
    assert column(report, "changes") == [0, 0, 1, None, None, 0, 2, None]
    assert column(report, "bytes")[2] == 4 * len("".join(NOTES.values()).encode()) + 5


def test_nothing_is_shown_for_the_time_before_the_first_scan(home):
    project(home, "app", written=day(-400))
    home.store("long-gone")
    scan_at(day(0))
    report = report_at(day(0) + HOUR, since=day(-90))
    assert column(report, "label") == ["2025-01-06"]
    assert column(report, "orphaned") == [1]
    assert report.events == []
    assert all(standing.at_least for standing in report.standings)


def test_what_happened_is_listed_once_and_counted_in_its_period(home):
    play_a_week(home)
    report = report_at(day(6))
    assert sorted((one.at, one.kind, one.store.label, one.remark) for one in report.events) == [
        (day(1), "orphaned", "~/w/back", ""),
        (day(1), "orphaned", "~/w/deleted", ""),
        (day(2), "moved", "~/w/moved", "to ~/w/elsewhere"),
        (day(5), "recovered", "~/w/back", ""),
        (day(6), "removed", "~/w/deleted", ""),
    ]
    (week,) = report_at(day(6), by="week").periods
    assert week.numbers[-5:] == (3, 2, 1, 1, 1)
    assert condense(report.periods, 1)[0].numbers == week.numbers


@pytest.mark.parametrize(
    ("statuses", "expected"),
    [
        ("EXISTING UNRESOLVED EXISTING", []),
        ("EXISTING ORPHANED UNRESOLVED ORPHANED", ["orphaned"]),
        ("EXISTING ORPHANED UNRESOLVED EXISTING", ["orphaned", "recovered"]),
        ("ORPHANED REMOVED ORPHANED", ["removed", "recovered"]),
        ("UNRESOLVED ORPHANED", ["orphaned"]),
    ],
)
def test_a_drive_that_comes_and_goes_is_no_event(statuses, expected):
    spans = [
        Span(at, 1, "", status, "", "", None, None, None, at, None)
        for at, status in enumerate(statuses.split())
    ]
    assert [one.kind for one in events_of_store(None, spans, [], first_scan=0)] == expected


def test_a_store_is_counted_by_the_age_that_its_newest_note_had_then(home):
    _, store = project(home, "app", written=day(0))
    for number in (0, 10, 40, 100):
        scan_at(day(number))
    date(store, day(101))
    scan_at(day(101))
    ages = [p.numbers[3:7] for p in report_at(day(101)).periods if p.numbers]
    assert ages == [(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1), (1, 0, 0, 0)]


def test_a_shorter_report_is_the_end_of_a_longer_one_and_one_store_is_only_itself(home):
    play_a_week(home)
    assert report_at(day(6), since=day(2)).periods == report_at(day(6)).periods[2:]
    one = report_at(day(6), store="~/w/back")
    assert column(one, "orphaned") == [0, 1, 1, None, None, 0, 0]
    assert column(one, "notes")[-1] == 1
    assert [standing.store.label for standing in one.standings] == ["~/w/back"]


def test_periods_follow_the_time_zone(home, zone):
    project(home, "app", written=day(0))
    scan_at(day(0))
    zone("NZST-13")
    (period,) = report_at(day(0)).as_json()["periods"]
    assert (period["label"], period["start"]) == ("2025-01-07", "2025-01-06T11:00:00Z")


def test_days_weeks_and_months_have_their_real_lengths(zone):
    zone("CET-1CEST,M3.5.0,M10.5.0/3")
    days = {p.label: (p.end - p.start) / HOUR for p in calendar(day(0), day(364), Unit.DAY)}
    assert {label: hours for label, hours in days.items() if hours != 24} == {
        "2025-03-30": 23,
        "2025-10-26": 25,
    }
    assert [p.label for p in calendar(day(3), day(7), Unit.WEEK)] == ["2025-01-06", "2025-01-13"]
    months = calendar(day(-10), day(60), Unit.MONTH)
    assert [p.label for p in months] == ["2024-12", "2025-01", "2025-02", "2025-03"]
    assert months[2].end - months[2].start == 28 * DAY


def test_old_notes_that_sessions_still_load_are_told_from_dormant_ones(home):
    project(home, "fresh", written=day(-3))
    project(home, "primed", written=day(-100), used=day(-2))
    project(home, "dormant", written=day(-100), used=day(-20))
    gone, _ = project(home, "gone", written=day(-100), used=day(-2))
    gone.rmdir()
    (agent := home.root / "agent-memory/helper").mkdir(parents=True)
    (agent / "MEMORY.md").write_text("old")
    date(agent, day(-100))
    scan_at(day(0))
    assert {one.store.label: one.freshness for one in report_at(day(0)).standings} == {
        "~/w/fresh": "fresh",
        "~/w/primed": "stale-in-use",
        "~/w/dormant": "dormant",
        "~/w/gone": "dormant",
        "agent:helper": "stale",
    }


def test_a_session_below_a_folder_uses_its_store_only_if_that_is_a_repository(home):
    for name in ("repo", "plain"):
        project(home, name, written=day(-100))
        for below, when in (("src", day(-2)), ("deleted", day(-1))):
            os.utime(home.transcript(f"{name}/{below}"), (when, when))
        home.workspace(f"{name}/src")
    home.workspace("repo/.git")
    scan_at(day(0))
    used = {one.store.label: one.used_at for one in report_at(day(0)).standings}
    assert used == {"~/w/repo": day(-1), "~/w/plain": day(-100)}


def test_the_past_is_what_status_said_at_the_time_whatever_happened(home):
    chance, said = random.Random(5), {}
    for number in range(25):
        for name in chance.sample(["one", "two", "three", "four"], 2):
            action = chance.choice(["write", "write", "delete", "block", "remove"])
            workspace, store = home.work / name, home.folder_of(name)
            if action == "remove":
                shutil.rmtree(store, ignore_errors=True)
                continue
            if workspace.exists():
                workspace.rmdir() if workspace.is_dir() else workspace.unlink()
            if action == "block":
                workspace.touch()
            elif action == "write":
                home.project(name, {f"{chance.randrange(4)}.md": "x" * number})
                date(store, day(number * 4))
        scan_at(day(number * 4))
        with Reader() as reader:
            said[number * 4] = reader.every_store()

    def facts(stores):
        return [(s.name, s.status, s.since, s.orphaned_since, *s[-4:]) for s in stores]

    periods = report_at(day(100)).periods
    with Reader() as reader:
        for number, stores in said.items():
            assert facts(stores_at(reader, day(number + 1))[0]) == facts(stores)
            statuses = [store.status for store in stores]
            counts = tuple(map(statuses.count, ("EXISTING", "ORPHANED", "UNRESOLVED")))
            assert periods[number].numbers[:3] == counts
            assert periods[number].numbers.bytes == sum(s.total_size_bytes for s in stores)
    assert len({store.status for stores in said.values() for store in stores}) == 4


def test_status_at_a_date_gives_the_verdicts_of_that_day(home):
    play_a_week(home)
    then = home.json("status", "--at", "2025-01-09", "--cached")
    counts = {"stores": 4, "existing": 1, "orphaned": 3, "unresolved": 0, "relinked": 0}
    assert then["counts"] == counts
    assert then["scanned_at"] == "2025-01-08T12:00:00Z"
    assert "~/w/back" in home.run("status", "--at", "2025-01-09", "--cached").stdout
    early = home.run("status", "--at", "2025-01-05", "--cached", code=1)
    assert "before the first scan" in early.stderr and "2025-01-06" in early.stderr


def test_a_folder_that_stores_share_through_a_link_is_summed_once(home):
    _, store = project(home, "app", written=day(-5))
    _, own = project(home, "fork", written=day(-4))
    scan_at(day(0))
    shutil.rmtree(own)
    own.symlink_to(store)
    scan_at(day(1))
    (store / "new.md").write_text("12345")
    scan_at(day(2))
    size = sum(len(text.encode()) for text in NOTES.values())
    rows = [period.numbers for period in report_at(day(2)).periods]
    assert [(row.existing, row.notes, row.bytes, row.changes) for row in rows] == [
        (2, 2, 2 * size, 0),
        (2, 1, size, 0),
        (2, 2, size + 5, 1),
    ]
    alone = report_at(day(2), store="fork").periods[-1].numbers
    assert (alone.notes, alone.changes) == (2, 1)
