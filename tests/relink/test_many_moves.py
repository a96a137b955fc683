"""A folder that takes many workspaces along is one event."""

import shutil

import pytest

from tests.support.stores import files_in

pytestmark = pytest.mark.slow

NAMES = [f"app{number}" for number in range(11)] + ["client/my-site"]


@pytest.fixture
def source(home):
    for name in NAMES:
        home.project(f"src/{name}")
    return home.work / "src"


def test_status_and_the_plan_take_a_few_lines(home, ccmemd, source):
    ccmemd("scan")
    source.rename(home.work / "work")
    lines = ccmemd("status").raw.strip().splitlines()
    assert lines[2:] == ["~/w/src moved to ~/w/work, with 12 projects  ccmemd relink --all"]
    plan = ccmemd("relink", "--all", "--dry-run").raw
    assert len(plan.splitlines()) < 10 and "Files: create 24." in plan
    assert ccmemd("relink", "--all", "--dry-run", "--verbose").raw.count("create") == 24
    ccmemd("relink", "~/w/src", "--yes")
    assert ccmemd("status").text.startswith("12 stores · 12 existing · no daemon")
    assert len(ccmemd("undo", "--yes").raw.splitlines()) < 10


def test_a_folder_that_was_never_seen_is_relinked_with_all_below_it(home, ccmemd, source):
    home.store("src/only-a-name", cwd=False)
    home.workspace("src/only-a-name")
    home.store("src/deleted")
    home.project("src-2/unrelated")
    shutil.copytree(source, home.work / "work")
    shutil.rmtree(source)
    text = ccmemd("relink", "~/w/src", "--to", "w/work", "--yes").text
    assert "no such folder there: ~/w/src/deleted" in text
    for name in [*NAMES, "only-a-name"]:
        assert files_in(home.folder_of(f"work/{name}")) == files_in(home.folder_of(f"src/{name}"))
    assert home.json("status")["counts"]["relinked"] == 13


@pytest.mark.parametrize("which", ["--all", "~/w/src"])
def test_a_pinned_store_is_relinked_only_by_name(home, ccmemd, which):
    for name in ("a", "b", "pinned"):
        home.project(f"src/{name}")
    ccmemd("pin", "pinned")
    (home.work / "src").rename(home.work / "work")
    assert "relinked only by name: ~/w/src/pinned" in ccmemd("relink", which, "--yes").text
    relinked = [home.folder_of(f"work/{name}").exists() for name in ("a", "b", "pinned")]
    assert relinked == [True, True, False]
    ccmemd("relink", "pinned", "--yes")
    assert home.folder_of("work/pinned").exists()
