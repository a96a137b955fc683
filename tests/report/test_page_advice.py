"""What the page tells a person to do, and what it says of the notes, in Chromium."""

import shutil
import subprocess
import time

import pytest
from selenium.webdriver import Keys

from demo.stage import scan_at
from tests.support.home import PROGRAM, eventually

from .timeline import day, play_a_move, play_a_week, project, run_at

pytestmark = pytest.mark.slow


def commands(page, section="#attention"):
    return page.visible(f"{section} .command code")


@pytest.mark.parametrize("width", [390, 1180])
def test_an_orphan_is_on_the_first_screen_with_where_it_went_and_its_command(home, page, width):
    play_a_week(home)
    scan_at(time.time())
    page.show(time.time(), width=width)
    assert page.text(".moved .subject").startswith("~/w/moved to ~/w/elsewhere 1 note It is")
    assert commands(page)[0] == "ccmemd relink ~/w/moved"
    assert page.each(".moved .command", "e.getBoundingClientRect().bottom")[0] < 600


def test_a_copied_command_works_in_a_shell_whatever_the_name(home, page):
    workspace, _ = home.project("it's  $my <app>")
    home.project("kept")
    scan_at(day(0))
    workspace.rename(home.work / "shop")
    scan_at(day(1))
    page.show(day(1))
    page.find("#attention .copy").send_keys(Keys.ENTER)
    eventually(lambda: page.text("#attention .copy") == "Copied")
    page.find("[name=words]").send_keys(Keys.CONTROL, "v")
    pasted = page.find("[name=words]").get_property("value")
    script = f'ccmemd() {{ {PROGRAM} "$@"; }}; {pasted} --yes'
    subprocess.run(["sh", "-c", script], env=home.env, cwd=home.path, check=True)
    assert (home.folder_of("shop") / "build-tool.md").exists()


def test_an_orphan_that_is_gone_has_every_option_until_it_is_pinned(home, page, ccmemd):
    home.store("gone")
    scan_at(day(0))
    page.show(day(0))
    assert commands(page) == ["ccmemd pin ~/w/gone", "ccmemd cleanup ~/w/gone"]
    run_at(day(1), ccmemd, "pin", "~/w/gone")
    page.show(day(1))
    assert commands(page) == []


def test_many_moves_are_one_with_one_command(home, page):
    for name in ("app", "shop", "blog"):
        project(home, f"src/{name}", written=day(-1))
    scan_at(day(0))
    (home.work / "src").rename(home.work / "work")
    scan_at(day(1))
    page.show(day(1))
    assert page.text(".moved .subject") == "~/w/src to ~/w/work 3 projects, 3 notes"
    assert commands(page) == ["ccmemd relink --all"]
    assert len(page.each("#happened li")) == 1


def test_a_relinked_orphan_needs_no_attention(home, page, ccmemd):
    play_a_move(home, ccmemd, ("app", "shop"))
    page.show(day(6))
    assert page.each(".group.moved, .group.orphaned") == []
    assert page.text(".tiles .orphaned b") == "0"
    assert sorted(page.listed()) == ["~/w/work/app", "~/w/work/shop"]
    assert "with 2 projects, relinked" in page.text("#happened")


def test_health_has_the_counts_of_check_for_the_home_or_for_one_project(home, page):
    home.project("sound")
    home.project("broken", {"MEMORY.md": "- [A](a.md)\n- [B](b.md)\n"})
    findings = home.json("status")["findings"]
    assert findings == {"errors": 0, "warnings": 2}
    page.show(time.time())
    assert "The checks found 2 warnings. ~/w/broken 2 warnings" in page.text("#health")
    assert commands(page, "#health") == ["ccmemd check"]
    page.show(time.time(), store="sound")
    assert "no errors or warnings" in page.text("#health")


def test_lost_notes_come_with_the_command_that_restores_them(home, page):
    home.project("kept")
    _, store = project(home, "app", written=day(-1))
    scan_at(day(0))
    shutil.rmtree(store)
    scan_at(day(1))
    page.show(day(2))
    assert page.text(".lost-notes .subject") == "~/w/app 1 note deleted 1 day ago"
    assert commands(page, ".lost-notes") == ["ccmemd restore ~/w/app"]


def test_stale_notes_in_use_come_with_a_command_that_lists_them(home, page, ccmemd):
    project(home, "app", written=day(-35), used=day(-1))
    scan_at(day(0))
    page.show(day(0))
    assert commands(page) == ["ccmemd note list ~/w/app"]
    assert "build-tool.md" in ccmemd(*commands(page)[0].split()[1:]).text
