"""What the hook adds to a write in a store, as whole processes before and after it."""

import itertools
import json
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from . import home, transcripts
from .bench import PROGRAM, Bench, Figure, against, side_by_side

_LESSON = "Deploys wait for the cache, and the token is in the vault.\n"
_UNRELATED = "Ada is colour-blind. Never draw charts in crimson against emerald.\n"
_MANY_NOTES = 500
_ENTRY = "- [Deploys](deploys.md) — they wait for the cache\n"


def guarded_writes(bench: Bench) -> Iterator[Figure]:
    note = home.store(bench.home, 0) / "note-1.md"
    index = note.with_name("MEMORY.md")
    text = note.read_text()
    entries = index.read_text("utf-8")
    hooks = {
        "Guards before a write to a note": _hook(bench, "PreToolUse", note, text + _LESSON),
        "The same, to MEMORY.md": _hook(bench, "PreToolUse", index, entries + _ENTRY),
        "A refused clobber": _hook(bench, "PreToolUse", index, _ENTRY),
        "The hook after a write to a note": _hook(bench, "PostToolUse", note, text),
        "The same, after MEMORY.md": _hook(bench, "PostToolUse", index, entries),
    }
    typer = bench.command(sys.executable, "-c", "import typer")
    took = side_by_side({"typer": typer, **hooks}, rounds=31)
    for what in hooks:
        yield against(what, took[what], took["typer"], "`import typer`", 1.5)
    before, _, _, after, _ = (took[what] for what in hooks)
    yield against("Before and after together", before + after, took["typer"], "`import typer`", 1.5)
    yield from _in_a_large_store(bench)


def _in_a_large_store(bench: Bench) -> Iterator[Figure]:
    """After a write, the hook compares the note with all the others."""
    store = home.workspace(bench.home, 0) / ".claude/agent-memory/large"
    store.mkdir(parents=True)
    prose = transcripts.Prose()
    for number in range(_MANY_NOTES):
        (store / f"note-{number}.md").write_text(prose.text(2048))
    (store / "deploys.md").write_text(_LESSON)
    (store / "rival.md").write_text(_LESSON)
    (store / "charts.md").write_text(_UNRELATED)
    hooks = {
        f"After a new note among {_MANY_NOTES}, {outcome}": _hook(
            bench, "PostToolUse", store / file, "", is_new=True
        )
        for outcome, file in (("silent", "charts.md"), ("naming a rival", "rival.md"))
    }
    typer = bench.command(sys.executable, "-c", "import typer")
    took = side_by_side({"typer": typer, **hooks}, rounds=31)
    shutil.rmtree(store.parent)
    for what in hooks:
        yield against(what, took[what], took["typer"], "`import typer`", 1.5)


def _hook(
    bench: Bench, name: str, file: Path, text: str, *, is_new: bool = False
) -> Callable[[], object]:
    """One run of the hook. Each has an id and a text of its own, or it would count as a repeat."""
    numbers = itertools.count()

    def run() -> object:
        number = next(numbers)
        original = None if is_new else "".join(text.splitlines(keepends=True)[:-1])
        event = {
            "hook_event_name": name,
            "session_id": f"session {number}",
            "cwd": str(home.workspace(bench.home, 0)),
            "tool_name": "Write",
            "tool_use_id": f"{file.name} {len(text)} {number}",
            "tool_input": {"file_path": str(file), "content": f"{text}{number}\n"},
            "tool_response": {"originalFile": original},
        }
        return bench.command(PROGRAM, "hook", stdin=json.dumps(event).encode())()

    return run
