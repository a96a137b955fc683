"""A made-up home whose clock can be moved, and the things that people do in one."""

import json
import os
import shutil
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

from ccmemd import config
from ccmemd.claude.names import encode
from ccmemd.index.database import Index
from ccmemd.index.scan.scanner import Scanner
from ccmemd.refresh import followers

_VARIABLES = ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME")


def scan_at(moment: float) -> None:
    """A real scan, which takes that moment for the present."""
    with mock.patch("time.time", lambda: moment), Index() as index:
        settings = config.load()
        for _ in Scanner(index, settings).everything():
            pass
        for _ in followers.after_scan(index, settings):
            pass


class Stage:
    """It becomes this process's home, so that nothing touches the real one."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.now = time.time()
        os.environ["HOME"] = str(home)
        for name in (*_VARIABLES, "CLAUDE_CODE_REMOTE_MEMORY_DIR"):
            os.environ.pop(name, None)
        self._write(home / ".config/ccmemd/config.toml", "[notify]\ndesktop = false\n")

    def session(self, workspace: str) -> None:
        """An absolute workspace is on a drive that no scan sees, and is not created."""
        if not os.path.isabs(workspace):
            (self.home / workspace).mkdir(parents=True, exist_ok=True)
        message = {"role": "user", "content": "Carry on where we left off."}
        record = {"type": "user", "cwd": str(self.home / workspace), "message": message}
        transcript = self._store(workspace).with_name(f"{uuid.uuid4()}.jsonl")
        self._write(transcript, json.dumps(record) + "\n")

    def remember(self, workspace: str, name: str, fact: str) -> None:
        store = self._store(workspace)
        head = f"---\nname: {name}\ndescription: {fact}\ntype: project\n---\n"
        self._write(store / f"{name}.md", f"{head}{fact}\n\nNoted on {time.ctime(self.now)}.\n")
        stems = sorted(note.stem for note in store.glob("*.md") if note.name != "MEMORY.md")
        self._write(store / "MEMORY.md", "".join(f"- [{s}]({s}.md)\n" for s in stems))

    def converse(self, workspace: str, prompt: str, answer: str, name: str, fact: str) -> None:
        """A session in which Claude answers, and writes a note with its Write tool."""
        self.remember(workspace, name, fact)
        note, session = self._store(workspace) / f"{name}.md", str(uuid.uuid4())
        written = {"file_path": str(note), "content": note.read_text()}
        turns = [
            ("user", prompt),
            ("assistant", [{"type": "text", "text": answer}]),
            ("assistant", [{"type": "tool_use", "id": "1", "name": "Write", "input": written}]),
            ("user", [{"type": "tool_result", "tool_use_id": "1"}]),
        ]
        at = datetime.fromtimestamp(self.now, UTC).isoformat()
        common = {"sessionId": session, "cwd": str(self.home / workspace), "timestamp": at}
        records = (common | {"type": who, "message": {"content": said}} for who, said in turns)
        lines = "".join(json.dumps(record) + "\n" for record in records)
        self._write(self._store(workspace).with_name(f"{session}.jsonl"), lines)

    def drop_entries(self, workspace: str, number: int) -> None:
        """The last lines of MEMORY.md go, as when two sessions write it at once."""
        index = self._store(workspace) / "MEMORY.md"
        self._write(index, "".join(index.read_text().splitlines(keepends=True)[:-number]))

    def move(self, workspace: str, to: str) -> None:
        (self.home / to).parent.mkdir(parents=True, exist_ok=True)
        (self.home / workspace).rename(self.home / to)

    def delete(self, workspace: str) -> None:
        shutil.rmtree(self.home / workspace)

    def delete_store(self, workspace: str) -> None:
        shutil.rmtree(self._store(workspace))

    def _store(self, workspace: str) -> Path:
        return self.home / ".claude/projects" / encode(str(self.home / workspace)) / "memory"

    def _write(self, file: Path, text: str) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        os.utime(file, (self.now, self.now))
