"""What the readers make of the agents' files."""

import importlib
import json
import os
import random
import subprocess
import sys

import pytest

from ccmemd.sessions import logs, sources
from ccmemd.titan.items import Conversations

from . import past
from .past import DECISION, KEY, agent, append, claude, codex, message, user


def said(home):
    found = past.load(home).found
    return [(str(role), text) for one in found for role, text in Conversations().messages(one)]


def compress(file):
    with importlib.import_module(logs._ZSTD).open(f"{file}.zst", "wb") as stream:
        stream.write(file.read_bytes())
    return file.with_name(f"{file.name}.zst")


def test_only_what_user_and_claude_said_is_conversation(home):
    openings = [
        "command-name",
        "command-message",
        "local-command-stdout",
        "bash-input",
        "bash-stdout",
    ]
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "and the logo too"}
    claude(
        home,
        "a",
        *(f"<{tag}>not the user's words" for tag in openings),
        user("injected by a skill", isMeta=True),
        user("asked of a subagent", isSidechain=True),
        user([{"type": "tool_result", "content": [{"type": "text", "text": "tool output"}]}]),
        "<system-reminder>be brief</system-reminder>make the header blue",
        {"type": "attachment", "attachment": queued},
        {"type": "api-request-blob", "message": {"role": "user", "content": "a repeat"}},
        agent("Please run /login", isApiErrorMessage=True),
        agent("It is blue."),
        user("So far: colours.", isCompactSummary=True),
    )
    assert said(home) == [
        ("user", "make the header blue"),
        ("user", "and the logo too"),
        ("agent", "It is blue."),
        ("summary", "So far: colours."),
    ]


def test_only_what_user_and_codex_said_is_conversation(home):
    codex(
        home,
        "a",
        message("developer", "sandbox rules"),
        "<environment_context>\n<shell>zsh</shell>",
        "# AGENTS.md instructions for /x",
        "<recommended_plugins>\n- Calendar\n</recommended_plugins>",
        "# Context from my IDE setup:\nopen tabs\n## My request for Codex:\nmake the header blue",
        *("<image>", "<image name=[Image #1]>", "</image>"),
        {"type": "event_msg", "payload": {"type": "user_message", "message": "a repeat"}},
        {"type": "function_call_output", "output": "tool output"},
        message("assistant", "It is blue."),
        {"type": "compacted", "payload": {"message": "So far: colours."}},
        {"type": "session_meta", "payload": {"id": "the-parent-of-a-fork"}},
    )
    assert said(home) == [
        ("user", "make the header blue"),
        ("agent", "It is blue."),
        ("summary", "So far: colours."),
    ]
    assert past.sessions(home)["a"].schema == "codex-current"


def test_a_codex_subagents_thread_is_no_session_of_the_users(home):
    header = {"id": "child", "source": {"subagent": "review"}}
    orders = {"type": "response_item", "payload": message("user", "Never edit any file.")}
    append(past.rollout(home, "child"), {"type": "session_meta", "payload": header}, orders)
    append(home.path / ".codex/session_index.jsonl", {"id": "child", "thread_name": "Review"})
    codex(home, "parent", DECISION)
    assert list(past.sessions(home)) == ["parent"]


def test_an_old_codex_session_has_a_project_only_if_its_context_states_one(home):
    past.old_codex(home, "bare", DECISION)
    past.old_codex(home, "stated", "<environment_context>\n<cwd>/srv/app</cwd>", DECISION)
    found = {name: (s.schema, s.project, s.title) for name, s in past.sessions(home).items()}
    assert found == {
        "bare": ("codex-old", None, DECISION),
        "stated": ("codex-old", "/srv/app", DECISION),
    }


def test_a_chosen_title_beats_a_generated_one_which_beats_the_first_prompt(home):
    file = claude(home, "a", "/model", f"use {KEY} for the  upload", "a second prompt")
    assert past.sessions(home)["a"].title == "use [redacted API key] for the upload"
    append(file, {"type": "ai-title", "aiTitle": "Generated"})
    assert past.sessions(home)["a"].title == "Generated"
    titles = [{"type": "custom-title", "customTitle": title} for title in ("First", "Last")]
    append(file, *titles, {"type": "ai-title", "aiTitle": "Later"})
    assert past.sessions(home)["a"].title == "Last"


def test_histories_and_indexes_supply_titles_and_sessions_whose_transcript_is_gone(home):
    claude(home, "running", DECISION)
    codex(home, "named", DECISION)
    prompt = {"display": "fix the cart total", "timestamp": 1.7e12, "project": "/srv/app"}
    append(home.root / "history.jsonl", *(prompt | {"sessionId": s} for s in ("gone", "running")))
    append(home.root / "sessions/7.json", {"sessionId": "running", "name": "Queue work"})
    append(home.path / ".codex/history.jsonl", {"session_id": "lost", "ts": 1.7e9, "text": "ls"})
    names = ({"id": "named", "thread_name": name} for name in ("Old name", "New name"))
    append(home.path / ".codex/session_index.jsonl", *names)
    found = past.sessions(home)
    assert {name: (s.schema, s.title) for name, s in found.items()} == {
        "running": ("claude-code", "Queue work"),
        "named": ("codex-current", "New name"),
        "gone": ("history-only", "fix the cart total"),
        "lost": ("history-only", "ls"),
    }
    assert found["gone"].ended_at == found["lost"].ended_at == 1.7e9
    assert found["gone"].project == "/srv/app"


@pytest.mark.parametrize(
    ("records", "signal"),
    [
        (["/login", "<command-name>/model</command-name>"], "low"),
        (["hi, are you working?", agent("Yes. " * 100)], "low"),
        (["please log me in"], "low"),
        (["continue", agent("Done.")], "low"),
        (["fix tests", agent("The fixture leaked. " * 30)], "high"),
        (["/srv/app/main.py crashes on start"], "high"),
        (["修复登录页面的错误"], "high"),
    ],
)
def test_signal_is_low_without_words_of_the_users_own(home, records, signal):
    claude(home, "a", *records)
    assert past.sessions(home)["a"].signal == signal


def test_an_unknown_schema_is_not_guessed_at(home):
    append(
        past.rollout(home, "a"),
        {"v": 9, "id": "x", "timestamp": past.stamp(1)},
        message("user", DECISION),
    )
    append(home.root / "projects/p/b.jsonl", {"type": "user", "turn": {"says": DECISION}})
    assert {(s.schema, s.title) for s in past.sessions(home).values()} == {("unknown", "")}


def test_a_compressed_rollout_has_the_plain_ones_fingerprint_and_loses_to_it(home):
    plain = codex(home, "a", DECISION)
    packed = compress(plain)
    [first] = past.load(home).found
    fingerprint = Conversations().item(first).fingerprint
    plain.unlink()
    [second] = past.load(home).found
    assert (first.session.file, second.session.file) == (str(plain), str(packed))
    assert Conversations().item(second).fingerprint == fingerprint
    assert second.session.title == DECISION


def test_one_bad_file_does_not_stop_the_rest(home):
    good = claude(home, "good", DECISION)
    os.mkfifo(good.with_name("pipe.jsonl"))
    packed = compress(plain := codex(home, "cut", DECISION))
    plain.unlink()
    packed.write_bytes(packed.read_bytes()[:-9])
    good.with_name(os.fsdecode(b"caf\xe9.jsonl")).write_bytes(b"\xff\0" * 99)
    assert {name: s.schema for name, s in past.sessions(home).items()} == {
        "good": "claude-code",
        "pipe": "unreadable",
        "cut": "unreadable",
        "caf\ufffd": "unknown",
    }
    assert len(past.load(home).problems) == 2


@pytest.mark.parametrize("name", [".claude.json", "auth.json", "a.pem", ".env.local"])
def test_a_link_to_a_credentials_file_is_not_followed(home, name):
    bait = append(home.path / name, user(DECISION))
    (home.root / "projects/p").mkdir(parents=True)
    (home.root / "projects/p/a.jsonl").symlink_to(bait)
    assert past.sessions(home)["a"].schema == "unreadable"


def test_a_bom_crlf_and_blank_lines_change_nothing(home):
    file = codex(home, "a", DECISION)
    clean = past.sessions(home)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert past.sessions(home) == clean


@pytest.mark.parametrize(
    ("piece", "times", "blocks"), [('A"', 1 << 20, 1), ("AAAA", 100_000, 5), (["]"], 300_000, 1)]
)
def test_a_prompt_survives_the_bulk_beside_it(home, piece, times, blocks):
    images = [{"type": "image", "source": {"data": piece * times}}] * blocks
    claude(home, "a", user([*images, {"type": "text", "text": DECISION}]))
    assert said(home) == [("user", DECISION)]


def test_reading_in_any_steps_equals_reading_at_once(home):
    file = claude(home, "a", *(f"prompt number {n} here" for n in range(30)))
    whole, chance = file.read_bytes(), random.Random(7)
    ends = [at for at, byte in enumerate(whole) if byte == 10]
    for cut in sorted([0, *chance.sample(range(len(whole)), 25), *ends[::4], len(whole)]):
        file.write_bytes(whole[:cut])
        assert past.sessions(home) == past.sessions(home, keep=False)
    assert past.sessions(home)["a"].prompts == 30


def test_any_value_in_any_field_is_survived(home):
    chance = random.Random(3)
    values = [
        None,
        True,
        -1,
        1e308,
        10**400,
        float("nan"),
        "",
        "\ud800\0",
        "0001-01-01",
        [],
        [[]],
        {},
    ]

    def damaged(value):
        if chance.random() < 0.15:
            return chance.choice(values)
        if isinstance(value, dict):
            return {key: damaged(inner) for key, inner in value.items()}
        return [damaged(inner) for inner in value] if isinstance(value, list) else value

    prompt = {"display": DECISION, "timestamp": 1e12, "project": "/a", "sessionId": "h"}
    files = [claude(home, "a", DECISION, agent(DECISION)), codex(home, "b", DECISION)]
    files += [past.old_codex(home, "c", DECISION), append(home.root / "history.jsonl", prompt)]
    for file in files:
        records = [json.loads(line) for line in file.open()]
        append(file, *(damaged(chance.choice(records)) for _ in range(1000)))
    listed = [session.as_json() for session in past.sessions(home).values()]
    assert {"a", "b", "c", "h"} <= {one["id"] for one in listed}
    assert all(text.encode() for _, text in said(home))


def test_a_source_is_one_new_file(home, monkeypatch):
    append(log := home.path / "log.jsonl", {"says": DECISION})
    (home.work / "parrot.py").write_text(
        "from ccmemd.sessions.model import Fact, Log, Role, Source\n"
        "def read(record): return Fact(schema='parrot', role=Role.USER, text=record['says'])\n"
        f"SOURCE = Source('parrot', 'Parrot', lambda *_: [Log({str(log)!r}, read, 'one')])\n"
    )
    monkeypatch.setattr(sources, "__path__", [*sources.__path__, str(home.work)])
    sources.every_source.cache_clear()
    try:
        assert past.sessions(home)["one"].key == (sources.agent_named("Parrot"), "one")
        assert said(home) == [("user", DECISION)]
    finally:
        sources.every_source.cache_clear()


def test_help_imports_nothing_of_this_package():
    program = (
        "import sys; from ccmemd.cli import app; app.run(['--help'])\n"
        "sys.exit(str([m for m in sys.modules if m.startswith(('mcp', 'ccmemd.sessions'))]))"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stderr == "[]\n"
