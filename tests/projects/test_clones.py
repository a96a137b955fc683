"""Clones of one repository that have separate memories."""

import pytest

from tests.support.stores import git

pytestmark = pytest.mark.slow


def clone(home, name, remote):
    workspace, store = home.project(name, {"MEMORY.md": f"- A lesson of {name}.\n"})
    git(workspace, "init", "-b", "main")
    git(workspace, "remote", "add", "origin", remote)
    return store


def advice(home, **options):
    concerns = home.json("status", **options)["concerns"]
    return [concern for concern in concerns if concern["kind"] == "separate-clones"]


def test_two_clones_are_mentioned_once_until_their_notes_are_copied(home):
    clone(home, "shop", "git@github.com:acme/shop.git")
    latest = clone(home, "shop-two", "https://github.com/acme/shop")
    (concern,) = advice(home)
    assert concern["severity"] == "advice"
    assert home.run("status").stdout.count("clones of one repository") == 1
    for name in ("shop", "shop-two"):
        assert "clones of one repository" in home.run("show", home.work / name).stdout
    home.run(*concern["command"][1:], "--yes")
    assert "A lesson of shop." in (latest / "MEMORY.md").read_text()
    assert advice(home) == []


def test_status_stops_saying_it_after_a_week(home):
    for name in ("shop", "shop-two"):
        clone(home, name, "git@github.com:acme/shop.git")
    assert advice(home) and not advice(home, clock="+8d")


@pytest.mark.parametrize("case", ["another owner", "linked memory"])
def test_other_repositories_and_clones_that_share_a_memory_are_not_mentioned(home, case):
    first = clone(home, "a/shop", "git@github.com:acme/shop.git")
    owner = "globex" if case == "another owner" else "acme"
    second = clone(home, "b/shop", f"git@github.com:{owner}/shop.git")
    if case == "linked memory":
        second.rename(home.path / "unused")
        second.symlink_to(first)
    assert advice(home) == []
