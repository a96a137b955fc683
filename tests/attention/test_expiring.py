"""`status` counts the conversations that expire within a week, until they are kept."""

import os
import time

import pytest

from ccmemd.text.times import DAY
from tests.sessions import past


def aged(file, days):
    moment = time.time() - days * DAY
    os.utime(file, (moment, moment))


def expiring(home):
    concerns = home.json("status")["concerns"]
    return [one["message"] for one in concerns if one["kind"] == "expiring"]


@pytest.fixture(autouse=True)
def conversations(home):
    for name in ("app", "client"):
        home.workspace(name)
        for days in (1, 22, 24, 40):
            aged(home.transcript(name), days)
    subagent = home.transcript("app")
    aged(subagent.rename(subagent.with_name("agent-a1.jsonl")), 40)
    home.prompt_history("app")
    aged(home.root / "history.jsonl", 40)


def test_they_are_counted_until_the_printed_command_has_them_kept(home):
    aged(past.claude(home, "overdue", past.DECISION), 31)
    said = home.run("status").stdout
    assert "5 conversations expire within a week" in said
    assert said.splitlines()[-1].split() == ["ccmemd", "setup", "conversations"]
    home.run("setup", "conversations", "--yes")
    assert expiring(home) == []
    assert list(home.data.glob("conversations/*/overdue.jsonl"))


@pytest.mark.parametrize(("days", "number"), [(365, 0), (45, 2), (3, 8)])
def test_the_clients_own_period_counts(home, days, number):
    (home.root / "settings.json").write_text(f'{{"cleanupPeriodDays": {days}}}')
    assert expiring(home) == ([f"{number} conversations expire within a week."] if number else [])


def test_an_excluded_project_is_left_out(home):
    home.configure('exclude = ["~/w/client"]')
    assert expiring(home) == ["2 conversations expire within a week."]
