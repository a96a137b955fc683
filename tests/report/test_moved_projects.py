"""A project that moved is one project in every format."""

import csv
import shutil

import pytest

from ccmemd.report.documents import as_markdown
from ccmemd.report.spreadsheet import Table, as_csv
from demo.stage import scan_at

from .timeline import day, play_a_move, project, report_at, run_at

pytestmark = pytest.mark.slow


def read(report, name):
    return [getattr(period.numbers, name) for period in report.periods]


def scripted(report, name):
    return [period[name] for period in report.as_json()["periods"]]


def test_another_folder_at_the_old_path_is_no_recovery(home):
    app, _ = home.project("app")
    home.run("scan")
    app.rename(home.work / "shop")
    home.run("scan")
    app.mkdir()
    assert [event["event"] for event in home.json("report")["events"]] == ["moved"]


def test_a_relinked_store_leaves_the_figures_and_its_notes_count_once(home, ccmemd):
    play_a_move(home, ccmemd)
    report = report_at(day(6))
    assert read(report, "existing") == [1, 1, 0, 0, 1, 1, 1]
    assert read(report, "orphaned") == [0, 0, 1, 1, 0, 0, 0]
    assert read(report, "notes") == [1] * 7
    assert read(report, "under_90d") == [1] * 7
    assert read(report, "changes") == [0] * 7
    (standing,) = report.standings
    assert (standing.store.label, standing.used_at) == ("~/w/work/app", day(-1))
    assert "1 existing, 0 orphaned" in as_markdown(report)
    text = run_at(day(6), ccmemd, "report", "--cached").text
    assert "~/w/src/app to ~/w/work/app, relinked" in text
    assert "~/w/src/app" not in text.partition("Stores:")[2]


def test_json_and_csv_count_as_the_text_and_the_other_commands_do(home, ccmemd):
    play_a_move(home, ccmemd)
    report = report_at(day(6))
    assert scripted(report, "orphaned") == [0, 0, 1, 1, 0, 0, 0]
    assert scripted(report, "notes") == [1] * 7
    assert len(home.json("note", "list", "--all")) == 1
    first = str(home.folder_of("src/app"))
    (store,), (event,) = report.as_json()["stores"], report.as_json()["events"]
    assert (store["status"], store["project"], store["notes"]) == ("EXISTING", first, 1)
    assert (event["event"], event["project"], event["relinked"]) == ("moved", first, True)
    rows = csv.DictReader(as_csv(report, Table.STORES).splitlines())
    assert [row["notes"] for row in rows] == ["1"]


def test_memory_md_is_no_note_whenever_it_came_or_went(home):
    _, store = home.project("app", {"first.md": "One."})
    scan_at(day(0))
    (store / "MEMORY.md").write_text("- [First](first.md)\n")
    scan_at(day(1))
    (store / "MEMORY.md").rename(store / "second.md")
    scan_at(day(2))
    (store / "MEMORY.md").write_text("- [Second](second.md)\n")
    scan_at(day(3))
    shutil.rmtree(store)
    scan_at(day(4))
    assert read(report_at(day(4)), "notes") == [1, 1, 2, 2, 0]


def test_each_of_two_moves_keeps_its_own_destination(home, ccmemd):
    play_a_move(home, ccmemd)
    (home.work / "work/app").rename(home.work / "shop")
    scan_at(day(7))
    assert [(one.label, one.remark) for one in report_at(day(7)).headlines] == [
        ("~/w/src/app", "to ~/w/work/app, relinked"),
        ("~/w/work/app", "to ~/w/shop"),
    ]


def test_two_moves_without_a_relink_between_them_are_both_told(home, ccmemd):
    project(home, "app", written=day(-5))
    scan_at(day(0))
    for number, (old, new) in enumerate([("app", "shop"), ("shop", "store")], 1):
        (home.work / old).rename(home.work / new)
        scan_at(day(number))
    [headline] = report_at(day(2)).headlines
    assert (headline.at, headline.remark) == (day(1), "to ~/w/shop, later to ~/w/store")
    run_at(day(3), ccmemd, "relink", "--all", "--yes")
    [headline] = report_at(day(4)).headlines
    assert headline.remark == "to ~/w/shop, relinked to ~/w/store"


@pytest.mark.parametrize("name", ["~/w/src/app", "~/w/work/app"])
def test_one_projects_report_covers_all_of_its_stores_by_any_name(home, ccmemd, name):
    play_a_move(home, ccmemd, ("app", "shop"))
    report = report_at(day(6), store=name)
    assert read(report, "notes") == [1] * 7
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
    assert read(report, "notes") == [1] * 8
    assert read(report, "orphaned") == [0, 0, 1, 1, 0, 0, 0, 0]
    assert [one.store.label for one in report.standings] == ["~/w/src/app"]


def test_deleting_the_old_store_is_no_news(home, ccmemd):
    play_a_move(home, ccmemd)
    shutil.rmtree(home.folder_of("src/app"))
    scan_at(day(7))
    report = report_at(day(7))
    assert read(report, "notes") == [1] * 8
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
    assert (read(report, "notes"), read(report, "changes")) == ([1] * 4, [0] * 4)
    assert [one.store.label for one in report.standings] == ["~/w/shop"]


def test_a_store_that_a_relink_emptied_is_no_removed_project(home):
    workspace, _ = home.project("app")
    home.run("scan")
    workspace.rename(home.work / "shop")
    workspace.mkdir()
    home.run("relink", "~/w/app", "--yes")
    report = home.json("report", "--by", "month")
    assert [store["path"] for store in report["stores"]] == [str(home.work / "shop")]
    assert report["events"] == []
    last = report["periods"][-1]
    assert (last["existing"], last["notes"], last["changes"], last["removed"]) == (1, 1, 0, 0)
