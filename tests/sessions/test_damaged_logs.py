"""Whole records are read from among the debris of crashes and second writers."""

import io
import json
import random
import time

import pytest

from ccmemd.claude import jsonl
from ccmemd.claude.prompt_history import read_launches
from ccmemd.claude.transcripts import read_directories

from . import past
from .past import DECISION, claude, codex, user
from .test_sources import said

TORN = b'{"type":"pr-link","prNu'
DAMAGE = {
    "torn before": (TORN + b"%s", 1),
    "torn before a value": (b'{"type":"pr-link","prNumber":%s', 1),
    "torn in an escape": (b'{"type":"x","text":"caf\\u00%s', 1),
    "torn in a character": (b'{"type":"x","text":"caf\xc3%s', 1),
    "torn after": (b"%s" + TORN, 1),
    "torn on both sides": (TORN + b"%s" + TORN, 2),
    "the end of another before": (b'ber":{"a":[1]},"b":"}"}%s', 1),
    "zeros before": (b"\0" * 5000 + b"%s", 1),
    "zeros after": (b"%s\0\0\0", 1),
    "zeros for a value": (b'{"message":\0\0\0%s', 1),
    "a whole one on both sides": (b'{"type":"x"}%s {"type":"y"}', 0),
}


def encoded(record):
    return json.dumps(record, separators=(",", ":")).encode()


def records(line):
    return [record for record, _ in jsonl.records_in(line) if record]


def damage_last_line(file, pattern):
    *earlier, last = file.read_bytes().splitlines(keepends=True)
    file.write_bytes(b"".join(earlier) + pattern % last.rstrip() + b"\n")


def claude_history(home):
    prompt = {"display": DECISION, "project": "/srv/app", "sessionId": "a"}
    return past.append(home.root / "history.jsonl", prompt)


def codex_history(home):
    return past.append(home.path / ".codex/history.jsonl", {"session_id": "a", "text": DECISION})


LOGS = {
    "claude": lambda home: claude(home, "a", DECISION),
    "codex": lambda home: codex(home, "a", DECISION),
    "old codex": lambda home: past.old_codex(home, "a", DECISION),
    "claude history": claude_history,
    "codex history": codex_history,
}


@pytest.mark.parametrize("log", LOGS)
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_whole_record_is_read_and_the_debris_beside_it_is_reported(home, log, damage):
    pattern, lost = DAMAGE[damage]
    damage_last_line(LOGS[log](home), pattern)
    assert said(home) == [("user", DECISION)]
    problems = past.load(home).problems
    assert [f"skipped {lost} record" in problem for problem in problems] == [True] * bool(lost)


@pytest.mark.parametrize("damage", DAMAGE)
def test_the_scan_finds_a_directory_beside_debris(damage):
    line = DAMAGE[damage][0] % encoded({"cwd": "/a", "project": "/b"}) + b"\n"
    assert list(read_directories(io.BytesIO(line), 0)) == [(["/a"], len(line))]
    assert [path for path, *_ in read_launches(io.BytesIO(line), 0) if path] == ["/b"]


def test_wherever_a_record_is_cut_nothing_nested_in_it_is_taken_for_a_record():
    nested = user("not said", cwd="/elsewhere", sessionId="a")
    outer = {"type": "progress", "data": nested, "list": [nested, nested], "text": '{"a":{'}
    whole, following = encoded(outer | {"quoted": json.dumps(nested)}), user(DECISION)
    for cut in range(1, len(whole)):
        head, tail = whole[:cut], whole[cut:]
        for part in (head, head + b"\n", tail + b"\n", b"\0" + tail + b"\n"):
            assert records(part) == []
        found = records(head + encoded(following) + b"\n")
        could_be_nested = head.endswith((b":", b"[", b"},"))
        assert found == [following] or could_be_nested and found == []


def test_damage_is_reported_at_every_run_until_the_file_is_mended(home):
    file = claude(home, "a", DECISION)
    clean = file.read_bytes()
    file.write_bytes(clean + TORN + b"\n")
    expected = [f"~/{file.relative_to(home.path)}: skipped 1 record (damaged or too large)"]
    assert home.json("sessions")["problems"] == past.load(home).problems == expected
    claude(home, "a", "and one more thing")
    assert past.load(home).problems == expected
    file.write_bytes(clean)
    assert past.load(home).problems == []


def test_a_filtered_list_names_the_damage_of_only_its_own_sessions(home):
    for project in ("shop", "blog"):
        file = claude(home, project, DECISION, project=project)
        file.write_bytes(file.read_bytes() + TORN + b"\n")
    [problem] = home.json("sessions", "--here", cwd=home.workspace("shop"))["problems"]
    assert "shop.jsonl" in problem


def test_a_last_line_that_is_still_being_written_is_no_problem(home):
    file = claude(home, "a", DECISION)
    file.write_bytes(file.read_bytes() + TORN)
    assert past.load(home).problems == []


def test_reading_a_damaged_log_in_any_steps_equals_reading_it_at_once(home):
    file = claude(home, "a", DECISION)
    record = file.read_bytes().rstrip()
    whole = b"".join(pattern % record + b"\n" for pattern, _ in DAMAGE.values())
    ends = [at + 1 for at, byte in enumerate(whole) if byte == ord("}")]
    for cut in sorted([*random.Random(1).sample(range(len(whole)), 30), *ends, len(whole)]):
        file.write_bytes(whole[:cut])
        assert past.sessions(home) == past.sessions(home, keep=False)
        assert past.load(home).problems == past.load(home, keep=False).problems
    assert past.sessions(home)["a"].prompts == len(DAMAGE)


@pytest.mark.parametrize("size", [3 << 20, jsonl.LONGEST_LINE + 1])
def test_a_record_survives_a_huge_torn_one_before_it(home, size):
    damage_last_line(claude(home, "a", DECISION), b'{"text":"' + b"x " * (size // 2) + b"%s")
    assert said(home) == [("user", DECISION)]


@pytest.mark.parametrize("piece", [b'{"a":', b'{"a":"', b'{"a":x}', b"{ ", b'{"', b"\0 ", b"\\"])
def test_a_line_of_nothing_but_debris_takes_linear_time(piece):
    began = time.process_time()
    assert records(piece * 100_000 + b"\n") == []
    assert time.process_time() - began < 10
