"""The user's words count wherever Claude Code records them."""

import pytest

from . import past
from .past import DECISION, append, claude, user
from .test_sources import said

WORDS = "move the queue to Postgres"
REJECTED = "The user doesn't want to proceed with this tool use."
WITH_WORDS = f"{REJECTED} To tell you how to proceed, the user said:\n{WORDS}"


def command(name, arguments):
    return (
        f"<command-message>{name}</command-message>\n<command-name>/{name}</command-name>\n"
        f"<command-args>{arguments}</command-args>"
    )


def result(content, *, is_error=True, **extra):
    return user([{"type": "tool_result", "content": content, "is_error": is_error}], **extra)


def answer(text, *, several=False, **extra):
    options = [{"label": "Redis"}, {"label": "SQS"}]
    questions = [{"question": "Which?", "options": options, "multiSelect": several}]
    outcome = {"questions": questions, "answers": {"Which?": text}} | extra
    return result("answered", is_error=False, toolUseResult=outcome)


@pytest.mark.parametrize(
    "record",
    [
        command("ship", WORDS),
        f"<command-args>{WORDS}</command-args>",
        user([{"type": "text", "text": command("plugin:ship", WORDS)}]),
        {"type": "system", "subtype": "local_command", "content": command("plan", WORDS)},
        result(WITH_WORDS, userFeedback=WORDS, feedbackTyped=True),
        result(WITH_WORDS),
        result(f"{REJECTED} The user provided the following reason for the rejection:  {WORDS}"),
        result([{"type": "text", "text": WITH_WORDS}]),
        answer(WORDS),
        answer(f'Redis, SQS, "{WORDS}"', several=True),
        answer("Redis", annotations={"Which?": {"notes": WORDS}}),
    ],
)
def test_words_typed_outside_a_plain_prompt_are_conversation_and_give_a_title(home, record):
    claude(home, "a", record)
    assert said(home) == [("user", WORDS)]
    session = past.sessions(home)["a"]
    assert (session.title, session.signal) == (WORDS, "high")


@pytest.mark.parametrize(
    "record",
    [
        command("init", ""),
        command("model", "opus"),
        command("mcp", "enable the server"),
        user(command("ship", WORDS), isMeta=True),
        result(REJECTED),
        result(WITH_WORDS, is_error=False),
        result(f"Exit code 1\n{WITH_WORDS}"),
        result(WITH_WORDS, isSidechain=True),
        answer("Redis"),
        answer("Redis, SQS", several=True),
    ],
)
def test_settings_tool_output_and_the_agents_own_options_are_not_the_users_words(home, record):
    claude(home, "a", record, DECISION)
    assert said(home) == [("user", DECISION)]
    assert past.sessions(home)["a"].title == DECISION


@pytest.mark.parametrize(("arguments", "title"), [("", "/fix"), ("412", "/fix 412")])
def test_a_command_with_few_words_is_a_title_as_typed(home, arguments, title):
    claude(home, "a", command("fix", arguments))
    assert past.sessions(home)["a"].title == title


def test_a_commands_arguments_are_recalled_from_either_prompt_history(home):
    append(home.root / "history.jsonl", {"display": f"/ship {WORDS}", "sessionId": "a"})
    append(home.path / ".codex/history.jsonl", {"text": f"/review {WORDS}", "session_id": "b"})
    found = {passage["text"] for passage in home.json("recall", "queue Postgres")}
    assert found == {f"/ship {WORDS}", f"/review {WORDS}"}


def test_the_arguments_that_the_real_client_records_are_recalled(home, client):
    commands = home.workspace("app/.claude/commands")
    (commands / "ship.md").write_text("Carry out: $ARGUMENTS")
    client.run(home.work / "app", f"/ship {WORDS}")
    assert [passage["text"] for passage in home.json("recall", "queue Postgres")] == [WORDS]
