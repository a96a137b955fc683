"""Which events reach the parts of the hook, and that no part can harm a session or another part."""

import json
import sys
import threading
from types import SimpleNamespace

import pytest

from ccmemd.agents import store_paths
from ccmemd.agents.hooks import dispatch, time_limits
from ccmemd.agents.hooks.answers import Answer
from ccmemd.agents.hooks.events import Moment
from tests.checks.support import TOKEN, point_memory, write
from tests.support.hook import SILENCE, Session


def test_a_part_that_crashes_or_hangs_loses_only_what_it_had_not_said(monkeypatch):
    released = threading.Event()

    def crashing(_):
        yield Answer(for_model="one")
        raise MemoryError

    def hanging(_):
        yield Answer(for_user="two")
        time_limits.need_time(0)
        released.wait()
        yield Answer(for_user="too late")

    def sound(_):
        yield Answer("three\x1b[2J", "four\nfive")

    for part in (crashing, hanging, sound):
        name = f"{dispatch.__package__}.{part.__name__}"
        monkeypatch.setitem(sys.modules, name, SimpleNamespace(answer=part))
    monkeypatch.setitem(dispatch._PARTS, Moment.START, ["crashing", "gone", "hanging", "sound"])
    response = dispatch.respond(lambda: {"cwd": "/"})
    released.set()
    assert response["systemMessage"] == "ccmemd: two three\\x1b[2J"
    assert response["hookSpecificOutput"]["additionalContext"] == "ccmemd: one\nfour\nfive"


@pytest.mark.parametrize(
    "event",
    [
        "[]",
        "{",
        '{"hook_event_name": "Stop", "cwd": "/"}',
        '{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": 3}',
    ],
)
def test_an_event_that_makes_no_sense_gets_no_answer(home, event):
    result = home.run("hook", input=event)
    assert result.stdout == result.stderr == ""


def test_of_two_runs_for_one_call_only_one_answers(home):
    workspace, store = home.project("app")
    asked = {"file_path": f"{store}/a.md", "content": TOKEN}
    call = {"tool_name": "Write", "tool_use_id": "toolu_1", "tool_input": asked}
    session = Session(home, workspace)
    assert session.send("PreToolUse", **call).refusal
    assert session.send("PreToolUse", **call) == SILENCE


@pytest.mark.parametrize(
    ("store", "note"),
    [
        (".claude/projects/-w-app/memory", "deep/a.md"),
        ("other-root/projects/-w-app/memory", "a.md"),
        (".claude/agent-memory/reviewer", "a.md"),
        ("w/app/.claude/agent-memory-local/reviewer", "a.md"),
        ("w/app/.claude/memory", "a.md"),
        ("custom", "a.md"),
        (None, "w/app/src/memory/a.md"),
        (None, "projects/app/memory/a.md"),
        (None, "w/agent-memory/docs/a.md"),
        (None, "custom-too/a.md"),
    ],
)
def test_a_file_is_known_by_the_store_that_it_lies_in(home, store, note):
    point_memory(home.work / "app/.claude", home.path / "custom")
    found = store_paths.store_holding(str(home.path / (store or "") / note), f"{home.work}/app")
    assert found == (store and (str(home.path / store), note))


def test_a_custom_store_may_lie_inside_the_usual_folder_for_one(home):
    store = home.root / "memory/app"
    point_memory(home.work / "app/.claude", store)
    found = store_paths.store_holding(f"{store}/MEMORY.md", f"{home.work}/app")
    assert found == (str(store), "MEMORY.md")


def test_a_linked_store_is_known_by_either_path_and_a_team_store_is_its_own(home):
    real = write(home.path / "dotfiles", {"team/MEMORY.md": ""})
    store = home.folder_of("app")
    store.parent.mkdir(parents=True)
    store.symlink_to(real)
    directory = str(home.workspace("app"))
    assert store_paths.store_holding(f"{real}/a.md", directory) == (str(store), "a.md")
    assert store_paths.store_holding(f"{store}/team/a.md", directory) == (f"{store}/team", "a.md")


def test_a_folder_that_is_too_large_for_a_store_gets_no_pattern(home):
    write(home.path / "vault", {f"{number}.md": "" for number in range(1001)})
    point_memory(home.root, home.path / "vault")
    assert "vault" not in json.dumps(store_paths.patterns())
    point_memory(home.root, home.path / "notes")
    assert f"/{home.path}/notes/**/*.md" in store_paths.patterns()
