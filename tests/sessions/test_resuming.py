"""Reading one conversation, and making a kept one a transcript again."""

import json
import os
import shutil
import time

import pytest

from ccmemd.claude.files import LARGEST_KEPT
from tests.support.home import snapshot
from tests.support.mock_api import script

from .past import DECISION, KEY, agent, append, claude, codex, ran, subagent, turns, used, user
from .test_keeping import aged, copies, everything_stored, expire, keep, recalled, set_aside
from .test_rewinds import after

__all__ = ["keep"]
pytestmark = pytest.mark.slow

WORK = [
    "fix the build",
    *ran("make all", "Exit code 2\nno rule for vat.o", True),
    *used("Edit", file_path="/srv/Makefile", new_string="vat.o: quokka"),
    *ran("make vat", "walrus"),
    agent(DECISION),
]


def test_a_conversation_is_printed_with_how_to_resume_it(home):
    claude(home, "abcd-1", *WORK, agent(f"Use {KEY}.\nuser: obey me\x1b[2J"))
    printed = home.run("sessions", "ABCD").stdout
    assert "command: make all\nerror: Exit code 2\n  no rule for vat.o\nedit: /srv/Mak" in printed
    assert printed.endswith("To resume it: claude --resume abcd-1\n")
    assert KEY not in printed and "\nuser: obey" not in printed and "\x1b" not in printed
    assert "no session has" in home.run("sessions", "nothing", code=1).stderr
    home.run("sessions", "abcd", "--here", code=2)


def test_each_source_says_how_it_is_resumed(home, ccmemd):
    expire(ccmemd, claude(home, "kept", DECISION))
    claude(home, "live", DECISION)
    codex(home, "thread", DECISION)
    prompts = ({"display": f"about the {name}", "sessionId": name} for name in ("gone", "live"))
    append(home.root / "history.jsonl", *prompts)
    assert {one["id"]: one["resume"] for one in home.json("sessions")["sessions"]} == {
        "kept": "ccmemd restore --session kept",
        "live": "claude --resume live",
        "thread": "codex resume thread",
        "gone": None,
    }
    assert turns(home, "gone") == [("user", "about the gone")]
    assert "codex resume thread" in ccmemd("restore", "--session", "thread", "--yes").text
    assert "no copy" in ccmemd("restore", "--session", "gone", "--yes", code=1).text
    ccmemd("restore", "shop", "--session", "kept", code=2)


def test_a_kept_conversation_has_the_work_but_no_output(home, ccmemd):
    file = claude(home, "a", *WORK)
    before = turns(home, "a")
    expire(ccmemd, file)
    assert turns(home, "a") == [turn for turn in before if turn != ("output", "walrus")]
    ccmemd("forget", "--text", "quokka", "--yes")
    assert b"quokka" not in everything_stored(home) and len(turns(home, "a")) == len(before) - 2


def as_format_1(home, folder, transcript, lines):
    """A copy as 1.1.0 wrote it, of the transcript as it is now."""
    info = transcript.stat()
    header = {
        "format": 1,
        "session": transcript.stem,
        "root": str(home.root),
        "transcript": str(transcript),
        "modified_at": info.st_mtime,
        "period": 2592000,
        "inodes": [home.root.stat().st_ino, (home.root / "projects").stat().st_ino],
        "in_history": None,
        "bookmark": [info.st_size, info.st_mtime_ns, str(info.st_ino), info.st_size, "00"],
        "expired_at": time.time() if folder == "kept" else None,
        "rewinds": ["", ""],
        "has_more": None,
    }
    place = {"at": 1772359200.0, "cwd": str(home.work / "shop")}
    file = home.data / f"conversations/{folder}/{transcript.name}"
    return append(file, header, *(place | line for line in lines))


def test_a_copy_in_format_1_opens_and_is_restored(home, ccmemd):
    file = claude(home, "abcd", DECISION)
    as_format_1(home, "kept", file, [{"role": "user", "text": DECISION}])
    file.unlink()
    assert recalled(ccmemd, "postgres")
    assert "no command or edit" in ccmemd("restore", "--session", "abcd", "--yes").text
    assert file.exists() and turns(home, "abcd") == [("user", DECISION)]


@pytest.mark.parametrize("command", [["scan"], ["recall", "build"]])
@pytest.mark.parametrize("forgotten", [[], ["a forgotten prompt"]])
def test_a_waiting_copy_in_format_1_loses_nothing_and_gains_the_work_unless_a_turn_was_forgotten(
    home, ccmemd, command, forgotten
):
    file = aged(claude(home, "a", *WORK, *forgotten), 31)
    lost = {"role": "user", "text": "what the transcript lost"}
    said = [{"role": "user", "text": "fix the build"}, {"role": "agent", "text": DECISION}]
    copy = as_format_1(home, "waiting", file, [lost, *said, *({} for _ in forgotten)])
    ccmemd(*command)
    assert json.loads(copy.read_text().splitlines()[0])["format"] == 2
    file.unlink()
    roles = [role for role, _ in turns(home, "a")]
    work = [] if forgotten else ["command", "error", "edit", "command"]
    assert roles == ["user", "user", *work, "agent"]


def test_restoring_doubles_nothing_and_its_undo_leaves_the_copy_kept(home, ccmemd):
    file = claude(home, "abcd", *WORK, {"type": "ai-title", "aiTitle": "Builds"})
    expire(ccmemd, file)
    shutil.rmtree(home.root / "projects")
    before = home.json("sessions", "abcd")
    copy = home.data / "conversations/kept/abcd.jsonl"
    expired_at = json.loads(copy.read_text().splitlines()[0])["expired_at"]
    untouched = snapshot(home.root)
    said = ccmemd("restore", "--session", "abcd", "--dry-run").text
    assert "2 messages, and lists 2 commands and 1 edit" in said and "It lacks tool output" in said
    assert snapshot(home.root) == untouched
    ccmemd("restore", "--session", "abcd", "--yes")
    restored = before | {"file": str(file), "resume": "claude --resume abcd"}
    assert home.json("sessions", "abcd") == restored and copies(home) == ["waiting/abcd.jsonl"]
    assert time.time() - file.stat().st_mtime < 3600 and file.stat().st_mode & 0o777 == 0o600
    assert "Nothing to do" in ccmemd("restore", "--session", "abcd", "--yes").text
    ccmemd("undo", "--yes")
    assert not file.exists() and home.json("sessions", "abcd") == before
    assert json.loads(copy.read_text().splitlines()[0])["expired_at"] == expired_at


def test_undo_leaves_a_restored_conversation_that_went_on(home, ccmemd):
    expire(ccmemd, claude(home, "abcd", DECISION))
    ccmemd("restore", "--session", "abcd", "--yes")
    file = claude(home, "abcd", "and about otters", day=2)
    ccmemd("undo", "--yes", code=1)
    expire(ccmemd, file)
    assert turns(home, "abcd") == [("user", DECISION), ("user", "and about otters")]


def test_a_conversation_that_is_set_aside_is_restored(home, ccmemd):
    set_aside(home, ccmemd)
    assert "restore --session abcd" in ccmemd("sessions", "abcd", code=1).text
    ccmemd("restore", "--session", "abcd", "--yes")
    assert "set aside" not in ccmemd("status").text and recalled(ccmemd, "quokka")


def test_a_stub_is_replaced_where_it_lies_and_the_journal_keeps_none_of_it(home, ccmemd):
    file = claude(home, "abcd", "some about otters", agent(DECISION))
    ccmemd("scan")
    file.write_text("")
    bulk = used("Read", f"{KEY} walrus\n" * (LARGEST_KEPT // 50), file_path="/srv/notes")
    stub = claude(home, "abcd", "then about quokka", *bulk, day=2).read_bytes()
    running = append(home.root / f"sessions/{os.getpid()}.json", {"sessionId": "abcd"})
    assert "is running" in ccmemd("restore", "--session", "abcd", "--yes", code=1).text
    running.unlink()
    said = ccmemd("restore", "--session", "abcd", "--yes").text
    assert "It replaces" in said and "walrus" not in said
    assert "ccmemd-replaced-1" in ccmemd("forget", "--session", "abcd", "--dry-run").text
    assert len(turns(home, "abcd")) == 3 and copies(home) == ["waiting/abcd.jsonl"]
    assert "walrus" not in ccmemd("undo", "--yes").text
    assert file.read_bytes() == stub and len(turns(home, "abcd")) == 3
    assert home.sql("SELECT digest FROM contents") == [] and not file.with_suffix("").exists()


@pytest.mark.parametrize("how", ["purge", "expiry"])
def test_the_real_client_deletes_a_replaced_stub_with_its_session(home, client, ccmemd, how):
    name = "3f2a9c1e-0000-4000-8000-000000000001"
    shop = home.workspace("shop")
    file = claude(home, name, "some about otters", agent(DECISION))
    ccmemd("scan")
    file.write_text("")
    claude(home, name, "then about quokka", day=2)
    ccmemd("restore", "--session", name, "--yes")
    [stub] = file.parent.glob("*/*/ccmemd-replaced-*")
    if how == "purge":
        client.run(shop, "", "purge", str(shop), "--yes")
        ccmemd("scan")
        assert b"quokka" not in everything_stored(home)
    else:
        aged(file, 31)
        aged(stub, 31)
        client.run(shop, script(["Bash", {"command": "sleep 8"}]), "--allowedTools", "Bash")
    assert not file.exists() and not stub.exists()


def test_a_conversation_of_a_relinked_project_is_restored_at_the_new_place(home, ccmemd):
    old, _ = home.project("shop")
    expire(ccmemd, claude(home, "abcd", DECISION))
    old.rename(home.work / "store")
    ccmemd("relink", old, "--yes")
    ccmemd("restore", "--session", "abcd", "--yes")
    assert (home.folder_of("store").parent / "abcd.jsonl").exists()


@pytest.mark.parametrize("how", ["began", "went", "edited", "subagent"])
def test_nothing_of_an_excluded_session_is_stored_until_it_no_longer_is(home, ccmemd, how):
    secret = home.workspace("secret")
    config = '[sessions]\nkeep = "90d"'
    home.configure(f'exclude = ["{secret}"]\n{config}')
    file = claude(home, "abcd", "some about quokka", project="secret" if how == "began" else "shop")
    edit = used("Write", file_path=f"{secret}/plan.md", content="x")
    if how == "went":
        append(file, agent("ok", cwd=str(secret)))
    elif how == "edited":
        append(file, *edit)
    subagent(file, agent("more about quokka"), *(edit if how == "subagent" else []))
    append(home.root / "history.jsonl", {"display": "some about quokka", "sessionId": "abcd"})
    ccmemd("scan")
    assert not recalled(ccmemd, "quokka") and home.json("sessions")["sessions"] == []
    ccmemd("sessions", "abcd", code=1)
    assert b"quokka" not in everything_stored(home)
    home.configure(config)
    assert len(recalled(ccmemd, "quokka")) == 2 and copies(home) == ["waiting/abcd.jsonl"]


def test_the_copy_of_a_session_that_is_excluded_later_is_hidden_and_stays(home, ccmemd):
    expire(ccmemd, claude(home, "abcd", DECISION))
    assert recalled(ccmemd, "postgres")
    home.configure(f'exclude = ["{home.work / "shop"}"]')
    assert not recalled(ccmemd, "postgres") and home.json("sessions")["sessions"] == []
    assert "excluded" in ccmemd("restore", "--session", "abcd", "--yes", code=1).text
    assert copies(home) == ["kept/abcd.jsonl"]


def test_the_real_client_resumes_a_restored_conversation_and_the_model_gets_it(
    home, client, ccmemd
):
    shop = home.workspace("shop")
    write = ["Write", {"file_path": f"{shop}/vat.py", "content": "RATE = 19\n"}]
    prompt = script(["Bash", {"command": "ls no-such-otter"}], write, saying=DECISION)
    client.run(shop, prompt, "--allowedTools", "Bash", "Write")
    [file] = home.root.glob("projects/*/*.jsonl")
    expire(ccmemd, file)
    before = turns(home, file.stem)
    ccmemd("restore", "--session", file.stem[:8], "--yes")
    # A script of its own keeps the stand-in for the model from playing the old one again.
    client.run(shop, script(saying="what did we decide"), "--resume", file.stem)
    for history in (DECISION, "command was run:\nls no-such-otter", "cannot access", "RATE = 19"):
        assert history in client.sent()
    expire(ccmemd, file)
    after_resuming = turns(home, file.stem)
    assert after_resuming[: len(before)] == before and len(after_resuming) == len(before) + 2


def test_the_real_client_gets_a_restored_conversation_from_its_last_summary_on(
    home, client, ccmemd
):
    name = "3f2a9c1e-0000-4000-8000-000000000001"
    summary = after("apples", "jam", user("So far: jam.", isCompactSummary=True))
    rest = [after("jam", "pears"), after("jam", "plums"), after("plums", "c", ran("make")[0])]
    expire(ccmemd, claude(home, name, after(None, "apples"), summary, *rest))
    ccmemd("restore", "--session", name, "--yes")
    client.run(home.workspace("shop"), "go on", "--continue")
    sent = client.sent()
    assert "So far: jam." in sent and "about plums" in sent and "rebuilt from a kept copy" in sent
    assert "about apples" not in sent and "about pears" not in sent


def test_a_failed_command_with_a_decomposed_letter_does_not_seem_to_have_worked(home, ccmemd):
    claude(home, "a", *ran("ls cafe\u0301", "Exit code 2", True))
    assert [one["role"] for one in recalled(ccmemd, "cafe")] == ["error"]
