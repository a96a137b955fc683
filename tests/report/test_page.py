"""The web page, in Chromium."""

import time

import pytest

from benchmarks import history
from benchmarks import home as benchmark_home
from ccmemd.report.documents import as_html
from ccmemd.text.display import printable
from demo.browser import chromium, visit
from demo.stage import scan_at
from tests.support.home import require_working

from .timeline import ODD_NAMES, day, play_a_week, project, report_at


@pytest.fixture(scope="module")
def chrome():
    for program in ("chromium", "chromedriver"):
        require_working(f"a working {program}", program, "--version")
    with chromium() as browser:
        yield browser


@pytest.fixture
def show(chrome, home):
    def open_page(report, **screen):
        (page := home.path / "report.html").write_text(as_html(report), "utf-8")
        visit(chrome, page.as_uri(), **screen)
        assert chrome.get_log("browser") == []

    return open_page


def each(chrome, selector, expression="e.textContent"):
    script = f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})"
    return chrome.execute_script(script, selector)


def listed(chrome):
    return each(chrome, "#stores tbody th code")


def click(chrome, path):
    chrome.find_element("xpath", f"//*[@id='stores']//{path}").click()


def test_the_page_draws_its_charts_and_timelines_and_fetches_nothing(home, chrome, show):
    play_a_week(home)
    show(report_at(day(6)))
    assert chrome.execute_script("return performance.getEntriesByType('resource')") == []
    height = "e.getBoundingClientRect().height"
    existing = each(chrome, "#chart-status .wide .existing rect", height)
    assert [round(4 * bar / existing[0]) for bar in existing] == [4, 2, 1, 2, 2]
    assert len(each(chrome, "#chart-status .wide .gap rect")) == 2
    assert min(each(chrome, "#chart-age .wide .series rect", height)) > 0
    timeline = each(chrome, "tr[data-name$='-back'] .timeline i", "[e.className, e.offsetWidth]")
    assert [status for status, _ in timeline] == ["existing", "orphaned", "existing"]
    assert timeline[1][1] > 3 * timeline[0][1]


def test_the_table_sorts_and_filters(home, chrome, show):
    for name, age in (("app9", 100), ("app10", 2), ("Shop", 20)):
        project(home, name, written=day(-age))
    (home.work / "app10").rmdir()
    scan_at(day(0))
    show(report_at(day(0)))
    click(chrome, "button[.='Store']")
    assert listed(chrome) == ["~/w/app9", "~/w/app10", "~/w/Shop"]
    click(chrome, "button[.='Last written']")
    assert listed(chrome) == ["~/w/app10", "~/w/Shop", "~/w/app9"]
    click(chrome, "button[.='Last written']")
    assert listed(chrome) == ["~/w/app9", "~/w/Shop", "~/w/app10"]
    chrome.find_element("name", "words").send_keys("W/APP")
    assert listed(chrome) == ["~/w/app9", "~/w/app10"]
    click(chrome, "option[.='Orphaned']")
    assert listed(chrome) == ["~/w/app10"]


def test_odd_names_stay_text_and_the_page_fits_every_screen(home, chrome, show):
    names = [*ODD_NAMES, "long" * 40]
    made = [home.project(name)[0] for name in names]
    scan_at(day(0))
    for workspace in made:
        workspace.rmdir()
    scan_at(day(1))
    for width in (320, 390, 700, 980, 1180):
        show(report_at(day(1)), width=width)
        assert chrome.execute_script("return document.documentElement.scrollWidth") == width
    assert set(listed(chrome)) == {printable(f"~/w/{name}") for name in names}
    assert len(each(chrome, "script, img")) == 1
    show(report_at(day(1), store=str(home.work / names[0])))
    assert chrome.title.endswith(names[0])
    assert chrome.execute_script("return window.hit") is None


def test_the_page_follows_the_colour_scheme(home, chrome, show):
    play_a_week(home)
    for scheme, is_light in (("light", True), ("dark", False)):
        show(report_at(day(6)), scheme=scheme)
        (page,) = each(chrome, "body", "getComputedStyle(e).backgroundColor.match(/\\d+/)[0]")
        (ink,) = each(chrome, "h1", "getComputedStyle(e).color.match(/\\d+/)[0]")
        assert (int(page) > 200, int(ink) < 60) == (is_light, is_light)


def test_two_years_of_many_stores_open_as_one_page_of_rows(home, chrome, show):
    benchmark_home.build(home.path, 120)
    scan_at(time.time())
    history.add(home.path)
    show(report_at(time.time()))
    assert len(each(chrome, "#numbers tbody tr")) > 730
    assert len(listed(chrome)) == 100
    click(chrome, "button[.='Show all 120']")
    assert len(listed(chrome)) == 120
