"""The five formats, through the command line."""

import csv
import io
import json
import stat

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from ccmemd.report.documents import as_markdown
from ccmemd.report.spreadsheet import Table, as_csv
from ccmemd.text.display import printable
from demo.stage import scan_at

from .timeline import ODD_NAMES, day, html_at, play_a_week, report_at, run_at

SINCE = ("--since", "2025-01-01", "--cached")


def test_json_has_a_row_for_each_period_with_nulls_in_a_gap(home):
    play_a_week(home)
    report = home.json("report", *SINCE)
    rows = [(p["start"], p["existing"], p["orphaned"], p["unresolved"]) for p in report["periods"]]
    assert rows[2:4] == [("2025-01-08T00:00:00Z", 1, 3, 0), ("2025-01-09T00:00:00Z", *[None] * 3)]
    assert [event["event"] for event in report["events"]][-1] == "removed"
    kept = next(store for store in report["stores"] if store["path"] == str(home.work / "kept"))
    assert kept["last_written"] == "2025-01-08T12:00:00Z"
    assert kept["last_used"] == "2025-01-01T12:00:00Z"


@pytest.mark.parametrize(
    ("file", "beginning"),
    [
        ("r.HTML", "<!doctype html>"),
        ("r.md", "# Memory freshness"),
        ("r.csv", "label,start,end"),
        ("r.json", '{"generated_at"'),
        ("r.txt", "Memory freshness"),
    ],
)
def test_the_format_follows_the_extension_even_with_no_stores(home, file, beginning):
    assert home.run("report", "-o", file).stdout == ""
    assert (home.path / file).read_text().startswith(beginning)
    assert stat.S_IMODE((home.path / file).stat().st_mode) == 0o600


def test_a_named_format_wins_over_the_extension(home):
    home.run("report", "-o", "r.html", "--format", "JSON")
    assert len(json.loads((home.path / "r.html").read_text())["periods"]) == 1


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["-o", "r.pdf"], 2, "--format"),
        (["--since", "90"], 2, "30d"),
        (["--table", "stores"], 2, "--format csv"),
        (["--since", "2999-01-01"], 1, "still to come"),
        (["-o", "nowhere/r.md"], 1, "cannot write the report"),
    ],
)
def test_bad_input_names_its_cause(home, arguments, code, cause):
    assert cause in home.run("report", *arguments, code=code).stderr


def test_text_has_sparklines_shows_gaps_and_fits_80_columns(home):
    for name in ("long" * 40, "日本語" * 20, *ODD_NAMES):
        home.project(name)
    play_a_week(home)
    for environment in ({}, {"COLUMNS": "80"}):
        text = home.run("report", *SINCE, "--all", env=environment).stdout
        assert max(map(cell_len, text.splitlines())) <= 80
        assert "█·····" in text and "gap×2" in text
        assert "~/w/[red]x[bold]" in text and "\x1b" not in text


def test_csv_has_the_columns_of_json_and_no_formula(home):
    home.project("=cmd()")
    for name in ("=cmd()", "@sum(1)", " +1"):
        (store := home.root / "projects" / name / "memory").mkdir(parents=True)
        (store / "MEMORY.md").write_text("x")
    play_a_week(home)
    report = report_at(day(6))
    for table in Table:
        rows = list(csv.DictReader(io.StringIO(as_csv(report, table))))
        assert [list(row) for row in rows] == [list(row) for row in report.as_json()[table]]
        cells = [cell.lstrip() for row in rows for cell in row.values()]
        assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
    assert "'=cmd()" in cells
    gap = list(csv.DictReader(io.StringIO(as_csv(report, Table.PERIODS))))[3]
    assert (gap["gap"], gap["existing"]) == ("true", "")


def test_markdown_renders_odd_names_as_plain_text_in_their_own_cell(home):
    for name in ODD_NAMES:
        home.project(name)
    scan_at(day(0))
    parser = MarkdownIt().enable(["table", "strikethrough"])
    tokens = parser.parse(as_markdown(report_at(day(0))))
    cells = [[(c.type, c.content) for c in token.children] for token in tokens if token.children]
    for name in ODD_NAMES:
        assert [("text", printable(f"~/w/{name}"))] in cells


def test_a_report_whose_every_period_is_a_gap_still_draws(home):
    play_a_week(home)
    assert "21 days without a scan" in html_at(day(40), since=day(20))
    assert "gap×4" in home.run("report", "--since", "3d", "--cached").stdout


def test_days_without_a_scan_are_told_in_every_format_by_week_too(home, ccmemd):
    play_a_week(home)
    report = report_at(day(6), by="week")
    assert [(p["gap"], p["unscanned_days"]) for p in report.as_json()["periods"]] == [(False, 2)]
    assert report.as_json()["scanned_at"] == "2025-01-12T12:00:00Z"
    assert "the last on 2025-01-12 at 12:00. 2 days had no scan." in as_markdown(report)
    text = run_at(day(8), ccmemd, "report", "--by", "month", "--cached").text
    assert "last scanned 2 days ago" in text and "4 days had no scan." in text


def test_a_report_is_never_written_among_claude_codes_files(home):
    _, store = home.project("app")
    before = (store / "MEMORY.md").read_bytes()
    assert "only reads" in home.run("report", "-o", store / "MEMORY.md", code=1).stderr
    assert (store / "MEMORY.md").read_bytes() == before


def test_kept_templates_change_no_document_even_if_they_are_damaged(home):
    play_a_week(home)
    report = report_at(day(10))
    first = as_markdown(report)
    kept = list(home.data.glob("derived/templates/*"))
    assert kept and as_markdown(report) == first
    for file in kept:
        file.write_bytes(file.read_bytes()[:20])
    assert as_markdown(report) == first
