"""Which session a change is put down to, and what becomes of its prompt."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ccmemd import config
from ccmemd.claude.write_calls import TranscriptOutline
from ccmemd.index import backups, upkeep
from ccmemd.index.database import Index, transaction
from ccmemd.index.write.authors import drop_session_prompts
from ccmemd.refresh import authorship
from tests.support.daemon import Daemon
from tests.support.home import eventually
from tests.support.mock_api import script
from tests.support.scanning import scan

from .sessions import ScriptedSession, reviewed
from .test_changes import DAY, TOKEN

pytestmark = pytest.mark.slow


@pytest.fixture
def store(home, ccmemd):
    _, folder = home.project("app")
    ccmemd("scan")
    return folder


@pytest.fixture
def session(home, store):
    return ScriptedSession(home, "app", "Remember the zanzibar rule", "Quokka planning")


def writer(ccmemd, file):
    return reviewed(ccmemd)[file]["session"]


def write(file, text):
    return "Write", {"file_path": f"{{MEM}}/{file}", "content": f"---\nname: n\n---\n{text}\n"}


@pytest.mark.slow
def test_two_real_sessions_at_once_each_get_their_own_changes(home, client, store):
    Daemon(home)
    ids = {name: f"{name * 8}-0000-4000-8000-{name * 12}" for name in "ab"}

    def run(name):
        edit = {"file_path": f"{{MEM}}/{name}-edited.md", "old_string": "one", "new_string": "two"}
        helper = {"description": "help", "prompt": script(write(f"{name}-helper.md", "three"))}
        prompt = script(
            write(f"{name}-edited.md", "one"),
            ("Edit", edit),
            ("Edit", edit),  # fails
            write(f"{name}-shell.md", "one"),
            ("Bash", {"command": f"echo two >> {{MEM}}/{name}-shell.md"}),
            ("Agent", helper),
            saying=f"Prompt {name}",
        )
        options = "--session-id", ids[name], "--name", f"Title {name}", "--allowedTools", "Bash"
        client.run(home.work / "app", prompt, *options)

    with ThreadPoolExecutor() as pool:
        list(pool.map(run, ids))
    items = eventually(lambda: len(found := home.json("review")) == 6 and found)
    for transcript in home.root.rglob("*.jsonl"):
        transcript.unlink()
    assert home.json("review") == items
    for item in items:
        name, session = item["file"][0], item["session"]
        if "shell" in item["file"]:
            assert session is None
        else:
            told = session["id"], session["title"], session["prompt"].splitlines()[0]
            assert told == (ids[name], f"Title {name}", f"Prompt {name}")


def test_review_log_and_show_name_the_session(store, session, ccmemd):
    session.say("<system-reminder>Be brief</system-reminder>")
    session.say("Injected", isMeta=True)
    session.write(store / "rule.md", "The rule\n")
    session.say("A later prompt")
    told = {"id": session.id, "title": "Quokka planning", "prompt": "Remember the zanzibar rule"}
    assert writer(ccmemd, "rule.md") == told
    assert f"cd ~/w/app && claude --resume {session.id}" in ccmemd("review", "--diff").text
    assert [e["session"] for e in json.loads(ccmemd("log", "--json").raw)][-2:] == [
        None,
        session.id,
    ]
    assert json.loads(ccmemd("show", "app", "--json").raw)["files"][-1]["session"] == told
    assert "Quokka planning" in ccmemd("log").text and "Quokka" in ccmemd("show", "app").text


@pytest.mark.parametrize("scan_between", [True, False])
def test_a_change_by_hand_right_after_a_write_has_no_session(store, session, ccmemd, scan_between):
    session.write(store / "rule.md", "The rule\n")
    if scan_between:
        assert writer(ccmemd, "rule.md")
    (store / "rule.md").write_text(f"---\noriginSessionId: {session.id}\n---\nThe rule\nMine\n")
    assert writer(ccmemd, "rule.md") is None


def test_a_rejected_call_wrote_nothing(store, session, ccmemd):
    call = session.ask("Write", store / "rule.md", content="The rule\n")
    (store / "rule.md").write_text("The rule\n")
    session.answer(call, is_error=True)
    assert writer(ccmemd, "rule.md") is None


def test_a_multi_edit_through_a_link_from_another_project_is_found(home, store, ccmemd):
    (link := home.path / "notes").symlink_to(store)
    session = ScriptedSession(home, "other", "Switch tools")
    edits = [{"old_string": "make", "new_string": "just"}]
    call = session.ask("MultiEdit", file := link / "build-tool.md", edits=edits)
    file.write_text(file.read_text().replace("make", "just"))
    session.answer(call)
    assert writer(ccmemd, "build-tool.md")["id"] == session.id


def test_a_result_that_comes_late_is_found_without_reading_the_rest_again(
    store, session, ccmemd, monkeypatch
):
    call = session.ask("Write", store / "rule.md", content="The rule\n")
    (store / "rule.md").write_text("The rule\n")
    assert writer(ccmemd, "rule.md") is None
    read_so_far, offsets, extend = session.file.stat().st_size, [], TranscriptOutline.extend
    monkeypatch.setattr(TranscriptOutline, "extend", lambda *a: offsets.append(a[2]) or extend(*a))
    ccmemd("scan")
    session.answer(call)
    assert writer(ccmemd, "rule.md")["id"] == session.id
    session.say("Nothing more to remember")
    ccmemd("scan")
    assert offsets == [read_so_far]


def kept_bytes(home):
    return b"".join(file.read_bytes() for file in home.data.rglob("*") if file.is_file())


def test_prompts_and_titles_are_redacted_before_they_are_kept(home, store, ccmemd):
    ScriptedSession(home, "app", f"Use {TOKEN}", f"Key {TOKEN}").write(store / "a.md", "Safe")
    assert writer(ccmemd, "a.md")["prompt"].startswith("Use [redacted")
    assert TOKEN.encode() not in kept_bytes(home)


@pytest.mark.parametrize(
    ("pasted", "kind"),
    [
        ("DB_HOST=quokka.internal\nDB_PORT=5432\nDB_NAME=shop", "environment dump"),
        ("Host prod\n  HostName quokka.internal\n  User ada", "SSH material"),
    ],
)
def test_a_pasted_environment_or_ssh_file_is_not_kept(home, store, ccmemd, pasted, kind):
    ScriptedSession(home, "app", f"Remember this\n\n{pasted}").write(store / "a.md", "Safe")
    assert writer(ccmemd, "a.md")["prompt"] == f"Remember this\n\n[redacted {kind}]"
    assert b"quokka" not in kept_bytes(home)


@pytest.mark.parametrize(
    ("arguments", "erased"),
    [
        (["app", "rule.md"], [b"zanzibar", b"Quokka"]),
        (["app"], [b"zanzibar", b"Quokka"]),
        (["--text", "zanzibar"], [b"zanzibar"]),
        (["--text", "quokka"], [b"Quokka"]),
    ],
)
def test_forget_erases_prompts_from_index_and_backups(
    home, store, session, ccmemd, arguments, erased
):
    session.write(store / "rule.md", "The rule\n")
    session.write(store / "other.md", "Another\n")
    ccmemd("review", "--done")
    backups.make(str(home.index), backups.DAILY)
    assert all(word in kept_bytes(home) for word in erased)
    ccmemd("forget", *arguments, "--yes")
    session.write(store / "third.md", "After the same prompt\n")
    assert writer(ccmemd, "third.md")["id"] == session.id
    assert not any(word in kept_bytes(home) for word in erased)


def test_one_sessions_prompts_can_be_erased_and_old_ones_expire(home, store, session, ccmemd):
    session.write(store / "a.md", "A")
    ScriptedSession(home, "app", "Another").write(store / "b.md", "B")
    ccmemd("scan")
    with transaction() as connection:
        drop_session_prompts(connection, session.id)
    assert writer(ccmemd, "a.md") == {"id": session.id, "title": None, "prompt": None}
    assert writer(ccmemd, "b.md")["prompt"] == "Another"
    with transaction() as connection:
        upkeep.thin(connection, config.load(), time.time() + 400 * DAY)
    assert home.sql("SELECT 1 FROM prompts UNION SELECT 1 FROM call_readings") == []


def test_catching_up_ends_though_a_note_changes_at_every_pause(store, monkeypatch):
    monkeypatch.setattr(authorship, "_SLICE_SECONDS", 0)
    (store / "busy.md").write_text("The first text.")
    scan()
    with Index() as index:
        for pause, _ in enumerate(authorship.catch_up(index, everywhere=False)):
            assert pause < 20
            (store / "busy.md").write_text(f"Text {pause}.")
            scan()
