"""Every command, tool and hook event runs, and an excluded project's words turn up nowhere.

A second project is treated alike and is not excluded. Its words must turn up everywhere, which
shows that each place is really looked into.
"""

import json
import shlex
import time

import pytest

from ccmemd.cli.app import COMMANDS
from tests.agents.test_server import Server
from tests.checks.support import write
from tests.mirror.conftest import git
from tests.review.sessions import ScriptedSession
from tests.sessions import past
from tests.support.daemon import Daemon
from tests.support.home import eventually
from tests.support.hook import Session
from tests.support.stores import repository
from tests.titan.test_sync import Bench

from .marked import PRIVATE, PUBLIC, exclude, holders, notes

pytestmark = pytest.mark.slow

# PROJECT stands for each of the two projects in turn.
LOOKING = """
    status --all
    status --json
    tidy
    review --diff
    review PROJECT --since 1d --json
    check --all
    check PROJECT --json
    recall 'what did we decide about the queue' --budget 8000
    recall 'deploy command' --here --json
    search fact --deleted --limit 0
    search fact --store PROJECT --json
    note list --all
    note show PROJECT n1.md
    log
    log PROJECT --json
    diff PROJECT --since 1d
    show PROJECT
    show PROJECT --json
    history
    inventory
    sessions
    sessions --json
    sessions SESSION
    restore --session SESSION --dry-run
    cleanup --orphaned-for 0s --verbose
    report --format json
    report -o OUT/all.html
    report PROJECT -o OUT/SESSION.html
    export -o OUT/all.zip --yes
    export PROJECT -o OUT/SESSION.zip --yes
    mirror add PROJECT --yes
    mirror run
    mirror status
    sync --all --include-unknown --yes
    promote PROJECT n3.md --global --yes
    restore PROJECT n1.md --dry-run
    forget PROJECT --dry-run
    import OUT/all.zip --yes
    pin PROJECT
    unpin PROJECT
    resolve PROJECT --clear
    undo --list
    notify-test
    setup --dry-run
    service print
"""
RUN_APART = {"scan", "run", "hook", "mcp", "relink"}


def test_no_command_is_left_out():
    run = {line.split()[0] for line in LOOKING.strip().splitlines()} | RUN_APART
    assert run == {name for group in COMMANDS.values() for name in group}


def work_in(home, project, marker):
    """A day's work by both agents, with the marker in each kind of text. Returns a session's id."""
    workspace = home.work / project
    store = home.store(project, notes(marker))
    write(store, {f"{marker[::-1]}.md": "Its name is a marker of its own.\n"})
    write(workspace / ".claude/agent-memory/reviewer", notes(marker))
    decision = f"We decided to use {marker} for the job queue."
    session = ScriptedSession(home, project, decision, title=f"Queue for {marker}")
    bash = {
        "type": "tool_use",
        "id": "t1",
        "name": "Bash",
        "input": {"command": f"deploy {marker}"},
    }
    session.record({"type": "assistant", "message": {"content": [bash]}})
    session.answer("t1", content=f"Exit code 1\nError: no {marker}", is_error=True)
    hook = Session(home, workspace)
    hook.start()
    text = f"The {marker} fact is in `src/{marker}.py`, as of {time.time()}.\n"
    assert not hook.write(store / "n1.md", text).refusal
    session.write(store / "n1.md", text)
    hook.read(store / "n1.md")
    assert hook.write(store / "n0.md", f"The {marker} key is {past.KEY}").refusal
    # A store that all projects share is kept, but not the prompt that led to the change.
    session.write(home.root / "agent-memory/helper/tip.md", f"A tip of {time.time()}.\n")
    subagent = past.user(f"Look into {marker} for me", isSidechain=True, cwd=str(workspace))
    past.append(
        session.file.with_suffix("") / "subagents/agent-a1.jsonl", subagent, past.agent(decision)
    )

    name = f"{marker[:2]}{time.time_ns()}"
    past.claude(home, f"inner-{name}", decision, project=f"{project}/src")
    past.claude(home, f"cd-{name}", decision, past.agent("Done.", cwd=str(workspace)), project=".")
    edit = {"type": "tool_use", "id": "t2", "name": "Write"}
    edit["input"] = {"file_path": str(workspace / "queue.py"), "content": marker}
    result = past.user([{"type": "tool_result", "tool_use_id": "t2", "content": "Done"}])
    editing = {"type": "assistant", "message": {"content": [edit]}}
    past.claude(home, f"edit-{name}", decision, editing, result, project=".")
    past.codex(home, f"codex-{name}", decision, project=project)
    summary = f"cwd: {workspace}\n\n{decision}\n"
    write(home.path / ".codex/memories/rollout_summaries", {f"{name}.md": summary})
    prompt = {"display": decision, "timestamp": time.time() * 1000, "project": str(workspace)}
    past.append(home.root / "history.jsonl", prompt | {"sessionId": f"history-{name}"})
    return session.id


def everything_printed(home, sessions, out, more=()):
    """What the commands and the MCP tools say, asked from inside each project."""
    printed = {}
    for line in (*LOOKING.strip().splitlines(), *more):
        is_for_each = "PROJECT" in line or "SESSION" in line or "--here" in line
        for project, session in list(sessions.items())[: 2 if is_for_each else 1]:
            typed = line.strip().replace("OUT", str(out)).replace("SESSION", session)
            arguments = shlex.split(typed.replace("PROJECT", str(home.work / project)))
            result = home.run(*arguments, code=None, cwd=home.work / project)
            assert result.returncode != 2, (typed, result.stderr)
            printed[line.strip(), project] = result.stdout + result.stderr
    for project in sessions:
        server = Server(home, project)
        calls = {
            "recall": {"question": "job queue fact deploy", "all_projects": True, "budget": 8000},
            "around": {"id": "1", "all_projects": True},
            "note_history": {"note": "n1.md"},
            "health": {},
        }
        assert list(calls) == [tool["name"] for tool in server.ask("tools/list")["tools"]]
        for tool, arguments in calls.items():
            answer = server.ask("tools/call", name=tool, arguments=arguments)
            printed[f"mcp:{tool}", project] = json.dumps(answer)
        server.close()
    return printed


@pytest.mark.parametrize("has_daemon", [False, True])
def test_its_words_are_nowhere_before_and_after_a_move(home, has_daemon):
    titan = Bench(home)
    more = f'[sessions]\nkeep = "90d"\n[sync]\ntitan_command = {json.dumps(titan.command)}'
    exclude(home, "acme", more=f"{more}\n[relink]\nauto = {json.dumps(has_daemon)}")
    out = home.workspace("out")
    (home.root / "agent-memory/helper").mkdir(parents=True)
    git(home.path, "init", "--bare", remote := home.path / "memory.git")
    home.run("mirror", "init", remote, "--yes")
    home.run("mirror", "add", "--all", "--yes")
    for project in ("shop", "acme/web"):
        home.project(project, {"MEMORY.md": ""})
        repository(home.work / project, f"git@example.com:{project}.git")
    daemon = has_daemon and Daemon(home)
    home.run("scan")
    sessions = {"shop": work_in(home, "shop", PUBLIC)}
    work_in(home, "acme/web", PRIVATE)
    home.run("scan")
    home.run("recall", "queue")
    home.run("mirror", "run")

    (home.work / "acme/web").rename(home.work / "moved")
    sessions["moved"] = work_in(home, "moved", PRIVATE)
    home.run("mirror", "run")
    home.run("recall", "queue")
    home.run("relink", "--all", "--with-sessions", "--yes")
    home.run("scan", clock=None if daemon else "+2d")
    printed = everything_printed(home, sessions, out)
    if daemon:
        eventually(lambda: holders(PUBLIC, home.data / "conversations"))
        assert daemon.stop() == 0
        printed["the daemon's log", ""] = daemon.log()

    assert [key for key, text in printed.items() if PRIVATE in text] == []
    ours = [home.data, remote, out, home.path / "titan.json", home.path / ".titan"]
    assert holders(PRIVATE, *ours, home.root / "CLAUDE.md", home.root / "skills") == []
    # The index needs the names of its notes, but they are shown only to the user who asks.
    name = PRIVATE[::-1]
    naming = {command.split()[0] for (command, _), text in printed.items() if name in text}
    assert naming <= {"log", "show", "cleanup", "note"}
    assert holders(name, *ours[1:], home.data / "derived", home.data / "mirror") == []
    assert "excluded-copies" not in printed["status --json", "shop"]

    told = {command.split()[0] for (command, _), text in printed.items() if PUBLIC in text}
    assert told >= {"recall", "search", "review", "sessions", "diff", "log", "mcp:recall"}
    kept = [home.data / name for name in ("index.db", "conversations", "derived", "mirror")]
    sent = [remote, out / "all.zip", out / "all.html", home.path / "titan.json"]
    assert [place for place in kept + sent if not holders(PUBLIC, place)] == []


def test_one_forget_erases_all_that_was_copied_before(home):
    keeping = '[sessions]\nkeep = "90d"'
    home.configure(keeping)
    (home.root / "agent-memory/helper").mkdir(parents=True)
    for project in ("shop", "acme"):
        home.project(project, {"MEMORY.md": ""})
        repository(home.work / project)
    home.run("scan")
    for project, marker in (("shop", PUBLIC), ("acme", PRIVATE)):
        work_in(home, project, marker)
    for command in (["scan"], ["check"], ["search", "fact"], ["sessions"], ["recall", "queue"]):
        home.run(*command, code=None)
    home.run("scan", clock="+2d")
    assert len(holders(PRIVATE, home.data / "conversations")) >= 4

    exclude(home, "acme", more=keeping)
    for command in (["recall", "job queue deploy", "--cached"], ["sessions"], ["log"]):
        shown = home.run(*command).stdout
        assert PUBLIC in shown and PRIVATE not in shown
    assert holders(PRIVATE, home.data / "derived") == []
    home.run("note", "remove", f"{PRIVATE[::-1]}.md", "--store", "acme", "--yes")
    assert holders(PRIVATE[::-1], home.index)
    home.run("forget", "--excluded", "--yes")
    assert holders(PRIVATE, home.data) == holders(PRIVATE[::-1], home.data) == []
    assert PUBLIC in home.run("recall", "job queue").stdout
    assert holders(PRIVATE, home.data) == []
