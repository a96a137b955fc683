"""The benchmark home: `python -m benchmarks.home FOLDER [STORES]`.

Each store has ten 2 KB notes and a MEMORY.md, three 50 KB transcripts and twenty lines of prompt
history. Workspaces lie in 20 parent folders, and a tenth are gone.
"""

import json
import sys
import time
from pathlib import Path

from ccmemd.claude.names import encode

from . import transcripts

_TYPES = ("user", "feedback", "project", "reference")


def workspace(home: Path, number: int) -> Path:
    return home / "src" / f"group{number % 20}" / f"my-app{number}"


def store(home: Path, number: int) -> Path:
    return home / ".claude/projects" / encode(str(workspace(home, number))) / "memory"


def is_gone(number: int) -> bool:
    return (number + number // 20) % 10 == 9


def build(home: Path, stores: int = 1000) -> None:
    prose = transcripts.Prose()
    history = []
    now = time.time()
    for number in range(stores):
        path = workspace(home, number)
        memory = store(home, number)
        (path.parent if is_gone(number) else path).mkdir(parents=True, exist_ok=True)
        memory.mkdir(parents=True)
        for note in range(10):
            head = f"---\nname: note-{note}\ndescription: About topic {note}\n"
            head += f"metadata:\n  type: {_TYPES[note % 4]}\n---\n\n"
            (memory / f"note-{note}.md").write_text(head + prose.text(2047 - len(head)) + "\n")
        lines = (f"- [Topic {note}](note-{note}.md) — about topic {note}\n" for note in range(10))
        (memory / "MEMORY.md").write_text("".join(lines), "utf-8")
        sessions = [prose.uuid() for _ in range(3)]
        for session in sessions:
            records = transcripts.lines(prose, path, session, now, 50_000)
            memory.with_name(f"{session}.jsonl").write_text("".join(records))
        for line in range(20):
            prompt = {"display": prose.text(60), "pastedContents": {}, "project": str(path)}
            history.append(prompt | {"timestamp": int(now * 1000), "sessionId": sessions[line % 3]})
    (home / ".claude/history.jsonl").write_text("".join(json.dumps(r) + "\n" for r in history))


if __name__ == "__main__":
    build(Path(sys.argv[1]).resolve(), *map(int, sys.argv[2:]))
