"""Every surface tells the same story of each trouble, and each command in it ends the trouble."""

import pytest

from ccmemd.attention.gathering import every_finder
from ccmemd.text.remedy import Remedy
from tests.notices.inbox import Inbox

from . import surfaces
from .surfaces import concerns, words
from .troubles import CHORES, TESTED_APART, TROUBLES, TROUBLES_OF_THE_HOME

pytestmark = pytest.mark.slow
REMEDIES = [
    pytest.param(trouble, command, id=f"{name}: {command.split()[0]}")
    for name, trouble in TROUBLES.items()
    for command in filter(None, [trouble.guessed, *trouble.commands])
]


def test_no_kind_of_concern_is_left_out():
    kinds = {kind.name for finder in every_finder() for kind in finder.kinds}
    in_tables = {trouble.kind for trouble in TROUBLES.values()} | {*CHORES, *TROUBLES_OF_THE_HOME}
    assert kinds == in_tables | set(TESTED_APART)


@pytest.mark.parametrize("trouble", TROUBLES.values(), ids=TROUBLES)
def test_every_surface_tells_of_it(home, trouble):
    inbox = Inbox(home)
    trouble.set_up(home)
    home.run("scan")
    store = str(home.work / trouble.store)
    commands = list(filter(None, [trouble.guessed, *trouble.commands]))
    best = f"ccmemd {commands[0]}"

    [concern] = concerns(home, trouble.kind)
    assert concern["command"][1] == trouble.commands[0].split()[0]
    assert (concern["severity"] == "error") == trouble.is_urgent
    details = home.json("show", store)
    assert concern["project"] == details["project"]
    assert concern["message"] in [one["message"] for one in details["concerns"]]

    status = words(home.run("status"))
    if trouble.kind in ("orphaned", "unresolved"):
        assert trouble.kind.capitalize() in status and trouble.store in status
        assert "ccmemd tidy" in status
    else:
        assert best in status

    shown = words(home.run("show", store))
    assert concern["message"] in shown
    assert all(f"ccmemd {command}" in shown for command in commands)

    for page in (surfaces.page(home), surfaces.page(home, store)):
        assert surfaces.commands_on(page, trouble.kind) == commands

    tidy = words(home.run("tidy"))
    for command in ["tidy --yes"] if trouble.kind == "moved" else commands:
        assert f"ccmemd {command}" in tidy
    assert "Nothing needs" not in tidy

    notices = [notice for notice in inbox.read() if notice["kind"] == trouble.notice]
    if trouble.notice:
        run = best if len(commands) == 1 else f"ccmemd show ~/w/{trouble.store}"
        assert notices[-1]["body"] == f"{concern['message']}\nRun: {run}"

    if trouble.session:
        health = surfaces.health(home, trouble.session)
        kinds = {kind.name: kind for finder in every_finder() for kind in finder.kinds}
        names = {trouble.kind, kinds[trouble.kind].finding}
        assert sum(f"[{name}]" in health for name in names) == 1
        assert "Nothing is wrong" not in health
        assert all(f"ccmemd {command}" in health for command in commands)
        told = surfaces.hook(home, trouble.session).get("systemMessage", "")
        assert told.endswith(f"Run: {best}") if trouble.is_urgent else not told


@pytest.mark.parametrize(("trouble", "command"), REMEDIES)
def test_each_command_runs_as_printed_and_ends_it(home, trouble, command):
    trouble.set_up(home)
    assert concerns(home, trouble.kind)
    surfaces.run_as_printed(home, command)
    assert concerns(home, trouble.kind) == []
    assert surfaces.commands_on(surfaces.page(home), trouble.kind) == []
    if trouble.session:
        assert f"[{trouble.kind}]" not in surfaces.health(home, trouble.session)
        assert surfaces.hook(home, trouble.session) == {}


@pytest.mark.parametrize(("kind", "chore"), CHORES.items(), ids=CHORES)
def test_a_command_that_only_shows_the_trouble_is_the_same_everywhere(home, kind, chore):
    chore.set_up(home)
    [concern] = concerns(home, kind)
    assert concerns(home, kind, "show", "app") == [concern]
    assert Remedy.run(*concern["command"][1:]).typed == f"ccmemd {chore.command}"
    for text in (words(home.run("show", "app")), surfaces.text_of(surfaces.page(home, "app"))):
        assert f"ccmemd {chore.command}" in text
    assert f"ccmemd {chore.command.split()[0]}" in words(home.run("status", "--all"))
    assert "Nothing is wrong" not in surfaces.health(home, "app")
    assert bool(surfaces.hook(home, "app")) == (concern["severity"] == "error")
    assert chore.shows in home.run(*chore.command.split(), code=None).stdout
    chore.finish(home)
    assert concerns(home, kind) == concerns(home, kind, "show", "app") == []


@pytest.mark.parametrize(("kind", "set_up"), TROUBLES_OF_THE_HOME.items(), ids=TROUBLES_OF_THE_HOME)
def test_a_trouble_of_the_whole_home_is_told_with_the_command_that_ends_it(home, kind, set_up):
    set_up(home)
    typed = surfaces.told_of_the_home(home, kind)
    home.project("bystander", {"MEMORY.md": "A lesson.\n"})
    home.run("scan")
    health = surfaces.health(home, "bystander")
    assert f"[{kind}]" in health and "Nothing is wrong" not in health
    surfaces.run_in_a_shell(home, f"{typed} --yes" if typed.startswith("ccmemd") else typed)
    assert concerns(home, kind) == []
