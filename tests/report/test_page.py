"""The web page, in Chromium."""

import time

import pytest
from selenium.webdriver import Keys

from ccmemd.text.display import printable
from ccmemd.text.times import DAY
from demo.stage import scan_at

from .timeline import ODD_NAMES, day, play_a_move, play_a_week, project

pytestmark = pytest.mark.slow


def test_the_page_draws_its_charts_and_timelines_and_fetches_nothing(home, page):
    play_a_week(home)
    page.show(day(6))
    assert page.chrome.execute_script("return performance.getEntriesByType('resource')") == []
    height = "e.getBoundingClientRect().height"
    existing = page.each("#chart-status .wide .existing rect", height)
    assert [round(4 * bar / existing[0]) for bar in existing] == [4, 2, 1, 2, 2]
    assert len(page.each("#chart-status .wide .gap rect")) == 2
    assert min(page.each("#chart-age .wide .series rect", height)) > 0
    timeline = page.each("tr[data-paths$='/back'] .timeline i", "[e.className, e.offsetWidth]")
    assert [status for status, _ in timeline] == ["existing", "orphaned", "existing"]
    assert timeline[1][1] > 3 * timeline[0][1]


def test_odd_names_stay_text_and_the_page_fits_every_screen(home, page):
    names = [*ODD_NAMES, "long" * 40]
    made = [home.project(name)[0] for name in names]
    scan_at(day(0))
    for workspace in made:
        workspace.rmdir()
    scan_at(day(1))
    for width in (320, 390, 700, 980, 1180):
        page.show(day(1), width=width)
        assert page.chrome.execute_script("return document.documentElement.scrollWidth") == width
    assert set(page.listed()) == {printable(f"~/w/{name}") for name in names}
    assert len(page.each("script, img")) == 1
    page.show(day(1), store=str(home.work / names[0]))
    assert page.chrome.title.endswith(names[0])
    assert page.chrome.execute_script("return window.hit") is None


def test_the_page_follows_the_colour_scheme(home, page):
    play_a_week(home)
    for scheme, is_light in (("light", True), ("dark", False)):
        page.show(day(6), scheme=scheme)
        (paper,) = page.each("body", "getComputedStyle(e).backgroundColor.match(/\\d+/)[0]")
        (ink,) = page.each("h1", "getComputedStyle(e).color.match(/\\d+/)[0]")
        assert (int(paper) > 200, int(ink) < 60) == (is_light, is_light)


def test_the_page_says_when_the_last_scan_was_and_warns_once_that_is_long_ago(home, page):
    home.project("app")
    scan_at(time.time())
    page.show(time.time())
    assert page.text("#old") == ""
    page.show(time.time() + 20 * DAY, script=False)
    assert "These figures are 20 days old." in page.text("#old")


def test_a_page_that_is_opened_long_after_it_was_made_warns_too(home, page):
    home.project("app")
    scan_at(then := time.time() - 20 * DAY)
    page.show(then, script=False)
    assert page.text("#old") == ""
    assert time.strftime("%b %Y, %H:%M UTC", time.gmtime(then)) in page.text("header")
    page.show(then)
    assert "These figures are 20 days old." in page.text("#old")


def test_a_first_day_has_no_empty_charts_and_no_durations_of_nothing(home, page):
    project(home, "app", written=day(-3))
    home.store("gone")
    scan_at(day(0))
    page.show(day(0))
    text = page.text("main")
    assert "History starts today" in text and "already gone when first seen" in text
    assert page.each("svg, .timeline, #happened") == []
    assert "≥" not in text and " 0 s" not in text


def test_a_quiet_second_day_says_so_in_words(home, page):
    project(home, "app", written=day(-3))
    home.store("gone")
    scan_at(day(0))
    scan_at(day(1))
    page.show(day(1))
    assert "No note changed in this time." in page.text("#chart-changes")
    assert "The orphans are from before it." in page.text("#happened")
    assert "No data" not in page.text("main")


def test_an_empty_page_says_where_ccmemd_looked(home, page):
    scan_at(day(0))
    page.show(day(0))
    assert "~/.claude" in page.text("#empty")
    assert page.each("section", "e.id") == ["empty"]


def test_one_project_has_one_timeline_across_its_move_and_no_table(home, page, ccmemd):
    play_a_move(home, ccmemd, ("app", "shop"))
    page.show(day(6), store="~/w/src/app")
    assert page.text("h1") == "~/w/work/app"
    assert page.each("#stores, .tiles") == []
    assert page.each("#history li .path") == ["~/w/work/app", "~/w/src/app", "~/w/src/app"]
    assert page.each("#history i", "e.className") == ["existing", "orphaned", "existing"]
    page.show(day(6))
    parts = page.each("tr[data-paths$='/app'] i", "[e.className, 'relinked' in e.dataset]")
    assert parts == [["existing", False], ["orphaned", False], ["existing", True]]


@pytest.mark.parametrize(("by", "dates"), [("week", "6 to 12 Jan 2025"), ("month", "January 2025")])
def test_a_longer_period_reads_as_one_and_still_shows_its_gaps(home, page, by, dates):
    play_a_week(home)
    scan_at(day(30))
    page.show(day(30), by=by)
    assert page.text("#unscanned") == "25 days without a scan"
    assert page.each("#chart-status .wide .column")[0].startswith(f"{dates}\n")
    width = "e.getBoundingClientRect().width"
    short, long = page.each("#chart-status .wide svg .unscanned", width)
    assert long / short == pytest.approx(23 / 2, rel=0.05)
    assert (
        "linear-gradient" in page.each(".timeline", "getComputedStyle(e, '::after').background")[0]
    )


def test_a_chart_gives_dates_and_values_by_keyboard(home, page):
    play_a_week(home)
    page.show(day(6))
    chart, readout = page.find("#chart-status .wide .drawing"), "#chart-status .wide .readout"
    assert page.text(readout) == "12 Jan 2025 Existing 2 Orphaned 1 Unresolved 0"
    chart.send_keys(Keys.HOME, Keys.RIGHT, Keys.RIGHT)
    assert page.text(readout) == "8 Jan 2025 Existing 1 Orphaned 3 Unresolved 0"
    assert chart.get_attribute("aria-valuetext").startswith("8 Jan 2025, Existing: 1, Orphaned: 3")
    chart.send_keys(Keys.RIGHT)
    assert page.text(readout).startswith("9 Jan 2025 No scan")


def test_a_chart_gives_dates_and_values_by_touch(home, page):
    play_a_week(home)
    page.show(day(6), width=390)
    page.tap(page.chrome.find_elements("css selector", "#chart-status .narrow .existing rect")[1])
    assert page.text("#chart-status .narrow .readout").startswith(
        "7 Jan 2025 Existing 2 Orphaned 2"
    )


def test_without_javascript_everything_is_there_and_no_control_is_dead(home, page):
    play_a_week(home)
    page.show(day(6), script=False)
    assert len(page.listed()) == 4
    assert "ccmemd relink ~/w/moved" in page.text("#attention")
    assert page.text("#chart-status .wide .readout").startswith("12 Jan 2025 Existing 2")
    assert page.visible("button:enabled, input, select") == []
