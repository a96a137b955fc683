"""`ccmemd sessions` and the filters."""

import subprocess
import sys

import pytest

from ccmemd.sessions.scope import Scope
from tests.support.home import snapshot

from . import past
from .past import DECISION, append, claude, codex, user

pytestmark = pytest.mark.slow


def test_an_empty_home_is_normal(home):
    assert "Claude Code: no sessions; Codex: no sessions" in home.run("sessions").stdout


def test_sessions_are_listed_below_each_sources_quality_and_left_unchanged(home):
    codex(home, "one", "red \x1b[31m text in a title", day=2)
    append(past.rollout(home, "odd"), {"v": 9})
    append(home.root / "history.jsonl", {"display": DECISION, "timestamp": 1e12, "sessionId": "h"})
    before = snapshot(home.root) | snapshot(home.path / ".codex")
    result = home.run("sessions")
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert lines[0] == (
        "Claude Code: prompt history only (1 session); "
        "Codex: 1 full transcript, 1 in an unknown schema"
    )
    assert r"one 2026-03-02 codex-current high no ~/w/shop red \x1b[31m text in a title" in lines
    assert "odd.jsonl: unknown schema" in result.stderr
    assert snapshot(home.root) | snapshot(home.path / ".codex") == before


def test_at_80_columns_a_session_is_one_line(home):
    name = "0199a1b2-c3d4-7e5f-8a9b-0c1d2e3f4a5b"
    codex(home, name, "word " * 40, project="a/long/way/down/to/the/shop")
    assert home.run("sessions", env={"COLUMNS": "80"}).stdout.splitlines()[-2:] == [
        "Session        Date        Agent  Project            Title",
        "0199a1b2-c3d4  2026-03-01  codex  …down/to/the/shop  " + "word " * 5 + "w…",
    ]


def test_json_tells_what_either_manifest_has_imported(home):
    for day, name in enumerate(["new", "legacy", "failed"], 1):
        claude(home, name, DECISION, day=day)
    line = {"source_agent": "claude-code", "session_id": "new", "status": "imported_single"}
    append(
        past.manifest_of(home),
        line,
        line | {"session_id": "failed", "status": "failed_titan_store"},
    )
    append(past.manifest_of(home, "claude-sync"), {"session_id": "legacy", "status": "imported"})
    listed = home.json("sessions", "--agent", "Claude", "--since", "2026-03-01")["sessions"]
    assert [(s["id"], s["synced"]) for s in listed] == [
        ("failed", False),
        ("legacy", True),
        ("new", True),
    ]


@pytest.mark.parametrize(
    ("filters", "chosen", "unplaced"),
    [
        ({}, "old sibling below above same", ""),
        ({"agents": {"codex"}}, "old below", ""),
        ({"last": 2}, "old sibling", ""),
        ({"last_per_agent": 1}, "old sibling", ""),
        ({"since": 1772582400}, "old sibling", ""),
        ({"here": "shop"}, "below above same", "old"),
        ({"here": "link", "last": 1}, "below", "old"),
    ],
)
def test_filters(home, filters, chosen, unplaced):
    claude(home, "same", DECISION, day=1)
    claude(home, "above", DECISION, project=".", day=2)
    codex(home, "below", DECISION, project="shop/api", day=3)
    claude(home, "sibling", DECISION, project="shop-2", day=4)
    past.old_codex(home, "old", DECISION, day=5)
    (home.work / "link").symlink_to(home.workspace("shop"))
    here = {"here": str(home.work / filters["here"])} if "here" in filters else {}
    selection = Scope(**filters | here).select(past.load(home).found)
    assert [" ".join(f.session.id for f in part) for part in selection[:2]] == [chosen, unplaced]


def test_remembered_roots_and_codex_home_are_read(home):
    claude(home, "elsewhere", DECISION, root=home.path / "other")
    home.run("scan", env={"CLAUDE_CONFIG_DIR": str(home.path / "other")})
    codex(home, "moved", DECISION, day=2)
    moved = (home.path / ".codex").rename(home.path / "cx")
    listed = home.json("sessions", env={"CODEX_HOME": str(moved)})["sessions"]
    assert [session["id"] for session in listed] == ["moved", "elsewhere"]


def test_an_unknown_agent_is_a_usage_error_that_lists_the_known(home):
    assert "claude-code, codex" in home.run("sessions", "--agent", "aider", code=2).stderr


def test_a_large_transcript_is_streamed_whatever_makes_its_lines_long(home):
    dumps = ["😀" + "x\n" * 5_000_000] * 10, [["😀" + "x " * 450_000] * 17] * 2, [[{}] * 2_000_000]
    results = (user([{"type": "tool_result", "content": one}]) for kind in dumps for one in kind)
    claude(home, "big", DECISION, *results, {"type": "ai-title", "aiTitle": "The end"})
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:])\n"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", measure, *home.command("sessions")]
    output = subprocess.check_output(command, env=home.environment(), text=True)
    assert "The end" in output
    assert int(output.split()[-1]) < 150 << (20 if sys.platform == "darwin" else 10)


def test_the_real_clients_session_is_listed_and_recalled_without_its_context(home, client):
    shop = home.workspace("shop")
    client.run(shop, DECISION)
    [session] = home.json("sessions")["sessions"]
    assert (session["title"], session["project"], session["signal"]) == (
        DECISION,
        str(shop),
        "high",
    )
    passages = home.json("recall", "postgres platform shell skills date model")
    assert [passage["text"] for passage in passages] == [DECISION]
