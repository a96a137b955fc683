"""Turns that the user took back are neither recalled nor synced."""

import json
import random
import shutil

import pytest

from tests.support.codex import Codex
from tests.support.home import eventually
from tests.support.terminal import ENTER, UP

from . import past
from .past import agent, append, claude, codex, message, rollout, user
from .test_keeping import copies, expire, recalled
from .test_sources import said

pytestmark = pytest.mark.slow

BOUNDARY = {"type": "system", "subtype": "compact_boundary"}


def after(parent, name, record=None):
    """A record with the id `name`. Unless one is given, it is a prompt about that word."""
    return (record or user(f"tell me about {name}")) | {"uuid": name, "parentUuid": parent}


def compaction(parent, name, **how):
    return after(None, name, BOUNDARY | {"logicalParentUuid": parent, "compactMetadata": how})


def topics(home):
    """The last word of each message that `sync` reads."""
    return [text.split()[-1] for _, text in said(home)]


def recalled_topics(ccmemd):
    return sorted(one["text"].split()[-1] for one in recalled(ccmemd, "tell me about"))


START = [after(None, "apples"), after("apples", "cider", agent("tell me about cider"))]
RESULT = user([{"type": "tool_result", "content": "done"}])
ANNOUNCEMENT = {"type": "last-prompt", "explicit": True}
SUMMARY = user("tell me about jam", isCompactSummary=True)


def on_a_terminal(*records):
    """The records as a release writes them that announces its rewinds."""
    return [record | {"entrypoint": "cli", "version": "2.1.358"} for record in records]


CASES = {
    "announced after the prompt": (
        on_a_terminal(after("cider", "pears"), after("cider", "figs"), ANNOUNCEMENT),
        "apples cider figs",
    ),
    "announced after a command of the client": (
        on_a_terminal(
            after("cider", "pears"),
            after("cider", "colour", {"type": "system", "subtype": "local_command"}),
            ANNOUNCEMENT,
            after("colour", "figs"),
        ),
        "apples cider figs",
    ),
    "announced after a compaction": (
        on_a_terminal(
            after("cider", "pears"),
            compaction("cider", "b", trigger="manual"),
            after("b", "figs"),
            ANNOUNCEMENT,
        ),
        "apples cider figs",
    ),
    "only in the second of two windows": (
        on_a_terminal(
            *(after("cider", "pears"), after("cider", "figs")),
            *(after("figs", "plums"), after("figs", "dates"), ANNOUNCEMENT),
        ),
        "apples cider pears figs dates",
    ),
    "none: one window after the other": (
        on_a_terminal(after("cider", "pears"), after("pears", "plums"), after("cider", "figs")),
        "apples cider pears plums figs",
    ),
    "none: an old record is appended again": (
        [
            after("cider", "old", RESULT),
            after("old", "pears"),
            after("cider", "old", RESULT),
            after("old", "figs"),
        ],
        "apples cider pears figs",
    ),
    "none: the whole conversation is appended again": (
        [*START, after("cider", "figs"), *START, after("cider", "figs")],
        "apples cider figs",
    ),
    "none: the last message is appended again": (
        [START[-1], after("cider", "figs")],
        "apples cider figs",
    ),
    "none: a record comes again with other words": (
        [after("apples", "cider", agent("tell me about perry"))],
        "apples cider perry",
    ),
    "none: the client goes on from a stale record": (
        [
            after("cider", "pears"),
            after("cider", "on", user("Continue from where you left off.", isMeta=True)),
            after("on", "figs"),
        ],
        "apples cider pears figs",
    ),
    "none: a compaction beside the conversation": (
        [
            compaction("cider", "b", trigger="manual"),
            after("b", "s", SUMMARY),
            after("cider", "figs"),
        ],
        "apples cider jam figs",
    ),
    "two turns back": (
        [after("cider", "pears"), after("pears", "plums"), after("cider", "figs")],
        "apples cider figs",
    ),
    "to the very start": ([after(None, "figs")], "figs"),
    "with a hook's record before the new prompt": (
        [
            after("cider", "pears"),
            after("cider", "hook", {"type": "attachment"}),
            after("hook", "figs"),
        ],
        "apples cider figs",
    ),
    "and then a compaction": (
        [after("cider", "pears"), compaction("cider", "b", trigger="manual"), after("b", "figs")],
        "apples cider figs",
    ),
    "over a compaction": (
        [
            after("cider", "pears"),
            compaction("pears", "b", trigger="auto"),
            after("b", "plums"),
            after("cider", "figs"),
        ],
        "apples cider figs",
    ),
    "and back to the first branch": (
        [after("cider", "pears"), after("cider", "figs"), after("pears", "plums")],
        "apples cider pears plums",
    ),
    "none: summarize from here": (
        [
            after("cider", "pears"),
            compaction("cider", "b", trigger="manual", messagesSummarized=2),
            after("b", "figs"),
        ],
        "apples cider pears figs",
    ),
    "none: parallel tool results": (
        [
            after("cider", "one", RESULT),
            after("one", "pears", agent("tell me about pears")),
            after("cider", "two", RESULT),
            after("two", "figs"),
        ],
        "apples cider pears figs",
    ),
    "none: two windows": (
        [
            *(after("cider", "pears"), after("cider", "figs")),
            *(after("pears", "plums"), after("figs", "dates")),
        ],
        "apples cider pears figs plums dates",
    ),
    "none: a record is missing": ([after("lost", "figs")], "apples cider figs"),
    "none: a subagent": (
        [after(None, "sub", user("a task", isSidechain=True)), after("cider", "figs")],
        "apples cider figs",
    ),
}


@pytest.mark.parametrize("is_read_as_it_grows", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_what_stands_is_recalled_synced_and_kept(home, ccmemd, case, is_read_as_it_grows):
    home.configure('[sessions]\nkeep = "90d"')
    records, standing = CASES[case]
    file = claude(home, "a", *START)
    for record in records:
        if is_read_as_it_grows:
            ccmemd("recall", "apples")
        claude(home, "a", record)
    assert recalled_topics(ccmemd) == sorted(standing.split())
    assert topics(home) == standing.split() and copies(home) == ["waiting/a.jsonl"]
    expire(ccmemd, file)
    assert recalled_topics(ccmemd) == sorted(standing.split())
    assert topics(home) == standing.split()


@pytest.mark.parametrize("seed", range(10))
def test_after_any_rewinds_what_stands_is_the_way_back_from_the_last_record(home, seed):
    chance, standing = random.Random(seed), []
    for number in range(30):
        if chance.random() < 0.3:
            del standing[chance.randint(0, len(standing)) :]
        claude(home, "a", after(standing[-1] if standing else None, f"topic{number}"))
        standing.append(f"topic{number}")
        if chance.random() < 0.5:
            assert past.sessions(home)["a"].prompts == len(standing)
    assert topics(home) == standing


def test_a_copy_made_before_rewinds_were_known_comes_right(home, ccmemd):
    home.configure('[sessions]\nkeep = "90d"')
    file = claude(home, "a", *START, after("cider", "pears"), after("cider", "figs"))
    ccmemd("scan")
    copy = home.data / "conversations/waiting/a.jsonl"
    later_keys = ("rewinds", "has_more", "rewound")
    lines = [json.loads(line) for line in copy.read_text().splitlines()]
    copy.unlink()
    append(copy, *({k: v for k, v in line.items() if k not in later_keys} for line in lines))
    expire(ccmemd, file)
    assert recalled_topics(ccmemd) == ["apples", "cider", "figs"]


def test_a_repeat_does_not_bring_forgotten_text_back_into_the_copy(home, ccmemd):
    home.configure('[sessions]\nkeep = "90d"')
    claude(home, "a", *START)
    ccmemd("scan")
    ccmemd("forget", "--text", "about cider", "--yes")
    claude(home, "a", *START, after("cider", "figs"))
    ccmemd("scan")
    copy = (home.data / "conversations/waiting/a.jsonl").read_text()
    assert [copy.count(word) for word in ("about apples", "about cider", "about figs")] == [1, 0, 1]


def test_a_rewind_does_not_bring_forgotten_text_back_into_the_copy(home, ccmemd):
    home.configure('[sessions]\nkeep = "90d"')
    claude(home, "a", *START, {"type": "ai-title", "aiTitle": "Cider"}, after("cider", "pears"))
    ccmemd("scan")
    ccmemd("forget", "--text", "cider", "--yes")
    expire(ccmemd, claude(home, "a", after("cider", "figs"), day=2))
    assert recalled_topics(ccmemd) == ["apples", "figs"]
    _, body = (home.data / "conversations/kept/a.jsonl").read_text().split("\n", 1)
    assert "cider" not in body.lower()


def test_a_turn_that_the_real_client_went_back_over_is_not_recalled(home, client):
    shop = home.workspace("shop")
    client.run(shop, "tell me about apples")
    [file] = home.root.glob("projects/*/*.jsonl")
    records = map(json.loads, file.read_text().splitlines())
    [reply] = [record["uuid"] for record in records if record["type"] == "assistant"]
    client.run(shop, "tell me about pears", "--resume", file.stem)
    assert home.json("recall", "pears")
    client.run(shop, "tell me about figs", "--resume", file.stem, "--resume-session-at", reply)
    assert "about apples" in client.sent() and "about pears" not in client.sent()
    assert [bool(home.json("recall", word)) for word in ("apples", "pears", "figs")] == [1, 0, 1]


def test_a_rewind_in_the_real_terminal_is_told_from_a_second_window(home, client):
    def say(window, topic):
        def is_answered():
            assert window.text  # a full terminal would block the client
            texts = "".join(file.read_text() for file in home.root.glob("projects/*/*.jsonl"))
            return '"turn_duration"' in texts.partition(f"about {topic}")[2]

        window.type(f"tell me about {topic}")
        window.wait_for(topic).type(ENTER)
        eventually(is_answered)

    shop = home.workspace("shop")
    first = client.open_window(shop)
    say(first, "apples")
    say(first, "pears")
    first.type("/rewind")
    first.wait_for("rewind").type(ENTER)
    first.wait_for("(current)").type(UP)
    first.wait_for("❯").type(ENTER)
    first.wait_for("Restore conversation").type(ENTER)
    first.wait_for("shift+tab").type("\x15")  # clears the prompt that it put back
    say(first, "figs")
    [file] = home.root.glob("projects/*/*.jsonl")
    second = client.open_window(shop, "--resume", file.stem)
    say(first, "kiwis")
    say(second, "melons")
    prompts = [text.split()[-1] for role, text in said(home) if role == "user"]
    assert prompts == ["apples", "figs", "kiwis", "melons"]


def revert(home, name, base, length, *prompts):
    """Writes the file in which Codex goes on after a revert of the thread `thread`."""
    meta = {"id": "thread", "cwd": str(home.work / "shop")}
    meta["history_base"] = {"thread_id": base, "end_byte_offset": length}
    items = ({"type": "response_item", "payload": message("user", one)} for one in prompts)
    file = rollout(home, f"thread_{name}")
    return append(file, {"type": "session_meta", "payload": meta}, *items)


def test_a_reverted_codex_thread_is_one_session_across_its_files(home, ccmemd):
    length = codex(home, "thread", "tell me about apples").stat().st_size
    first = codex(home, "thread", "tell me about pears")
    assert recalled_topics(ccmemd) == ["apples", "pears"]
    second = revert(home, "r2", "thread", length, "tell me about figs")
    length = second.stat().st_size
    append(second, {"type": "response_item", "payload": message("user", "tell me about plums")})
    assert recalled_topics(ccmemd) == ["apples", "figs", "plums"]
    third = revert(home, "r1", "r2", length, "tell me about dates")
    assert recalled_topics(ccmemd) == ["apples", "dates", "figs"]
    assert topics(home) == ["apples", "figs", "dates"] and list(past.sessions(home)) == ["thread"]
    first.rename(home.path / "away")
    assert recalled_topics(ccmemd) == ["dates", "figs"]
    shutil.move(home.path / "away", first)
    warnings = ccmemd("forget", "--session", "thread", "--yes").text
    assert all(file.name in warnings for file in (first, second, third))
    assert recalled_topics(ccmemd) == [] and past.sessions(home) == {}


def test_turns_that_an_earlier_codex_rolled_back_are_left_out(home, ccmemd):
    prompts = [f"tell me about {topic}" for topic in ("apples", "pears", "plums")]
    file = codex(home, "a", *prompts, "<environment_context>", message("assistant", "about jam"))
    ccmemd("recall", "apples")
    append(file, {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 2}})
    append(file, {"type": "response_item", "payload": message("user", "tell me about figs")})
    assert recalled_topics(ccmemd) == topics(home) == ["apples", "figs"]


def test_rolling_back_a_review_leaves_the_prompt_before_it(home):
    rollback = {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}}
    codex(home, "a", "tell me about apples", "<user_action>review</user_action>", rollback)
    assert topics(home) == ["apples"]


def test_what_the_real_codex_reverted_is_not_recalled_and_what_followed_is(home):
    thread = Codex(home).start(home.workspace("shop"))
    thread.say("tell me about apples")
    pears = thread.say("tell me about pears")
    assert home.json("recall", "pears")
    thread.revert(pears)
    thread.say("tell me about figs")
    assert [bool(home.json("recall", word)) for word in ("apples", "pears", "figs")] == [1, 0, 1]
    assert [session["id"] for session in home.json("sessions")["sessions"]] == [thread.id]
    home.run("forget", "--session", thread.id, "--yes")
    assert home.json("recall", "apples figs") == []
