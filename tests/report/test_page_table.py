"""The page's table of stores, in Chromium."""

import time

import pytest
from selenium.webdriver import Keys

from benchmarks import history
from benchmarks import home as benchmark_home
from demo.stage import scan_at

from .timeline import date, day, play_a_move, play_a_week, project

pytestmark = pytest.mark.slow


@pytest.fixture
def three_stores(home):
    for name, age in (("app9", 100), ("app10", 2), ("Shop", 20)):
        project(home, name, written=day(-age))
    (home.work / "app10").rmdir()
    scan_at(day(0))


def filtered(page, words):
    page.find("[name=words]").send_keys(Keys.CONTROL, "a", Keys.NULL, words)
    return page.listed()


def test_the_table_sorts_and_filters(three_stores, page):
    page.show(day(0))
    page.click("button[.='Store']")
    assert page.listed() == ["~/w/app9", "~/w/app10", "~/w/Shop"]
    page.click("button[.='Last written']")
    assert page.listed() == ["~/w/app10", "~/w/Shop", "~/w/app9"]
    page.find("th[aria-sort] button").send_keys(Keys.ENTER)
    assert page.listed() == ["~/w/app9", "~/w/Shop", "~/w/app10"]
    assert filtered(page, "W/APP") == ["~/w/app9", "~/w/app10"]
    page.click("option[.='Orphaned']")
    assert page.listed() == ["~/w/app10"]


def test_a_phone_sorts_both_ways(three_stores, page):
    page.show(day(0), width=390)
    page.click("option[.='Last written']")
    assert page.listed() == ["~/w/app10", "~/w/Shop", "~/w/app9"]
    page.find("[name=reverse]").click()
    assert page.listed() == ["~/w/app9", "~/w/Shop", "~/w/app10"]


def test_each_tile_filters_the_table_to_its_number_and_stale_stores_have_one(home, page):
    (agent := home.root / "agent-memory/helper").mkdir(parents=True)
    (agent / "MEMORY.md").write_text("old")
    date(agent, day(-100))
    project(home, "primed", written=day(-100), used=day(1))
    play_a_week(home)
    page.show(day(6))
    found = {}
    for tile in page.chrome.find_elements("css selector", ".tiles [href]"):
        tile.send_keys(Keys.ENTER)
        number, name, _ = tile.text.split("\n")
        found[name] = page.listed()
        assert len(found[name]) == int(number)
    assert list(found) == ["Existing", "Orphaned", "Fresh", "Stale but in use", "Stale"]
    assert (found["Orphaned"], found["Stale"]) == (["~/w/moved"], ["agent:helper"])


def test_after_back_the_filter_and_the_table_agree(three_stores, page):
    def state():
        return page.each("#filter :is(input, [name=only])", "e.value"), sorted(page.listed())

    page.show(day(0))
    filtered(page, "app")
    page.click("option[.='Existing']")
    page.chrome.get("about:blank")
    page.chrome.back()
    assert state() == (["app", "existing"], ["~/w/app9"])
    page.find(".tiles .orphaned").click()
    assert state() == (["", "orphaned"], ["~/w/app10"])
    page.chrome.back()
    assert state() == (["app", "existing"], ["~/w/app9"])
    page.chrome.refresh()
    assert state() == (["app", "existing"], ["~/w/app9"])


def test_the_filter_finds_real_paths_and_destinations_but_not_encoded_names(home, page):
    play_a_week(home)
    page.show(day(6))
    assert filtered(page, f"{home.work}/kept/") == ["~/w/kept"]
    assert filtered(page, "elsewhere") == ["~/w/moved"]
    assert filtered(page, str(home.work / "elsewhere")) == ["~/w/moved"]
    assert filtered(page, "ada") == filtered(page, "w-kept") == []
    assert page.text("#no-match") == "No store matches."


def test_the_filter_finds_a_project_by_its_earlier_path(home, page, ccmemd):
    play_a_move(home, ccmemd, ("app", "shop"))
    page.show(day(6))
    assert filtered(page, "~/w/src/shop") == ["~/w/work/shop"]


def test_a_name_has_room_at_every_laptop_width(home, page):
    home.project("clients/harbour/billing-service")
    play_a_week(home)
    for width in (961, 1000, 1100, 1171):
        page.show(day(6), width=width)
        lines = "new Set([...e.getClientRects()].map(box => Math.round(box.top))).size"
        assert set(page.each("#stores tbody th code", lines)) == {1}


def test_of_many_stores_it_says_how_many_show_and_prints_them_all(home, page):
    benchmark_home.build(home.path, 120)
    scan_at(time.time())
    history.add(home.path)
    page.show(time.time())
    assert len(page.each("#numbers tbody tr")) > 730
    assert (len(page.listed()), page.text("output")) == (100, "120, showing the first 100")
    page.chrome.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    assert (len(page.listed()), page.text("output")) == (120, "120")
    page.chrome.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    page.click("button[.='Show all 120']")
    assert (len(page.listed()), page.text("output")) == (120, "120")
    page.click("option[.='Orphaned']")
    assert (len(page.listed()), page.text("output")) == (12, "12 of 120")


def test_a_removed_store_is_listed_but_counted_apart(home, page):
    play_a_week(home)
    page.show(day(6))
    assert (len(page.listed()), page.text("output")) == (4, "3, and 1 removed")
    assert len(home.json("status")["stores"]) == 3
