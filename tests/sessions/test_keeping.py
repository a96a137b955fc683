"""Conversations past their transcripts' expiry, and forgetting them."""

import json
import os
import shutil
import time
from datetime import datetime

import pytest

from ccmemd.text.times import DAY
from tests.review.sessions import ScriptedSession

from .past import DECISION, KEY, agent, append, claude, stamp, user

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def keep(home):
    home.configure('[sessions]\nkeep = "90d"')


@pytest.fixture
def later(monkeypatch):
    """Moves this process's clock on by some days."""
    real = time.time
    return lambda days: monkeypatch.setattr(time, "time", lambda: real() + days * DAY)


def aged(file, days):
    os.utime(file, (time.time() - days * DAY,) * 2)
    return file


def copies(home):
    folder = home.data / "conversations"
    return sorted(str(file.relative_to(folder)) for file in folder.glob("*/*"))


def everything_stored(home):
    return b"".join(f.read_bytes() for f in home.data.rglob("*") if f.is_file()).lower()


def recalled(ccmemd, *words):
    return json.JSONDecoder().raw_decode(ccmemd("recall", *words, "--json").raw)[0]


def expire(ccmemd, *files):
    for file in files:
        aged(file, 31)
    ccmemd("scan")
    for file in files:
        file.unlink()
    ccmemd("scan")


def typed(home, **days):
    """Writes history.jsonl anew. A session's project is the first letter of its name."""
    append(home.root / "history.jsonl").write_text("")
    for name, day in days.items():
        at = datetime.fromisoformat(stamp(day)).timestamp() * 1000
        record = {"sessionId": name, "project": str(home.work / name[0]), "timestamp": at}
        append(home.root / "history.jsonl", record | {"display": "hi"})


def in_history(home, *sessions):
    (home.root / "history.jsonl").unlink(missing_ok=True)
    append(home.root / "history.jsonl", *({"display": "hi", "sessionId": s} for s in sessions))


def test_an_expired_conversation_is_recalled_as_before_though_only_scan_ran(home, ccmemd):
    output = user([{"type": "tool_result", "content": "walrus"}])
    claude(home, "a", f"deploy with {KEY} today", output)
    ccmemd("scan")
    file = aged(claude(home, "a", agent(DECISION), {"type": "ai-title", "aiTitle": "Queues"}), 31)
    ccmemd("scan")
    before = recalled(ccmemd, "postgres", "deploy")
    file.unlink()
    shutil.rmtree(home.data / "derived")
    kept = home.data / "conversations/kept/a.jsonl"
    changed = {"file": str(kept), "resume": "ccmemd restore --session a"}
    assert recalled(ccmemd, "postgres", "deploy") == [one | changed for one in before]
    assert len(before) == 2 and before[0]["title"] == "Queues"
    assert kept.stat().st_mode & 0o777 == 0o600 and kept.parent.stat().st_mode & 0o777 == 0o700
    assert json.loads(kept.read_text().splitlines()[0])["format"] == 2
    assert KEY[-12:] not in kept.read_text() and "walrus" not in kept.read_text()


def test_nothing_is_kept_by_default(home, ccmemd):
    home.configure("")
    file = aged(claude(home, "a", DECISION), 31)
    assert recalled(ccmemd, "postgres")
    file.unlink()
    assert recalled(ccmemd, "postgres") == [] and not (home.data / "conversations").exists()


@pytest.mark.parametrize(
    ("settings", "age", "is_kept"),
    [
        ("{}", 29, False),
        ("{}", 31, True),
        ('\ufeff{"cleanupPeriodDays": 7}', 8, True),
        ('{"cleanupPeriodDays": 365}', 100, False),
        ('{"cleanupPeriodDays": "soon"}', 29, False),
    ],
)
def test_a_transcript_deleted_before_its_time_is_set_aside(home, ccmemd, settings, age, is_kept):
    file = aged(claude(home, "a", "some about quokka"), age)
    (home.root / "settings.json").write_text(settings)
    assert recalled(ccmemd, "quokka") and copies(home) == ["waiting/a.jsonl"]
    shutil.rmtree(file.parent)
    assert bool(recalled(ccmemd, "quokka")) == is_kept
    assert copies(home) == ["kept/a.jsonl" if is_kept else "aside/a.jsonl"]


def set_aside(home, ccmemd):
    file = claude(home, "abcd", "some about quokka", agent("and about otters"))
    in_history(home, "abcd", "b")
    ccmemd("scan")
    file.rename(home.path / "away")
    ccmemd("scan")
    assert copies(home) == ["aside/abcd.jsonl"] and not recalled(ccmemd, "quokka")
    return file


def test_a_copy_is_set_aside_for_thirty_days(home, ccmemd, later):
    set_aside(home, ccmemd)
    later(29)
    ccmemd("forget", "--text", "otters", "--yes")
    assert not recalled(ccmemd, "quokka") and b"quokka" in everything_stored(home)
    assert b"otters" not in everything_stored(home)
    later(31)
    ccmemd("scan")
    assert b"quokka" not in everything_stored(home)


@pytest.mark.parametrize("how", ["forget", "purge", "keep"])
def test_what_erases_a_copy_that_is_set_aside_at_once(home, ccmemd, how):
    set_aside(home, ccmemd)
    if how == "forget":
        ccmemd("forget", "--session", "abcd", "--yes")
    elif how == "purge":
        in_history(home, "b")
    else:
        home.configure('[sessions]\nkeep = "0d"')
    ccmemd("scan")
    assert b"quokka" not in everything_stored(home)


def test_a_transcript_that_comes_back_ends_the_setting_aside(home, ccmemd):
    file = set_aside(home, ccmemd)
    (home.path / "away").rename(file)
    assert len(recalled(ccmemd, "quokka otters")) == 2 and copies(home) == ["waiting/abcd.jsonl"]


def test_a_copy_moved_out_of_aside_is_recalled_and_kept(home, ccmemd, later):
    set_aside(home, ccmemd)
    folder = home.data / "conversations"
    (folder / "aside/abcd.jsonl").rename(folder / "kept/abcd.jsonl")
    later(60)
    assert recalled(ccmemd, "quokka")


@pytest.mark.parametrize("everything", [False, True])
def test_the_real_clients_purge_erases_at_once_though_it_had_no_history(
    home, client, ccmemd, everything
):
    shop = home.workspace("shop")
    earlier = claude(home, "expired", "about the first quokka")
    expire(ccmemd, earlier, claude(home, "blog", DECISION, project="blog"))
    home.folder_of("blog").parent.rmdir()  # as the client does with one that it has emptied
    client.run(shop, "some about quokka")
    assert recalled(ccmemd, "quokka")
    client.run(shop, "", "purge", "--all" if everything else str(shop), "--yes")
    assert not recalled(ccmemd, "quokka") and b"quokka" not in everything_stored(home)
    assert copies(home) == ([] if everything else ["kept/blog.jsonl"])


@pytest.mark.parametrize("has_history", [False, True])
def test_a_purge_spares_the_conversations_of_a_project_that_has_left_the_path(
    home, client, ccmemd, has_history
):
    workspace, _ = home.project("a")
    if has_history:
        typed(home, b=1, a=2)
    expire(ccmemd, claude(home, "a", DECISION, project="a", day=2))
    workspace.rename(home.work / "moved")
    ccmemd("relink", workspace, "--with-sessions", "--yes")
    client.run(home.workspace("a"), "some about quokka")
    assert recalled(ccmemd, "quokka")
    client.run(workspace, "", "purge", str(workspace), "--yes")
    ccmemd("scan")
    assert not recalled(ccmemd, "quokka") and "kept/a.jsonl" in copies(home)

    client.run(home.work / "moved", "some about otters")
    ccmemd("scan")
    client.run(home.work / "moved", "", "purge", str(home.work / "moved"), "--yes")
    ccmemd("scan")
    assert "kept/a.jsonl" not in copies(home)


@pytest.mark.parametrize("stub", ["", '{"type": "ai-title", "aiTitle": "Stub"}\n'])
def test_a_copy_outlasts_a_transcript_that_was_cut_to_a_stub(home, ccmemd, stub):
    def texts():
        return sorted(one["text"] for one in recalled(ccmemd, "quokka otters wombats"))

    file = claude(home, "a", "some about quokka", agent("and about otters"))
    before = texts()
    file.write_text(stub)
    assert texts() == before and len(before) == 2
    claude(home, "a", "then about wombats", day=2)
    assert texts() == [*before, "then about wombats"]
    expire(ccmemd, file)
    assert texts() == [*before, "then about wombats"] and copies(home) == ["kept/a.jsonl"]


def test_a_transcript_seen_halfway_through_a_rewrite_doubles_nothing(home, ccmemd):
    file = claude(home, "a", "some about quokka", agent("and about otters"))
    ccmemd("scan")
    first, second = file.read_text().splitlines(keepends=True)
    file.write_text(first)
    ccmemd("scan")
    with file.open("a") as stream:
        stream.write(second)
    ccmemd("scan")
    assert copies(home) == ["waiting/a.jsonl"]
    assert (home.data / "conversations/waiting/a.jsonl").read_text().count("otters") == 1


def test_a_projects_own_shorter_period_counts(home, ccmemd):
    file = aged(claude(home, "a", DECISION), 8)
    (home.workspace("shop/.claude") / "settings.json").write_text('{"cleanupPeriodDays": 7}')
    ccmemd("scan")
    file.unlink()
    assert recalled(ccmemd, "postgres")


def test_a_purge_is_told_from_expiry_after_the_machine_was_off(home, ccmemd, later):
    files = [claude(home, name, DECISION, project=name[0]) for name in ("a", "a-headless", "b")]
    in_history(home, "a", "b")
    ccmemd("scan")
    for file in files:
        file.unlink()
    in_history(home, "b")
    later(45)
    ccmemd("scan")
    assert copies(home) == ["kept/b.jsonl"]


@pytest.mark.parametrize("is_used_again", [False, True])
def test_a_history_that_was_cleared_is_no_purge(home, ccmemd, is_used_again):
    old = aged(claude(home, "a", DECISION, project="a"), 31)
    young = aged(claude(home, "b", "some about quokka", project="b"), 2)
    in_history(home, "a", "b")
    ccmemd("scan")
    in_history(home)
    if is_used_again:
        append(home.root / "history.jsonl", {"sessionId": "c", "timestamp": time.time() * 1000})
    old.unlink()
    young.unlink()
    ccmemd("scan")
    assert copies(home) == ["aside/b.jsonl", "kept/a.jsonl"]


def test_a_moved_transcript_is_still_kept(home, ccmemd, later):
    old, _ = home.project("shop")
    claude(home, "a", DECISION)
    aged(claude(home, "a", "and about otters"), 1)
    ccmemd("scan")
    old.rename(home.work / "store")
    ccmemd("relink", old, "--with-sessions", "--yes")
    ccmemd("scan")
    (home.folder_of("store").parent / "a.jsonl").unlink()
    later(31)
    assert [one["text"] for one in recalled(ccmemd, "postgres")] == [DECISION]


@pytest.mark.parametrize("is_replaced", [False, True])
@pytest.mark.parametrize("folder", [".claude", ".claude/projects"])
def test_a_root_that_is_away_is_no_deletion(home, ccmemd, folder, is_replaced):
    claude(home, "a", DECISION)
    in_history(home, "a")
    ccmemd("scan")
    (home.path / folder).rename(home.path / "away")
    if is_replaced:
        claude(home, "b", "a fresh start here")
        append(home.root / "history.jsonl", {"display": "hi", "sessionId": "b"})
    ccmemd("recall", "postgres")
    assert "waiting/a.jsonl" in copies(home)


def test_a_kept_conversation_goes_when_its_time_is_up(home, ccmemd, later):
    file = aged(claude(home, "a", "some about quokka"), 200)  # Claude Code was not started
    ccmemd("scan")
    file.unlink()
    ccmemd("scan")
    later(89)
    assert recalled(ccmemd, "quokka")
    later(91)
    assert not recalled(ccmemd, "quokka") and b"quokka" not in everything_stored(home)


def test_switching_it_off_deletes_the_copies_and_a_missing_config_does_not(home, ccmemd):
    claude(home, "a", DECISION)
    ccmemd("scan")
    home.configure("").unlink()
    ccmemd("scan")
    assert copies(home) == ["waiting/a.jsonl"]
    home.configure('[sessions]\nkeep = "0d"')
    ccmemd("scan")
    assert copies(home) == []


def test_a_copy_in_another_format_is_left_alone(home, ccmemd):
    claude(home, "b", DECISION)
    file = append(home.data / "conversations/kept/a.jsonl", {"format": 3}, {"text": "otters"})
    before = file.read_bytes()
    assert "from a newer ccmemd" in ccmemd("scan").text
    assert file.read_bytes() == before and "waiting/b.jsonl" in copies(home)


@pytest.mark.parametrize("is_expired", [True, False])
def test_a_forgotten_session_does_not_come_back(home, ccmemd, is_expired):
    file = aged(claude(home, "abcd-1", "some about quokka"), 31)
    claude(home, "abcd-2", DECISION)
    append(home.root / "history.jsonl", {"display": "some about quokka", "sessionId": "abcd-1"})
    assert recalled(ccmemd, "quokka")
    if is_expired:
        file.unlink()
        ccmemd("scan")
    assert "several sessions" in ccmemd("forget", "--session", "abcd", "--yes", code=1).text
    assert "no session has" in ccmemd("forget", "--session", "", "--yes", code=1).text
    ccmemd("forget", "--session", "abcd-1", "--dry-run")
    assert recalled(ccmemd, "quokka")
    said = ccmemd("forget", "--session", "ABCD-1", "--yes").text
    assert ("It is still in" in said) != is_expired
    assert not recalled(ccmemd, "quokka") and recalled(ccmemd, "postgres")
    assert "abcd-1" not in ccmemd("sessions").text and b"quokka" not in everything_stored(home)
    assert copies(home) == ["waiting/abcd-2.jsonl"] and file.exists() != is_expired


def test_forgetting_a_session_erases_the_prompt_that_review_shows(home, ccmemd):
    _, store = home.project("shop", {"old.md": "old"})
    ccmemd("scan")
    session = ScriptedSession(home, "shop", "remember the quokka")
    session.write(store / "new.md", "new")
    assert "remember the quokka" in ccmemd("review", "--json").text
    ccmemd("forget", "--session", session.id, "--yes")
    assert "quokka" not in ccmemd("review", "--json").text
    assert b"quokka" not in everything_stored(home)


def test_forgetting_a_text_takes_its_messages_out_of_kept_conversations(home, ccmemd):
    file = aged(claude(home, "a", 'The "Quokka"\n  plan is ours', agent(DECISION)), 31)
    ccmemd("scan")
    assert "a.jsonl" in ccmemd("forget", "--text", "quokka", "--dry-run").text
    file.unlink()
    assert recalled(ccmemd, "quokka")
    assert "In 1 conversation" in ccmemd("forget", "--text", '"quokka" plan', "--yes").text
    assert [one["project"] for one in recalled(ccmemd, "postgres")] == [str(home.work / "shop")]
    assert b"quokka" not in everything_stored(home)


def test_without_the_key_copies_stay_none_is_added_and_a_deletion_still_counts(home, ccmemd):
    deleted = claude(home, "deleted", "some about quokka")
    expire(ccmemd, claude(home, "a", DECISION))
    home.configure("[relink]\nauto = true")
    claude(home, "new", "some about otters")
    deleted.unlink()
    assert recalled(ccmemd, "postgres") and copies(home) == ["aside/deleted.jsonl", "kept/a.jsonl"]


@pytest.mark.parametrize("text", ["", 'sessions.keep = "0d"', 'sessions.keep = "1s"'])
def test_another_shells_config_deletes_nothing(home, ccmemd, later, monkeypatch, text):
    expire(ccmemd, claude(home, "a", DECISION))
    (other := home.path / "other/ccmemd").mkdir(parents=True)
    (other / "config.toml").write_text(text)
    monkeypatch.setitem(home.env, "XDG_CONFIG_HOME", str(other.parent))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(other.parent))
    later(1)
    assert recalled(ccmemd, "postgres") and copies(home) == ["kept/a.jsonl"]


@pytest.mark.parametrize("days", [3650, -3650])
def test_a_clock_that_is_wrong_for_days_deletes_nothing(home, ccmemd, later, days):
    expire(ccmemd, claude(home, "a", DECISION))
    file = aged(claude(home, "b", "some about otters"), 31)
    ccmemd("scan")
    file.unlink()
    for offset in (days, days + 1, days + 6, 0, 8, 16):
        later(offset)
        ccmemd("scan")
        assert copies(home) == ["kept/a.jsonl", "kept/b.jsonl"]


def test_a_years_jump_of_the_clock_is_believed_after_a_week(home, ccmemd, later):
    expire(ccmemd, claude(home, "a", DECISION))
    for offset, left in ((400, ["kept/a.jsonl"]), (408, [])):
        later(offset)
        ccmemd("scan")
        assert copies(home) == left


@pytest.mark.parametrize("damage", ["{", '{"asked": 3}', '{"asked": {"x": "y"}}', '{"new": 1}'])
def test_a_damaged_record_of_the_limit_deletes_nothing(home, ccmemd, damage):
    expire(ccmemd, claude(home, "a", DECISION))
    (home.data / "conversations/limit.json").write_text(damage)
    home.configure("")
    assert recalled(ccmemd, "postgres")


@pytest.mark.parametrize(
    ("left", "is_purged"),
    [
        ({"x": 1, "y": 9}, True),
        ({}, False),  # cleared
        ({"y": 9}, False),  # trimmed to its end
        ({"x": 1, "a0": 2, "y": 9}, False),  # one line was taken out
    ],
)
def test_a_purge_reaches_conversations_that_had_expired(home, ccmemd, left, is_purged):
    typed(home, x=1, a0=2, a=5, y=9)
    expire(ccmemd, *(claude(home, n, "about quokka", project="a", day=5) for n in ("a", "a-bot")))
    assert recalled(ccmemd, "quokka")
    typed(home, **left)
    assert bool(recalled(ccmemd, "quokka")) != is_purged
    assert copies(home) == ([] if is_purged else ["kept/a-bot.jsonl", "kept/a.jsonl"])
    assert (b"quokka" in everything_stored(home)) != is_purged
