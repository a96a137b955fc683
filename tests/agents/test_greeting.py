"""What the hook tells the model, and that two hooks speak once."""

import json
import subprocess

import pytest

from ccmemd.attention.kinds import overflow
from ccmemd.claude import loading
from tests.attention import surfaces, troubles
from tests.checks.support import TOKEN
from tests.mirror.conftest import machine, pair, remote  # noqa: F401
from tests.support.hook import SILENCE, Session
from tests.support.stores import moved

LONG = "".join(f"- [Note {n}](n{n}.md)\n" for n in range(230))


def greeting(home, folder, **event):
    event = json.dumps({"cwd": str(folder), "source": "startup"} | event)
    result = home.run("hook", input=event, env={"CCMEMD_DEBUG": "1"})
    return json.loads(result.stdout or "{}")


def for_model(answer):
    assert answer["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    return answer["hookSpecificOutput"]["additionalContext"]


def test_the_model_hears_of_memory_left_behind_and_again_after_a_compaction(home, ccmemd):
    moved(home, ccmemd)
    first = greeting(home, home.work / "new")
    assert "1 note of" in for_model(first) and "`ccmemd relink ~/w/old --to" in for_model(first)
    home.configure("[relink]\nauto = true")
    again = greeting(home, home.work / "new", source="compact")
    assert for_model(again) == for_model(first) and "systemMessage" not in again
    assert list(greeting(home, home.work / "new")) == ["systemMessage"]  # nothing is wrong now


@pytest.mark.parametrize(
    ("text", "line"),
    [(LONG, 201), ("\ufeff" + LONG.replace("\n", "\r\n"), 201), (("x" * 999 + "\n") * 30, 26)],
    ids=["lines", "as saved on Windows", "characters"],
)
def test_the_model_hears_where_the_index_is_cut_off_though_nothing_was_scanned(home, text, line):
    workspace, store = home.project("app", {"MEMORY.md": text})
    answer = greeting(home, workspace)
    assert f"from line {line} on" in for_model(answer) and str(store) in for_model(answer)
    assert "systemMessage" not in answer and not home.data.exists()


def test_nothing_is_said_of_an_index_that_loads_whole_or_is_not_used(home, ccmemd):
    workspace, store = home.project("app", {"MEMORY.md": LONG})
    ccmemd("scan")
    for text in ("line\n" * 200, f"<!--\n{LONG}-->\nline\n", "語" * 20_000):
        (store / "MEMORY.md").write_text(text)
        assert greeting(home, workspace) == {}
    (store / "MEMORY.md").write_text(LONG)
    (home.root / "settings.json").write_text('{"autoMemoryEnabled": false}')
    assert greeting(home, workspace) == {}


def test_a_damaged_database_does_not_hide_the_cut(home):
    workspace, _ = home.project("app", {"MEMORY.md": LONG})
    home.data.mkdir(parents=True)
    home.index.write_text("not a database" * 100)
    assert "cut off" in for_model(greeting(home, workspace))


def test_what_is_too_short_to_parse_is_within_the_limits():
    assert overflow.SHORT_LINES < loading.MOST_LINES
    assert overflow.SHORT_BYTES < loading.MOST_UNITS


def test_of_the_hooks_of_one_start_only_one_speaks(home):
    workspace, _ = home.project("app", {"MEMORY.md": LONG})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    event = {"cwd": str(workspace), "source": "startup", "session_id": "one"}
    hooks = [home.start(home.command("hook"), **pipes) for _ in range(2)]
    assert sum(bool(hook.communicate(json.dumps(event))[0]) for hook in hooks) == 1
    assert greeting(home, workspace, session_id="two")
    assert greeting(home, workspace, session_id="one", source="compact")
    assert home.run("hook", input=json.dumps(event), clock="+1h").stdout


@pytest.mark.parametrize(
    ("accident", "words", "command"),
    [
        ({"MEMORY.md": "Nothing.\n"}, "was clobbered", "check --fix ~/w/app"),
        ({"MEMORY.md": None}, "was clobbered", "check --fix ~/w/app"),
        ({"new.md": f"Use {TOKEN}"}, "got a credential", "check ~/w/app"),
        (dict.fromkeys(f"n{number}.md" for number in range(7)), "lost 7 of 8", "restore ~/w/app"),
    ],
    ids=["clobber", "deleted MEMORY.md", "secret", "loss"],
)
def test_an_accident_that_no_scan_has_seen_is_said_once(home, accident, words, command):
    workspace, store = troubles.seen(home)
    for file, text in accident.items():
        if text is None:
            (store / file).unlink()
        else:
            (store / file).write_text(text)
    told = Session(home, workspace).start().for_user
    assert words in told and told.endswith(command)
    assert not Session(home, workspace).start().for_user
    if "credential" in told:
        assert "new.md" in home.run(*command.split(), code=1).stdout
    else:
        surfaces.run_as_printed(home, command)
        assert all(one["severity"] == "advice" for one in home.json("status")["concerns"])


def test_a_harmless_change_makes_no_session_wait_for_a_scan(home):
    workspace, store = troubles.seen(home)
    (store / "n1.md").write_text("Another fact.\n")
    (store / "MEMORY.md").write_text(troubles.EIGHT["MEMORY.md"].replace("hint", "clue"))
    scans = home.sql("SELECT count(*) FROM scans")
    assert not Session(home, workspace).start().for_user
    assert home.sql("SELECT count(*) FROM scans") == scans


def test_the_user_hears_once_of_memory_left_behind_and_the_model_in_every_session(home, ccmemd):
    moved(home, ccmemd)
    first = Session(home, home.work / "new").start()
    assert "stayed behind" in first.for_user
    ccmemd("scan")
    later = Session(home, home.work / "new").start()
    assert not later.for_user and "The user has been told to run" in later.for_model
    surfaces.run_as_printed(home, first.for_user.partition("Run: ccmemd ")[2])
    assert Session(home, home.work / "new").start() == SILENCE


def test_the_conflicts_of_one_exchange_are_said_once_together(pair):  # noqa: F811
    ada, bob = pair
    for file in ("topic-1.md", "topic-2.md"):
        ada.edit(file, "Line 3.", "Ada's line.")
        bob.edit(file, "Line 3.", "Bob's line.")
    ada.run()
    bob.run()
    told = Session(bob.home, bob.home.work / "app").start().for_user
    assert told == "ccmemd: The mirror met 2 conflicts. Run: ccmemd mirror settle"
    assert not Session(bob.home, bob.home.work / "app").start().for_user
    assert "topic-2.md" in bob("mirror", "settle", "--yes").text
