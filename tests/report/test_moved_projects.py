"""A project that moved is one project in every format."""

import shutil

import pytest

from ccmemd.report.documents import as_markdown
from demo.stage import scan_at

from .timeline import day, play_a_move, project, report_at, run_at

pytestmark = pytest.mark.slow


def read(report, name):
    return [getattr(period.numbers, name) for period in report.periods]


def scripted(report, name):
    return [period[name] for period in report.as_json()["periods"]]


def test_a_relinked_store_leaves_the_figures_and_its_notes_count_once(home, ccmemd):
    play_a_move(home, ccmemd)
    report = report_at(day(6))
    assert read(report, "existing") == [1, 1, 0, 0, 1, 1, 1]
    assert read(report, "orphaned") == [0, 0, 1, 1, 0, 0, 0]
    assert read(report, "notes") == [2] * 7
    assert read(report, "under_90d") == [1] * 7
    assert read(report, "changes") == [0] * 7
    (standing,) = report.standings
    assert (standing.store.label, standing.used_at) == ("~/w/work/app", day(-1))
    assert "1 existing, 0 orphaned" in as_markdown(report)
    text = run_at(day(6), ccmemd, "report", "--cached").text
    assert "~/w/src/app to ~/w/work/app, relinked" in text
    assert "~/w/src/app" not in text.partition("Stores:")[2]


def test_json_still_counts_every_store_and_says_which_are_relinked(home, ccmemd):
    play_a_move(home, ccmemd)
    report = report_at(day(6))
    assert scripted(report, "orphaned") == [0, 0, 1, 1, 1, 1, 1]
    assert scripted(report, "relinked") == [0, 0, 0, 0, 1, 1, 1]
    assert scripted(report, "notes") == [2, 2, 2, 2, 4, 4, 4]
    assert scripted(report, "relinked_notes") == [0, 0, 0, 0, 2, 2, 2]
    first = str(home.folder_of("src/app"))
    stores, (event,) = report.as_json()["stores"], report.as_json()["events"]
    assert [(s["status"], s["project"], s["relinked"]) for s in stores] == [
        ("EXISTING", first, False),
        ("ORPHANED", first, True),
    ]
    assert (event["event"], event["project"], event["relinked"]) == ("moved", first, True)


@pytest.mark.parametrize("name", ["~/w/src/app", "~/w/work/app"])
def test_one_projects_report_covers_all_of_its_stores_by_any_name(home, ccmemd, name):
    play_a_move(home, ccmemd, ("app", "shop"))
    report = report_at(day(6), store=name)
    assert read(report, "notes") == [2] * 7
    assert [(one.kind, one.label) for one in report.headlines] == [("moved", "~/w/src/app")]
    (standing,) = report.standings
    assert [span.status for span in standing.spans] == ["EXISTING", "ORPHANED", "EXISTING"]


def test_a_folder_of_projects_that_moved_is_one_event(home, ccmemd):
    play_a_move(home, ccmemd, ("app", "shop", "blog"))
    report = report_at(day(6))
    assert report.headlines == [
        (day(2), "moved", "~/w/src", "to ~/w/work, with 3 projects, relinked")
    ]
    assert len(report.as_json()["events"]) == 3


def test_a_project_that_moves_back_is_one_throughout(home, ccmemd):
    play_a_move(home, ccmemd)
    (home.work / "work").rename(home.work / "src")
    scan_at(day(7) - 120)
    run_at(day(7) - 60, ccmemd, "relink", "--all", "--yes")
    scan_at(day(7))
    report = report_at(day(7))
    assert read(report, "notes") == [2] * 8
    assert read(report, "orphaned") == [0, 0, 1, 1, 0, 0, 0, 0]
    assert [one.store.label for one in report.standings] == ["~/w/src/app"]


def test_deleting_the_old_store_is_no_news(home, ccmemd):
    play_a_move(home, ccmemd)
    shutil.rmtree(home.folder_of("src/app"))
    scan_at(day(7))
    report = report_at(day(7))
    assert read(report, "notes") == [2] * 8
    assert [one.kind for one in report.headlines] == ["moved"]
    assert [one.store.label for one in report.standings] == ["~/w/work/app"]


def test_undo_parts_the_two_again(home, ccmemd):
    play_a_move(home, ccmemd)
    run_at(day(7) - 60, ccmemd, "undo", "--yes")
    scan_at(day(7))
    report = report_at(day(7))
    assert (report.counts()["orphaned"], read(report, "orphaned")[-1]) == (1, 1)


def test_a_replaced_store_gives_the_project_only_its_past(home, ccmemd):
    workspace, store = project(home, "app", written=day(-5))
    scan_at(day(0))
    workspace.rename(home.work / "shop")
    workspace.mkdir()
    scan_at(day(1))
    run_at(day(2) - 60, ccmemd, "relink", "~/w/app", "--yes")
    scan_at(day(2))
    (store / "newcomer.md").write_text("Another project's.")
    scan_at(day(3))
    report = report_at(day(3), store="~/w/shop")
    assert (read(report, "notes"), read(report, "changes")) == ([2] * 4, [0] * 4)
    assert [one.store.label for one in report.standings] == ["~/w/shop"]
