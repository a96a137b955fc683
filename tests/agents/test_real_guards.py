"""The guards inside the real Claude Code: each case, each kind of store and each failure."""

import contextlib
import json
import shutil
import sqlite3

import pytest

from ccmemd.disk import locks
from tests.attention.surfaces import concerns
from tests.checks.support import TOKEN, filler, point_memory, write
from tests.support.home import PROGRAM, eventually
from tests.support.mock_api import script
from tests.support.terminal import ENTER

from .test_guards import ENTRIES, NOTES

ALLOWED = ("--allowedTools", "Write,Edit,Read,Agent", "--permission-mode", "acceptEdits")
STREAMED = ("--output-format", "stream-json", "--verbose", "--include-hook-events")
REFUSED = "was not written"


def writing(path, text):
    return ["Write", {"file_path": str(path), "content": text}]


def editing(path, old, new):
    return ["Edit", {"file_path": str(path), "old_string": old, "new_string": new}]


def reading(path):
    return ["Read", {"file_path": str(path)}]


def delegating(agent, *calls):
    task = {"description": "Notes", "subagent_type": agent, "run_in_background": False}
    return ["Agent", task | {"prompt": script(*calls)}]


def install(home):
    """Install the plugin, and return the program that it runs, for a test to replace."""
    program = home.path / "bin/ccmemd"
    program.parent.mkdir()
    program.symlink_to(PROGRAM)
    home.prefix = [str(program)]
    home.run("setup", "claude", "--without", "service", "--yes")
    home.prefix = [PROGRAM]
    return program


def replace(program, commands):
    program.unlink(missing_ok=True)
    program.write_text(f"#!/bin/sh\n{commands}\n")
    program.chmod(0o755)


def results(home):
    """What the model got back for each of its calls, a subagent's too, in order."""
    found = {}
    for line in (home.path / "requests.jsonl").open():
        for message in json.loads(line)["messages"]:
            for block in message["content"] if isinstance(message["content"], list) else []:
                if block["type"] == "tool_result":
                    found[block["tool_use_id"]] = json.dumps(block["content"])
    return list(found.values())


def refusals(home):
    return [REFUSED in result for result in results(home)]


def test_each_guard_in_a_session(home, client):
    workspace, store = home.project("app", NOTES)
    home.run("scan")
    install(home)
    index = store / "MEMORY.md"
    secret = writing("{MEM}/deploy.md", f"Use {TOKEN}\n")
    steps = script(
        secret,
        secret,
        reading(store / "n0.md"),
        editing(store / "n0.md", "Step 3 ", f"{TOKEN} "),
        *[writing(store / "n0.md", "Releases are on Monday.\n")] * 2,
        reading(index),
        *[editing(index, "".join(ENTRIES[1:]), "")] * 2,
        editing(index, ENTRIES[0], ENTRIES[0] + filler(201)),
    )
    client.run(workspace, steps, *ALLOWED)
    answers = results(home)
    assert [number for number, refused in enumerate(refusals(home)) if refused] == [0, 3, 4, 7]
    assert "name where the secret lives" in answers[0] and "user allows it" in answers[1]
    assert "Step 0 of the release" in answers[4] and "entries of 11 notes" in answers[7]
    assert TOKEN[4:] not in str(answers) and not (store / "deploy.md").exists()
    assert "Monday" in (store / "n0.md").read_text() and TOKEN not in (store / "n0.md").read_text()
    assert index.read_text() == ENTRIES[0] + filler(201)
    assert "No later session will see lines 201 to 202" in client.sent()
    assert concerns(home, "clobbered") == []

    client.run(workspace, "hi")
    assert "- fact 198" in client.sent() and "- fact 200" not in client.sent()


def test_each_guard_in_a_subagent_and_in_its_own_store(home, client):
    workspace, store = home.project("app", NOTES)
    agent = "---\nname: reviewer\ndescription: Reviews\nmemory: project\n---\nReview.\n"
    write(workspace, {".claude/agents/reviewer.md": agent})
    own = write(workspace / ".claude/agent-memory/reviewer", NOTES)
    install(home)
    task = delegating(
        "reviewer",
        writing(own / "deploy.md", TOKEN),
        writing(store / "deploy.md", TOKEN),
        reading(own / "n0.md"),
        writing(own / "n0.md", "Nothing.\n"),
        reading(own / "MEMORY.md"),
        *[writing(own / "MEMORY.md", filler(201))] * 2,
    )
    client.run(workspace, script(task), *ALLOWED)
    assert refusals(home)[:7] == [True, True, False, True, False, True, False]
    assert not list(home.path.rglob("deploy.md")) and (own / "n0.md").read_text() == NOTES["n0.md"]
    assert (own / "MEMORY.md").read_text() == filler(201)
    assert "No later session will see line 201" in client.sent()


def test_the_user_allows_a_credential_in_a_dialog_or_beforehand(home, client):
    workspace, store = home.project("app", NOTES)
    install(home)
    window = client.open_window(workspace, *ALLOWED)
    window.type(script(*[writing("{MEM}/deploy.md", TOKEN)] * 2))
    window.wait_for("deploy.md").type(ENTER)
    window.wait_for(REFUSED, "insists on a credential", "Yes")
    assert not (store / "deploy.md").exists()

    def is_written_on_enter():
        window.type(ENTER)  # the dialog ignores keys at first
        return window.text and (store / "deploy.md").exists()

    eventually(is_written_on_enter)
    window.wait_for("ok memory").type("/exit")
    window.wait_for("exit").type(ENTER)
    window.finish()

    steps = script(writing("{MEM}/staging.md", TOKEN), writing("{MEM}/live.md", TOKEN))
    client.run(workspace, steps, variables="CCMEMD_ALLOW_CREDENTIALS_IN=staging.md")
    assert refusals(home) == [False, True]


def test_stores_elsewhere_are_guarded_and_no_other_file_starts_a_process(home, client):
    workspace = home.workspace("app")
    custom = write(home.path / "my (notes) [é]", NOTES)
    point_memory(workspace / ".claude", custom)
    home.transcript("app")
    linked = write(home.path / "dotfiles", NOTES)
    home.workspace("blog")
    home.transcript("blog")
    home.folder_of("blog").symlink_to(linked)
    started = home.path / "started"
    replace(install(home), f'[ "$1" = hook ] && echo >> {started}; exec {PROGRAM} "$@"')

    outside = ["README.md", "src/memory/pool.md", "docs/memory.md", "agent-memory/docs/a.md"]
    files = [workspace / name for name in [*outside, "projects/shop/memory/a.md"]]
    steps = [writing(file, TOKEN) for file in files]
    steps += [reading(files[0]), editing(files[0], "ghp", "ghs")]
    client.run(workspace, script(*steps), *ALLOWED)
    assert all(file.exists() for file in files)
    assert started.read_text() == "\n"  # for the start of the session

    stores = ["{MEM}", linked, home.folder_of("blog"), home.root / "agent-memory/reviewer"]
    steps = [writing(f"{store}/deep/key{number}.md", TOKEN) for number, store in enumerate(stores)]
    client.run(workspace, script(*steps), *ALLOWED)
    assert [result.count(REFUSED) for result in results(home)] == [1] * len(stores)


def test_a_custom_store_that_comes_after_setup_is_guarded_once_the_plugin_is_reloaded(home, client):
    workspace = home.workspace("app")
    home.prefix = [str(install(home))]
    point_memory(workspace / ".claude", home.path / "notes", "settings.local.json")
    window = client.open_window(workspace, *ALLOWED)
    eventually(lambda: "writes to ~/notes are guarded from the next session on" in window.text)
    window.type("/reload-plugins")
    window.wait_for("reload-plugins").type(ENTER)
    window.wait_for("Reloaded").type(script(writing("{MEM}/deploy.md", TOKEN)))
    window.wait_for("deploy.md").type(ENTER)
    window.wait_for(REFUSED, "ok memory").type("/exit")
    window.wait_for("exit").type(ENTER)
    window.finish()

    events = client.run(workspace, script(writing("{MEM}/other.md", TOKEN)), *STREAMED)
    assert refusals(home) == [True] and "are guarded from" not in events
    assert {one["part"]: one["state"] for one in home.json("setup")}["claude"] == "on"


def test_a_root_of_any_name_and_a_remote_one_are_guarded(home, client):
    home.root = home.path / "work-claude"
    home.env["CLAUDE_CONFIG_DIR"] = str(home.root)
    install(home)
    steps = [writing("{MEM}/a.md", TOKEN), writing(home.root / "agent-memory/qa/a.md", TOKEN)]
    variables = f"CLAUDE_CONFIG_DIR={home.root} CLAUDE_CODE_REMOTE_MEMORY_DIR={home.path}/remote"
    assert "/remote/" in client.run(home.workspace("app"), script(*steps), variables=variables)
    assert refusals(home) == [True, True]


def test_the_session_opens_with_one_line_for_the_user(home, client):
    workspace, store = home.project("app", NOTES)
    home.run("scan")
    install(home)
    write(store, {"MEMORY.md": "Nothing.\n"})
    window = client.open_window(workspace)
    window.type("hi")
    line = "ccmemd: MEMORY.md of ~/w/app was clobbered"
    eventually(lambda: line in window.text and "Run: ccmemd check --fix ~/w/app" in window.text)
    window.type("\x15/exit")
    window.wait_for("exit").type(ENTER)
    window.finish()
    assert "clobbered" not in client.run(workspace, "hi", *STREAMED)


@contextlib.contextmanager
def bad_config(home, _):
    home.configure("[[[")
    yield


@contextlib.contextmanager
def locked_index(home, _):
    with (
        locks.held(str(home.data / "writer.lock")),
        contextlib.closing(sqlite3.connect(home.index, isolation_level=None)) as database,
    ):
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        database.execute("BEGIN EXCLUSIVE")
        yield


@contextlib.contextmanager
def missing_index(home, _):
    shutil.rmtree(home.data)
    yield


@contextlib.contextmanager
def damaged_index(home, _):
    home.index.write_text("not a database" * 100)
    yield


@contextlib.contextmanager
def crash(_, program):
    replace(program, "echo Traceback >&2; exit 2")  # the code with which a hook blocks
    yield


@contextlib.contextmanager
def killed(_, program):
    replace(program, "kill -KILL $$")
    yield


@contextlib.contextmanager
def removed_program(_, program):
    program.unlink()
    yield


@pytest.mark.parametrize(
    ("failure", "still_guards"),
    [(one, True) for one in (bad_config, locked_index, missing_index, damaged_index)]
    + [(one, False) for one in (crash, killed, removed_program)],
)
def test_no_failure_blocks_a_write_or_shows_an_error(home, client, failure, still_guards):
    workspace, store = home.project("app", NOTES)
    home.run("scan")
    program = install(home)
    steps = script(writing("{MEM}/fact.md", "A fact.\n"), writing("{MEM}/deploy.md", TOKEN))
    with failure(home, program):
        events = map(json.loads, client.run(workspace, steps, *STREAMED).splitlines())
    hooks = [event for event in events if event.get("subtype") == "hook_response"]
    assert {hook["hook_event"] for hook in hooks} == {"SessionStart", "PreToolUse", "PostToolUse"}
    assert {(hook["outcome"], hook["stderr"]) for hook in hooks} == {("success", "")}
    assert (store / "fact.md").exists() and refusals(home) == [False, still_guards]
