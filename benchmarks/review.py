"""A week of changes: two in each store, made by sessions while a daemon watches."""

import contextlib
import json
import sqlite3
import subprocess
import time
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from . import home
from .bench import PROGRAM, Bench, Figure, at_most, side_by_side, wait_until


def play_a_week(bench: Bench) -> int:
    """Make the changes, wait until the running daemon has them all, and return their number."""
    bench.command(bench.program, "review", "--done")()
    for number in range(bench.stores):
        _play_session(home.store(bench.home, number), home.workspace(bench.home, number))
    changes = 2 * bench.stores
    uri = f"file:{bench.data}/index.db?mode=ro"
    with contextlib.closing(sqlite3.connect(uri, uri=True)) as index:
        query = "SELECT sum(changes) FROM backlogs"
        wait_until(lambda: index.execute(query).fetchall() == [(changes,)])
    return changes


def week_of_changes(bench: Bench) -> Iterator[Figure]:
    """Beside a running daemon. It leaves the changes in the stores, marked as seen."""
    changes = play_a_week(bench)
    command = [PROGRAM, "review", "--json"]
    shown = subprocess.run(command, env=bench.env, capture_output=True, check=True).stdout
    named = sum(item["session"] is not None for item in json.loads(shown))
    yield Figure("Changes with their session", f"{named:,} of {changes:,}", "all", named == changes)
    took = side_by_side({"review": bench.command(PROGRAM, "review", "--diff")}, 7)
    yield at_most("`review` of two changes a store", took["review"], "s", 1)
    bench.command(PROGRAM, "review", "--done")()


def _play_session(store: Path, workspace: Path) -> None:
    session = str(uuid.uuid4())
    edited = (store / "note-1.md").read_text() + "It also holds on Fridays.\n"
    with open(store.with_name(f"{session}.jsonl"), "w", buffering=1) as transcript:

        def record(kind: str, content: object) -> None:
            at = datetime.fromtimestamp(time.time(), UTC).isoformat()
            fields = {"type": kind, "timestamp": at, "sessionId": session, "cwd": str(workspace)}
            print(json.dumps(fields | {"message": {"content": content}}), file=transcript)

        record("user", "Remember what we learned today")
        for file, text in (("note-1.md", edited), ("lesson.md", "A lesson.\n" * 10)):
            call = uuid.uuid4().hex
            asked = {"file_path": str(store / file), "content": text}
            record("assistant", [{"type": "tool_use", "id": call, "name": "Write", "input": asked}])
            (store / file).write_text(text)
            record("user", [{"type": "tool_result", "tool_use_id": call}])
