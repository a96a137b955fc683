"""The benchmark home: `python -m benchmarks.home FOLDER [STORES]`.

Each store has ten 2 KB notes and a MEMORY.md, three 50 KB transcripts and twenty lines of prompt
history. Workspaces lie in 20 parent folders, and a tenth are gone.
"""

import json
import random
import sys
import time
import uuid
from pathlib import Path

from ccmemd.claude.names import encode

_SYLLABLES = [consonant + vowel for consonant in "bdkmt" for vowel in "aeiou"]
_COMMON = ["the", "a", "to", "of", "and", "we", "use", "build", "test", "deploy", "cache", "always"]
_TYPES = ("user", "feedback", "project", "reference")


class _Prose:
    def __init__(self) -> None:
        self.random = random.Random(1)
        rare = ["".join(self.random.choices(_SYLLABLES, k=3)) for _ in range(5000)]
        words = self.random.choices(_COMMON * 300 + rare, k=600_000)
        self._lines = [" ".join(words[at : at + 12]) + "." for at in range(0, len(words), 12)]

    def text(self, size: int) -> str:
        return "\n".join(self.random.choices(self._lines, k=size // 50 + 2))[:size]


def workspace(home: Path, number: int) -> Path:
    return home / "src" / f"group{number % 20}" / f"my-app{number}"


def store(home: Path, number: int) -> Path:
    return home / ".claude/projects" / encode(str(workspace(home, number))) / "memory"


def is_gone(number: int) -> bool:
    return (number + number // 20) % 10 == 9


def build(home: Path, stores: int = 1000) -> None:
    prose = _Prose()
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
        sessions = [str(uuid.UUID(int=prose.random.getrandbits(128))) for _ in range(3)]
        for session in sessions:
            memory.with_name(f"{session}.jsonl").write_text(_transcript(prose, path, session, now))
        for line in range(20):
            prompt = {"display": prose.text(60), "pastedContents": {}, "project": str(path)}
            history.append(prompt | {"timestamp": int(now * 1000), "sessionId": sessions[line % 3]})
    (home / ".claude/history.jsonl").write_text("".join(json.dumps(r) + "\n" for r in history))


def _transcript(prose: _Prose, path: Path, session: str, now: float) -> str:
    stamp = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(now))
    common = {"cwd": str(path), "sessionId": session, "version": "2.1.358", "timestamp": stamp}
    records: list[dict[str, object]] = [{"type": "queue-operation", "sessionId": session}] * 2
    for _ in range(10):
        result = {"type": "tool_result", "tool_use_id": "toolu_1", "content": prose.text(3200)}
        for role, content in (
            ("user", prose.text(200)),
            ("user", [result]),
            ("assistant", [{"type": "text", "text": prose.text(800)}]),
        ):
            records.append({"type": role, "message": {"role": role, "content": content}, **common})
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)


if __name__ == "__main__":
    build(Path(sys.argv[1]).resolve(), *map(int, sys.argv[2:]))
