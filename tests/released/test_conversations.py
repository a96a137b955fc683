"""The conversations that a release kept are read whole, and what it forgot stays forgotten."""

import json

import pytest

from ccmemd.claude.names import encode
from ccmemd.sessions import kept_files
from tests.sessions import past

from .record import HOME, SESSIONS, for_each_recorded, write_transcript

pytestmark = [pytest.mark.slow, for_each_recorded("conversations")]


@pytest.fixture(autouse=True)
def copies(home, recorded):
    home.configure('[sessions]\nkeep = "forever"')
    home.project("shop")
    for file in recorded.rglob("*.json*"):
        text = file.read_text("utf-8").replace(HOME, str(home.path))
        copy = home.data / "conversations" / file.relative_to(recorded)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(text.replace(encode(HOME), encode(str(home.path))), "utf-8")
    for name in ("waiting", "forgotten"):
        write_transcript(home, name)
    return home.data / "conversations"


def turns_in(file):
    records = map(json.loads, file.read_text("utf-8").splitlines())
    return [(record["role"], record["text"]) for record in records if "text" in record]


def test_an_expired_conversation_is_read_recalled_and_restored(home, recorded):
    session = SESSIONS["expired"]
    kept = turns_in(recorded / f"kept/{session}.jsonl")
    assert len(kept) >= 2 and past.turns(home, session) == kept
    assert "Postgres, for the expired jobs. 中文" in home.run("recall", "expired jobs").stdout
    home.run("restore", "--session", session, "--yes")
    transcript = home.folder_of("shop").with_name(f"{session}.jsonl")
    assert "Which queue shall the expired jobs use?" in transcript.read_text("utf-8")


def test_a_waiting_copy_comes_to_hold_each_turn_once_in_the_present_format(home, copies):
    home.run("scan")
    copy = copies / f"waiting/{SESSIONS['waiting']}.jsonl"
    assert kept_files.read_header(str(copy)).format == kept_files.FORMAT
    assert [text for _, text in turns_in(copy)] == [
        "Which queue shall the waiting jobs use?",
        "make waiting-queue",
        "Postgres, for the waiting jobs. 中文",
    ]


def test_a_text_that_was_forgotten_does_not_return_in_a_command(home, copies):
    copy = copies / f"waiting/{SESSIONS['waiting']}.jsonl"
    kept_files.drop_lines(str(copy), lambda line: b"queue" in line)
    home.run("scan")
    assert turns_in(copy) == [("agent", "Postgres, for the waiting jobs. 中文")]


def test_a_forgotten_session_is_neither_copied_nor_recalled(home, copies):
    recalled = home.run("recall", "queue jobs").stdout
    assert "waiting jobs" in recalled and "forgotten" not in recalled
    assert not list(copies.rglob(f"{SESSIONS['forgotten']}*"))


def test_a_forgotten_turn_is_read_again_only_if_its_release_kept_no_key(home, recorded):
    write_transcript(home, "edited")
    texts = [text for _, text in past.turns(home, SESSIONS["edited"])]
    assert "Which queue shall the edited jobs use?" in texts
    assert ("Postgres" in " ".join(texts)) == (recorded.parent.name == "1.1.0")
