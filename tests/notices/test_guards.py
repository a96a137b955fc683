"""The guards: a clobbered MEMORY.md, and a credential that comes into a note."""

import json
import sqlite3

import pytest

from tests.checks.support import TOKEN, filler, indexed, write
from tests.support.daemon import Daemon
from tests.support.home import eventually
from tests.support.stores import age, moved, repository

pytestmark = pytest.mark.slow

NOTES = indexed({f"n{number}.md": f"Fact {number}.\n" for number in range(13)})
LINES = NOTES["MEMORY.md"].splitlines(keepends=True)


def warnings(ccmemd):
    ccmemd("scan")
    return json.loads(ccmemd("status", "--json").raw)["warnings"]


@pytest.mark.parametrize("left", [LINES[0], "", None])
def test_a_clobber_is_told_once_and_stands_in_status_until_it_is_mended(home, ccmemd, inbox, left):
    _, folder = home.project("app", NOTES)
    ccmemd("scan")
    (folder / "MEMORY.md").unlink() if left is None else write(folder, {"MEMORY.md": left})
    [warning] = warnings(ccmemd)
    assert f"entries of {12 if left else 13} notes" in warning
    write(folder, {"new.md": "More"})
    assert len(warnings(ccmemd)) == 1
    [notice] = inbox.read()
    assert notice["kind"] == "clobber"
    assert notice["body"].endswith("Run: ccmemd check --fix ~/w/app")
    ccmemd("check", "--fix", "--yes")
    assert warnings(ccmemd) == []
    assert len(inbox.read()) == 1


@pytest.mark.parametrize("how", ["merged", "topic", "reworded", "fixed"])
def test_an_honest_consolidation_raises_nothing(home, ccmemd, inbox, how):
    _, folder = home.project("app", NOTES | {"n1.md": TOKEN})
    ccmemd("scan")
    if how == "merged":
        write(folder, {"MEMORY.md": "".join(LINES[5:]), "n5.md": f"All. {TOKEN}"})
        for number in range(5):
            (folder / f"n{number}.md").unlink()
    elif how == "topic":
        write(folder, {"MEMORY.md": "- [Topic](topic.md)\n", "topic.md": "".join(LINES)})
    elif how == "reworded":
        write(folder, {"MEMORY.md": NOTES["MEMORY.md"].replace("[Note]", "[Other words]")})
    else:
        write(folder, {"MEMORY.md": NOTES["MEMORY.md"] + filler(300)})
        ccmemd("check", "--fix", "--yes")
    assert not any("clobbered" in warning for warning in warnings(ccmemd))
    assert not {notice["kind"] for notice in inbox.read()} & {"clobber", "secret"}
    assert "lost-entry" not in ccmemd("check", "--fail-on", "never").text


def test_a_credential_is_told_once_and_then_forget_is_asked_for(home, ccmemd, inbox):
    _, folder = home.project("app", NOTES)
    ccmemd("scan")
    for text in (f"Deploy with {TOKEN}", f"Deploy on Fridays with {TOKEN}"):
        write(folder, {"n1.md": text})
        assert warnings(ccmemd) == []
    assert inbox.summary() == [("secret", "app")]
    write(folder, {"n1.md": "Deploy with the token in the vault"})
    [warning] = warnings(ccmemd)
    assert warning.endswith("`ccmemd forget ~/w/app n1.md`")
    assert "ccmemd forget ~/w/app n1.md" in ccmemd("check", "app").text
    assert TOKEN[4:] not in json.dumps([inbox.read(), warning, home.sql("SELECT * FROM marks")])
    ccmemd("forget", "app", "n1.md", "--yes")
    assert warnings(ccmemd) == []
    assert "nothing to mend" in ccmemd("check").text
    write(folder, {"n2.md": TOKEN.replace("q7", "z9")})
    ccmemd("scan")
    assert inbox.summary() == [("secret", "app")] * 2


def test_credentials_that_were_there_before_are_no_news(home, ccmemd, inbox):
    moved(home, ccmemd, indexed({"a.md": TOKEN}))
    ccmemd("relink", "old", "--yes")
    age(home.project("copied-in", {"a.md": TOKEN})[1] / "a.md")
    ccmemd("scan")
    home.project("before-an-upgrade", {"a.md": TOKEN})
    with sqlite3.connect(home.index) as index:
        index.execute("DELETE FROM marks WHERE name = 'guards'")
    index.close()
    assert warnings(ccmemd) == []
    assert inbox.read() == []
    home.project("fresh", {"a.md": TOKEN})
    ccmemd("scan")
    assert inbox.summary() == [("secret", "fresh")]


@pytest.mark.slow
def test_the_daemon_tells_of_both(home, inbox):
    _, folder = home.project("app", NOTES)
    Daemon(home)
    write(folder, {"MEMORY.md": LINES[0], "n0.md": TOKEN})
    eventually(lambda: sorted(inbox.summary()) == [("clobber", "app"), ("secret", "app")])


@pytest.mark.parametrize("kind", ["secret", "overflow", "clobber", "loss"])
def test_what_was_told_is_not_told_again_after_a_move(home, ccmemd, inbox, kind):
    workspace, folder = home.project("app", NOTES)
    ccmemd("scan")
    changes = {
        "secret": {"n1.md": TOKEN},
        "overflow": {"MEMORY.md": NOTES["MEMORY.md"] + filler(300)},
        "clobber": {"MEMORY.md": LINES[0]},
    }
    write(folder, changes.get(kind, {}))
    if kind == "loss":
        for number in range(12):
            (folder / f"n{number}.md").unlink()
    ccmemd("scan")
    assert inbox.summary() == [(kind, "app")]
    workspace.rename(home.work / "shop")
    ccmemd("relink", "app", "--yes")
    ccmemd("scan")
    assert inbox.summary() == [(kind, "app")]


def test_a_kept_credential_stays_its_projects_when_another_takes_the_path(home, ccmemd, inbox):
    workspace, folder = home.project("app", NOTES)
    repository(workspace, "git@example.com:ada/shop.git")
    for text in ("Deploy by hand", f"Deploy with {TOKEN}", "Deploy with the token in the vault"):
        write(folder, {"n1.md": text})
        ccmemd("scan")
    workspace.rename(home.work / "shop")
    ccmemd("relink", "app", "--yes")
    repository(home.workspace("app"), "git@example.com:bob/stranger.git")
    ccmemd("relink", workspace, "--yes")
    [warning] = warnings(ccmemd)
    assert warning.endswith("`ccmemd forget ~/w/shop n1.md`")
    ccmemd("forget", "shop", "n1.md", "--yes")
    assert warnings(ccmemd) == [] and inbox.summary() == [("secret", "app")]
