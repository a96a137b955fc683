"""Every surface tells the same story of each trouble, and each command in it ends the trouble."""

import pytest

from ccmemd.text.remedy import Remedy
from tests.notices.inbox import Inbox

from . import surfaces
from .surfaces import concerns, words
from .troubles import TROUBLES, TROUBLES_OF_THE_HOME

pytestmark = pytest.mark.slow
REMEDIES = [
    pytest.param(trouble, command, id=f"{name}: {command.split()[0]}")
    for name, trouble in TROUBLES.items()
    for command in filter(None, [trouble.guessed, *trouble.commands])
]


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
    else:
        assert best in status

    shown = words(home.run("show", store))
    assert concern["message"] in shown
    assert all(f"ccmemd {command}" in shown for command in commands)

    for page in (surfaces.page(home), surfaces.page(home, store)):
        assert surfaces.commands_on(page, trouble.kind) == commands

    tidy = words(home.run("tidy"))
    offered = "tidy --yes" if trouble.kind == "moved" else commands[0].split()[0]
    assert f"ccmemd {offered}" in tidy and "Nothing needs" not in tidy

    notices = [notice for notice in inbox.read() if notice["kind"] == trouble.notice]
    if trouble.notice:
        run = best if len(commands) == 1 else f"ccmemd show ~/w/{trouble.store}"
        assert notices[-1]["body"] == f"{concern['message']}\nRun: {run}"

    if trouble.session:
        health = surfaces.health(home, trouble.session)
        assert f"[{trouble.kind}]" in health and "Nothing is wrong" not in health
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


@pytest.mark.parametrize(("kind", "set_up"), TROUBLES_OF_THE_HOME.items(), ids=TROUBLES_OF_THE_HOME)
def test_a_trouble_of_the_whole_home_is_told_with_the_command_that_ends_it(home, kind, set_up):
    set_up(home)
    [concern] = concerns(home, kind)
    assert concern["project"] is None
    program, *arguments = concern["command"]
    typed = Remedy("", tuple(arguments), program).typed
    texts = [words(home.run("status")), surfaces.text_of(surfaces.page(home))]
    for text in texts:
        assert concern["message"].removesuffix(".") in text and typed in text
    surfaces.run_in_a_shell(home, f"{typed} --yes" if program == "ccmemd" else typed)
    assert concerns(home, kind) == []
