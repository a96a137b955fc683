"""The turns that tool calls and subagents make, and what a listener is told of them."""

import json
import os
import random

import pytest

from ccmemd.index.read import Reader
from ccmemd.search.derived import open_derived
from ccmemd.sessions import catalog, catalog_queries, reading
from ccmemd.titan.items import Conversations
from tests.support.mock_api import script

from . import past
from .past import (
    DECISION,
    KEY,
    agent,
    append,
    call,
    claude,
    codex,
    codex_call,
    message,
    ran,
    result,
    subagent,
    turns,
    used,
    user,
)
from .test_rewinds import after

REJECTED = "The user doesn't want to proceed with this tool use."


class Listener(catalog.TurnListener):
    """Holds what it is told, as recall does."""

    def __init__(self, home):
        home.run("scan")
        self.parts = {}
        self.removals = 0

    def add(self, part, session, turns):
        self.parts.setdefault(part, []).extend((turn.role, turn.text) for turn in turns)

    def remove(self, part):
        self.removals += bool(self.parts.pop(part, None))

    def catch_up(self, **options):
        """Returns the turns of each session."""
        with Reader() as reader, open_derived("test", catalog.SCHEMA) as connection:
            self.outcome = catalog.catch_up(connection, reader, self, lambda *_: None, **options)
            return {
                session.id: [turn for part in parts for turn in self.parts.get(part, [])]
                for session, parts in catalog_queries.sessions(connection)
            }


def test_commands_edits_errors_and_output_stand_in_their_order(home):
    claude(
        home,
        "a",
        "fix the build",
        *ran("make", "Exit code 2\n\x1b[31mno rule for vat.o\x1b[0m", True, description="Build"),
        *used("Read", "the whole file", file_path="/srv/Makefile"),
        *used("Edit", "updated", file_path="/srv/Makefile", old_string="a", new_string="vat.o:"),
        *ran("make", "built"),
        *used("ExitPlanMode", "approved", plan="Ship it on Friday."),
    )
    found = home.json("sessions", "a")["turns"]
    assert [(turn["role"], turn["text"], turn["detail"]) for turn in found] == [
        ("user", "fix the build", ""),
        ("command", "make", "Build"),
        ("error", "Exit code 2\nno rule for vat.o", "make"),
        ("edit", "/srv/Makefile", "vat.o:"),
        ("command", "make", ""),
        ("output", "built", "make"),
        ("plan", "Ship it on Friday.", ""),
    ]


def test_sync_reads_none_of_the_work(home):
    work = [*ran("make", "built"), *used("ExitPlanMode", plan=DECISION), *used("Task", DECISION)]
    subagent(claude(home, "a", "fix the build", *work, agent("Done.")), agent(DECISION))
    [found] = past.load(home).found
    assert [text for _, text in Conversations().messages(found)] == ["fix the build", "Done."]


def test_what_never_ran_and_an_edit_that_failed_are_no_turns(home):
    claude(
        home,
        "a",
        *ran("rm -rf data", f"{REJECTED} The user said: the user said:\nkeep the data", True),
        *ran("curl example.org", "This command requires approval", True),
        *used("Write", "disk full", True, file_path="/srv/a.py", content="x"),
        call("open", "Bash", command="npm run dev"),
    )
    assert turns(home, "a") == [("user", "keep the data"), ("command", "npm run dev")]


def test_only_the_head_and_the_tail_of_long_output_are_kept(home):
    claude(home, "a", *ran("pytest", "\n".join(f"line {n}" for n in range(9000))))
    lines = turns(home, "a")[1][1].splitlines()
    assert (lines[0], lines[-1]) == ("line 0", "line 8999") and "…" in lines
    assert len(lines) < 100 and all(line.startswith("line ") for line in lines if line != "…")


def test_an_edit_also_names_what_the_rest_of_its_text_declares(home):
    text = "# filler\n" * 200 + "class Invoice:\n    def round_vat(self): return 'walrus'\n"
    claude(home, "a", *used("Write", file_path="/srv/vat.py", content=text))
    assert home.json("sessions", "a")["turns"][0]["detail"].endswith("\nInvoice round_vat")


@pytest.mark.parametrize("kind", ["token", "private key"])
def test_no_part_of_a_secret_shows_wherever_the_cut_falls(home, kind):
    chance = random.Random(5)
    secret = KEY
    if kind == "private key":
        body = ["".join(chance.choices("ABCDEFabcdef0123456789", k=64)) for _ in range(50)]
        secret = "\n".join(["-----BEGIN PRIVATE " + "KEY-----", *body, "-----END PRIVATE KEY-----"])
    filler = "some words "
    for words in range(0, 95, 2):
        early = f"{filler * words}\n{secret}\n{filler * 2000}"
        late = f"{filler * 2000}\n{secret}\n{filler * words}"
        claude(home, "a", *ran(early, early), *ran("x", late, True))
        claude(home, "a", *used("Write", file_path="/srv/a", content=early))
    shown = home.run("sessions", "a", "--json").stdout
    pieces = {line[start : start + 10] for line in secret.splitlines() for start in (8, 30, -11)}
    assert [
        piece for piece in pieces if piece.isalnum() and len(piece) > 8 and piece in shown
    ] == []


def test_what_ccmemd_was_asked_and_answered_is_not_indexed_again(home):
    claude(
        home,
        "a",
        *ran("ccmemd forget --text quokka --yes", "Erased quokka"),
        *ran("ccmemd sessions 3f2a", "user: about quokka"),
        *used("mcp__plugin_ccmemd_memory__recall", "about quokka", question="which animal"),
    )
    assert turns(home, "a") == [("command", "ccmemd sessions 3f2a")]


def test_a_command_in_the_background_is_followed_to_its_failure(home):
    status = "<status>failed</status>\n<exit_code>1</exit_code>\n<stderr>port in use</stderr>"
    started = ran("npm start", "Command running in background with ID: b7")
    claude(home, "a", *started, *used("BashOutput", status, bash_id="b7"))
    assert turns(home, "a") == [("command", "npm start"), ("error", "port in use")]


def test_the_clients_orders_to_the_model_are_no_output(home):
    found = "Web search results for query: vat"
    search = used("WebSearch", f"{found}\n\nREMINDER: You MUST include the sources", query="vat")
    claude(home, "a", *search, *ran("ls", "a.py\n<system-reminder>be brief</system-reminder>"))
    assert turns(home, "a") == [("output", found), ("command", "ls"), ("output", "a.py")]


def test_a_command_that_the_user_typed_is_one_too(home):
    typed = after(None, "u1", user("<bash-input>git status</bash-input>"))
    printed = user("<bash-stdout>clean</bash-stdout><bash-stderr></bash-stderr>")
    claude(home, "a", typed, after("u1", "u2", printed))
    assert turns(home, "a") == [("command", "git status"), ("output", "clean")]


def test_codex_has_the_same_turns_in_each_of_its_spellings(home):
    patch = "*** Begin Patch\n*** Update File: a.py\n+x = 1\n*** Add File: b.py\n+y\n*** End Patch"
    wrapped = json.dumps({"output": "no such file", "metadata": {"exit_code": 2}})
    running = "Chunk ID: 1\nWall time: 10 seconds\nProcess running with session ID 7\nOutput:\n"
    exited = "Wall time: 1 seconds\nProcess exited with code 1\nOutput:\n3 failed"
    codex(
        home,
        "a",
        *codex_call("shell", {"command": ["bash", "-lc", "ls x"]}, wrapped),
        *codex_call("shell_command", {"command": "pwd"}, "Exit code: 0\nOutput:\n/srv"),
        *codex_call("exec_command", {"cmd": "pytest"}, running),
        *codex_call("write_stdin", {"session_id": 7, "chars": ""}, exited),
        *codex_call("shell", {"command": ["rm", "my data"]}, "exec command rejected by user"),
        *codex_call("apply_patch", patch, "Success.", "custom_tool_call"),
        *codex_call(
            "shell", {"command": ["apply_patch", patch]}, "apply_patch verification failed"
        ),
    )
    assert turns(home, "a") == [
        ("command", "ls x"),
        ("error", "Exit code 2\nno such file"),
        ("command", "pwd"),
        ("output", "/srv"),
        ("command", "pytest"),
        ("error", "Exit code 1\n3 failed"),
        ("edit", "a.py"),
        ("edit", "b.py"),
    ]


def test_headless_sessions_are_known_for_both_agents(home):
    claude(home, "typed", user(DECISION, entrypoint="cli"), user("more", entrypoint="sdk-cli"))
    claude(home, "script", {"type": "queue-operation"}, user(DECISION, entrypoint="sdk-cli"))
    for source in ("cli", "exec"):
        header = {"type": "session_meta", "payload": {"id": source, "source": source}}
        append(past.rollout(home, source), header)
    listed = home.json("sessions")["sessions"]
    assert {one["id"] for one in listed if one["headless"]} == {"script", "exec"}


def test_subagents_count_to_their_session_wherever_their_records_lie(home):
    report = [{"type": "text", "text": "in a folder"}, {"type": "text", "text": "agentId: a1"}]
    file = claude(home, "a", DECISION, agent("inline", isSidechain=True), *used("Task", report))
    subagent(file, user("your orders"), agent("in a folder"), *ran("ls"))
    beside = {"sessionId": "a", "isSidechain": True, "timestamp": past.stamp(2)}
    append(file.with_name("agent-old.jsonl"), user("orders") | beside, agent("beside it") | beside)
    append(file.with_name("agent-warm.jsonl"), user("Warmup") | beside, agent("Ready.") | beside)
    assert list(past.sessions(home)) == ["a"]
    assert turns(home, "a")[1:] == [
        ("subagent", "inline"),
        ("subagent", "in a folder"),
        ("command", "ls"),
        ("subagent", "beside it"),
    ]


def test_a_codex_subagent_counts_to_the_thread_that_spawned_it(home):
    codex(home, "parent", DECISION)
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "parent"}}}
    said = [message("user", "your orders"), message("assistant", "Found it.")]
    append(
        past.rollout(home, "child"),
        {"type": "session_meta", "payload": {"id": "child", "source": source}},
        *({"type": "response_item", "payload": one, "timestamp": past.stamp(2)} for one in said),
    )
    expected = [("user", DECISION), ("subagent", "Found it.")]
    assert turns(home, "parent") == expected and Listener(home).catch_up() == {"parent": expected}


def test_a_subagents_words_go_with_their_sessions_transcript_and_return_with_it(home):
    file = claude(home, "a", DECISION)
    subagent(file, agent("about otters"))
    listener = Listener(home)
    before = listener.catch_up()
    file.rename(home.path / "away")
    assert listener.catch_up() == {} and listener.parts == {}
    (home.path / "away").rename(file)
    assert (
        listener.catch_up() == before == {"a": [("user", DECISION), ("subagent", "about otters")]}
    )


def test_a_rewind_takes_back_the_work_and_the_subagents_of_its_turns(home):
    file = claude(home, "a", after(None, "apples"))
    command, output = ran("make pears", "built")
    claude(home, "a", after("apples", "pears"), day=2)
    claude(home, "a", after("pears", "c", command), after("c", "o", output), day=3)
    subagent(file, agent("about pears"), day=3)
    listener = Listener(home)
    assert len(listener.catch_up()["a"]) == 5
    claude(home, "a", after("apples", "plums"), day=4)
    standing = [("user", "tell me about apples"), ("user", "tell me about plums")]
    assert listener.catch_up()["a"] == turns(home, "a") == standing


@pytest.mark.parametrize("seed", range(4))
def test_reading_in_any_steps_gives_the_turns_of_reading_at_once(home, monkeypatch, seed):
    monkeypatch.setattr(reading, "_MOST_HELD_BYTES", 3000)
    home.configure('[sessions]\nkeep = "90d"')
    chance = random.Random(seed)
    records = []
    for number in range(12):
        names = [f"{number}-{each}" for each in range(chance.randint(1, 3))]
        records.append(user(f"prompt number {number}"))
        records += [call(name, "Bash", command=f"make {name}") for name in names]
        for name in chance.sample(names, len(names)):
            text, is_error = chance.choice([("ok", False), ("Exit code 1", True), (REJECTED, True)])
            records.append(result(name, f"{text} {name}", is_error))
    parents = [None, *(f"r{number}" for number in range(len(records)))]
    for number in range(4, len(records)):
        if chance.random() < 0.15:
            parents[number] = f"r{number - 3}"
    file = claude(home, "a", *(after(parents[n], f"r{n}", one) for n, one in enumerate(records)))
    whole = file.read_bytes()
    file.write_bytes(b"")
    listener = Listener(home)
    ends = [at for at, byte in enumerate(whole) if byte == 10]
    for cut in sorted([*chance.sample(range(len(whole)), 20), *ends[::5], len(whole)]):
        with file.open("ab") as stream:
            stream.write(whole[file.stat().st_size : cut])
        told = listener.catch_up()["a"]
    assert told == turns(home, "a") and len(told) > 12
    os.utime(file, (1, 1))
    listener.catch_up()
    file.unlink()
    assert listener.catch_up()["a"] == [turn for turn in told if turn[0] != "output"]


def test_a_result_finds_its_call_in_an_earlier_reading_without_starting_over(home):
    claude(home, "a", call("1", "Bash", command="cat .env"), call("2", "Bash", command="make"))
    listener = Listener(home)
    listener.catch_up()
    claude(home, "a", result("1", "quokka"), result("2", "built"))
    assert listener.catch_up()["a"][2:] == [("output", "built")] and not listener.removals


def test_a_first_index_goes_newest_first_and_parses_each_record_once_for_keeping_too(
    home, monkeypatch
):
    listener = Listener(home)
    home.configure('[sessions]\nkeep = "90d"')
    for age, name in enumerate("bca"):
        file = claude(home, name, after(None, "x"), after("x", "y"), after("x", "z"))
        os.utime(file, (2e9 - age,) * 2)
    read = []
    real = reading.read_facts
    monkeypatch.setattr(
        reading, "read_facts", lambda log, *rest: read.append(log.session) or real(log, *rest)
    )
    assert list(listener.catch_up(deadline=0)) == ["b"] and listener.outcome.unread_logs == 2
    assert len(listener.catch_up()) == 3 and read == ["b", "c", "a"]
    assert len(list((home.data / "conversations/waiting").iterdir())) == 3


def test_the_real_clients_work_is_read(home, client):
    shop = home.workspace("shop")
    inner = {"description": "Look", "prompt": script(["Bash", {"command": "echo inner"}])}
    steps = script(
        ["Bash", {"command": "ls missing"}],
        ["Bash", {"command": "touch refused"}],
        ["Write", {"file_path": f"{shop}/vat.py", "content": "RATE = 19\n"}],
        ["Edit", {"file_path": f"{shop}/none.py", "old_string": "a", "new_string": "b"}],
        ["Agent", inner],
    )
    client.run(shop, steps, "--allowedTools", "Bash(ls:*)", "Bash(echo:*)", "Write")
    [session] = home.json("sessions")["sessions"]
    found = turns(home, session["id"])
    assert session["headless"] and "subagent" in dict(found)
    assert [text for role, text in found if role == "command"] == ["ls missing", "echo inner"]
    assert [text for role, text in found if role == "edit"] == [f"{shop}/vat.py"]
    assert dict(found)["error"].startswith("Exit code 2\nls: cannot access")
