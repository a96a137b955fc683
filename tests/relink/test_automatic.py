"""`relink.auto`: a proven move is relinked by the daemon or the hook, and nothing else is."""

import json
import shutil
import subprocess

import pytest

from ccmemd import config
from ccmemd.index.read import Reader
from ccmemd.relink import automatic
from tests.notices.inbox import Inbox
from tests.sessions import past
from tests.support.daemon import Daemon
from tests.support.home import PROGRAM, eventually
from tests.support.stores import files_in
from tests.support.terminal import ENTER

pytestmark = pytest.mark.slow
AUTO = "[relink]\nauto = true"


@pytest.fixture
def app(home):
    home.configure(AUTO)
    workspace, _ = home.project("old")
    home.run("scan")
    return workspace


def hook(home, folder):
    answer = home.run("hook", input=json.dumps({"cwd": str(folder)}), env={"CCMEMD_DEBUG": "1"})
    return json.loads(answer.stdout or "{}").get("systemMessage", "")


def inbox_with(home, setting):
    inbox = Inbox(home)
    inbox.configure(more=setting)
    return inbox


def operations(home):
    return [row["state"] for row in home.sql("SELECT state FROM operations")]


def test_the_first_session_in_a_renamed_folder_has_its_memory_with_no_daemon(home, app, client):
    command = {"type": "command", "command": f"{PROGRAM} hook"}
    settings = {"hooks": {"SessionStart": [{"hooks": [command]}]}}
    (home.root / "settings.json").write_text(json.dumps(settings))
    client.run(app.rename(home.work / "new"), "hello")
    assert "builds run with make" in client.sent()


def test_the_hook_follows_a_folder_there_and_back(home, app):
    new = app.rename(home.work / "new")
    assert "brought 1 note along from ~/w/old. `ccmemd undo 1`" in hook(home, new)
    assert hook(home, new) == ""
    (home.folder_of("new") / "build-tool.md").write_text("Builds run with just.")
    assert "brought" in hook(home, new.rename(app))
    assert files_in(home.folder_of("old")) == files_in(home.folder_of("new"))


def test_what_was_undone_is_not_done_again(home, app):
    new = app.rename(home.work / "new")
    hook(home, new)
    home.run("undo", "--yes")
    Daemon(home)
    assert "Run: ccmemd relink ~/w/old" in hook(home, new)
    assert operations(home) == ["undone"]


def test_an_undo_is_not_answered_with_a_notice(home, app):
    inbox = inbox_with(home, AUTO)
    hook(home, app.rename(home.work / "new"))
    home.run("undo", "--yes")
    home.run("scan", clock="+1h")
    assert [notice["kind"] for notice in inbox.read()] == ["relinked"]


@pytest.mark.parametrize("has_followed", [True, False])
def test_a_session_in_another_folder_at_the_old_path_starts_without_those_notes(
    home, app, has_followed
):
    notes = files_in(home.folder_of("old"))
    transcripts = transcripts_of(home, "old")
    new = app.rename(home.work / "new")
    if has_followed:
        hook(home, new)
    app.mkdir()
    home.run("scan")
    assert "starts without the notes of the project that moved from here to ~/w/new" in hook(
        home, app
    )
    assert (files_in(home.folder_of("old")), files_in(home.folder_of("new"))) == ({}, notes)
    assert transcripts_of(home, "new") == transcripts
    assert hook(home, app) == hook(home, new) == ""
    assert home.json("status")["concerns"] == []

    home.run("undo", "--yes")
    assert "Run: ccmemd relink ~/w/old" in hook(home, app)
    assert files_in(home.folder_of("old")) == notes


@pytest.mark.parametrize("doubt", ["copy", "swap", "conflict", "pinned", "off"])
def test_a_folder_at_the_old_path_keeps_the_notes_if_there_is_doubt(home, app, doubt):
    (app / "main.py").write_text("print()")
    other, _ = home.project("other", {"walrus.md": "Walruses."})
    home.run("scan")
    notes = files_in(home.folder_of("old"))
    new = app.rename(home.work / "new")
    if doubt == "copy":
        shutil.copytree(new, app)
    elif doubt == "swap":
        other.rename(app)
        new.rename(other)
    else:
        app.mkdir()
    if doubt == "conflict":
        home.store("new", {"build-tool.md": "Something else."})
    elif doubt == "pinned":
        home.run("pin", app)
    elif doubt == "off":
        home.configure("")
    home.run("scan")
    hook(home, app)
    assert files_in(home.folder_of("old")) == notes and operations(home) == []


def test_the_real_client_keeps_a_moved_project_and_its_successor_apart(home, client):
    old, _ = home.project("old")
    for transcript in home.folder_of("old").parent.glob("*.jsonl"):
        transcript.unlink()
    home.run("setup", "claude", "relink", "--without", "service", "--yes")
    client.run(old, "The parrot is called Polly.")
    daemon = Daemon(home)
    new = old.rename(home.work / "new")
    eventually(lambda: transcripts_of(home, "new"))
    its_place = f"its memory is now in {home.folder_of('new')}/"
    client.run(new, "What is it called?", "--continue")
    assert "Polly" in client.sent() and its_place in client.sent()

    client.run(new, "A conversation that begins here.")
    client.run(new, "And it goes on.", "--continue")
    assert "begins here" in client.sent() and its_place not in client.sent()

    old.mkdir()
    eventually(lambda: "EXISTING (another folder; the first moved to ~/w/new)" in daemon.log())
    daemon.sees("old", reason="replaced")
    client.run(old, "A new project.")
    assert "builds run with make" not in client.sent()


@pytest.mark.parametrize("doubt", ["likeness", "replaced", "conflict", "pinned", "off"])
def test_anything_short_of_proof_waits_for_a_person(home, app, doubt):
    new = home.work / "elsewhere/old"
    new.parent.mkdir()
    if doubt == "likeness":
        shutil.copytree(app, new)
        shutil.rmtree(app)
    else:
        app.rename(new)
    if doubt == "replaced":
        app.mkdir()
    elif doubt == "conflict":
        home.store(new, {"build-tool.md": "Something else."})
    elif doubt == "pinned":
        home.run("pin", app)
    elif doubt == "off":
        home.configure("")
    assert "brought" not in hook(home, new)
    home.project("proven")
    home.configure(AUTO * (doubt != "off"))
    daemon = Daemon(home)
    (home.work / "proven").rename(home.work / "proven2")
    daemon.sees(
        "proven", reason="moved", relinked_to=None if doubt == "off" else home.work / "proven2"
    )
    assert home.verdict("old")["relinked_to"] is None


def test_racing_hooks_and_a_daemon_relink_once(home, app):
    daemon = Daemon(home)
    new = app.rename(home.work / "new")
    hooks = [home.start(home.command("hook"), stdin=subprocess.PIPE) for _ in range(3)]
    for process in hooks:
        process.stdin.write(json.dumps({"cwd": str(new)}).encode())
        process.stdin.close()
    for process in hooks:
        assert process.wait(60) == 0
        assert files_in(home.folder_of("new")) == files_in(home.folder_of("old"))
    daemon.assert_index_equals_disk()
    assert operations(home) == ["done"]


@pytest.mark.parametrize(
    ("setting", "kind", "title", "command"),
    [
        (AUTO, "relinked", "Memory followed 3 workspaces that moved", "ccmemd undo 1"),
        ("", "orphaned", "3 workspaces moved without their memory", "ccmemd relink --all"),
    ],
)
def test_many_moves_make_one_notice(home, setting, kind, title, command):
    inbox = inbox_with(home, setting)
    for name in "abc":
        home.project(f"src/{name}")
    Daemon(home)
    (home.work / "src").rename(home.work / "work")
    eventually(inbox.read)
    home.run("scan")
    [notice] = inbox.read()
    assert (notice["kind"], notice["title"]) == (kind, title)
    assert notice["body"].startswith("~/w/src moved to ~/w/work, with 3 projects.")
    assert notice["body"].endswith(command)


def test_with_no_daemon_the_hook_sends_the_notice(home, app):
    inbox = inbox_with(home, AUTO)
    hook(home, app.rename(home.work / "new"))
    assert [notice["kind"] for notice in inbox.read()] == ["relinked"]


def transcripts_of(home, workspace):
    return {file.name for file in home.folder_of(workspace).parent.glob("*.jsonl")}


def running_session(home, workspace):
    """A transcript that a live process has registered, as the client does."""
    transcript = home.transcript(workspace)
    process = home.start(["sleep", "600"])
    (home.root / "sessions").mkdir(exist_ok=True)
    record = json.dumps({"sessionId": transcript.stem})
    (home.root / f"sessions/{process.pid}.json").write_text(record)
    return transcript, process


def end(process):
    process.kill()
    process.wait()


def test_idle_transcripts_go_along_at_once_and_a_busy_one_when_its_session_ends(home, app):
    home.configure(f'{AUTO}\n[sessions]\nkeep = "365d"')
    idle = transcripts_of(home, "old") | {
        past.claude(home, "kept", past.DECISION, project="old").name
    }
    busy, session = running_session(home, "old")
    Daemon(home)
    eventually(lambda: list(home.data.glob("conversations/*/kept.jsonl")))
    app.rename(home.work / "new")
    eventually(lambda: operations(home) == ["done"])
    assert transcripts_of(home, "new") == idle and busy.exists()
    after_a_clear = home.transcript("old")
    end(session)
    eventually(lambda: transcripts_of(home, "new") == idle | {busy.name, after_a_clear.name})
    home.run("scan")
    assert "set-aside" not in [concern["kind"] for concern in home.json("status")["concerns"]]

    home.run("undo", "--yes")
    home.run("scan")
    home.run("scan")
    assert transcripts_of(home, "new") == idle


def test_undoing_a_relink_takes_back_the_transcripts_that_followed_it_and_no_others(home, app):
    other, _ = home.project("old-2")
    home.run("scan")
    sessions = [running_session(home, name) for name in ("old", "old-2")]
    before = {name: transcripts_of(home, name) for name in ("old", "old-2")}
    hook(home, app.rename(home.work / "new"))
    hook(home, other.rename(home.work / "new-2"))
    for _, session in sessions:
        end(session)
    Daemon(home)
    eventually(lambda: operations(home) == ["done"] * 4)

    assert "2 later operations stay" in home.run("undo", "1", "--yes").stdout
    home.run("scan")
    assert transcripts_of(home, "old") == before["old"] and not transcripts_of(home, "new")
    assert transcripts_of(home, "new-2") == before["old-2"]
    assert sorted(operations(home)) == ["done", "done", "undone", "undone"]


def test_a_transcript_that_began_unwatched_after_the_relink_stays(home, app):
    busy, session = running_session(home, "old")
    hook(home, app.rename(home.work / "new"))
    end(session)
    of_a_stranger = home.transcript("old")
    Daemon(home)
    eventually(lambda: not busy.exists() and operations(home) == ["done", "done"])
    assert transcripts_of(home, "old") == {of_a_stranger.name}


def test_the_notes_do_not_wait_for_a_transcript_that_changes_at_the_last_moment(
    home, app, monkeypatch
):
    (transcript,) = home.folder_of("old").parent.glob("*.jsonl")
    apply = automatic.apply
    monkeypatch.setattr(automatic, "apply", lambda *plan: (transcript.touch(), apply(*plan)))
    new = app.rename(home.work / "new")
    with Reader() as reader:
        (store,) = reader.stores()
    assert automatic.relink_for_session(config.load(), [(store, str(new))])
    assert files_in(home.folder_of("new")) and transcript.exists()


def test_a_session_that_was_open_during_the_rename_is_continued_in_the_new_folder(home, client):
    """The daemon cannot see the client's process here, as with a client in a container."""
    home.configure(AUTO)
    old, _ = home.project("old")
    window = client.open_window(old)
    Daemon(home)
    window.type("The parrot is called Polly.")
    window.wait_for("Polly.").type(ENTER)
    eventually(lambda: len(transcripts_of(home, "old")) == 2)
    new = old.rename(home.work / "new")
    eventually(lambda: operations(home) == ["done"])
    assert len(transcripts_of(home, "old")) == 1
    window.type("/exit")
    window.wait_for("/exit").type(ENTER)
    window.finish()
    eventually(lambda: not transcripts_of(home, "old"))
    client.run(new, "What is it called?", "--continue")
    assert "Polly" in client.sent()


def test_the_sessions_of_a_subfolder_follow_every_move(home, app):
    (app / ".git").mkdir()
    (app / "api").mkdir()
    name = home.transcript("old/api").name
    home.run("scan")
    for folder in ("second", "third", "old"):
        app = app.rename(home.work / folder)
        assert "brought" in hook(home, app)
        assert transcripts_of(home, f"{folder}/api") == {name}
