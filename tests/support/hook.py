"""Feeding the hook the events that Claude Code sends."""

import json
import uuid
from pathlib import Path
from typing import NamedTuple


class Said(NamedTuple):
    """Each is empty if the hook said nothing of that kind."""

    for_user: str = ""
    for_model: str = ""
    refusal: str = ""
    question: str = ""


SILENCE = Said()


class Session:
    """A session in a folder. Its tools act on real files, and run the hook as the client does."""

    def __init__(self, home, folder, *, env=None):
        self.home = home
        self.folder = folder
        self.id = str(uuid.uuid4())
        self.env = {"CCMEMD_DEBUG": "1", "CLAUDE_PROJECT_DIR": str(folder)} | (env or {})

    def send(self, name, **fields):
        event = {"hook_event_name": name, "session_id": self.id, "cwd": str(self.folder)} | fields
        result = self.home.run("hook", input=json.dumps(event), env=self.env)
        answer = json.loads(result.stdout or "{}")
        specific = answer.get("hookSpecificOutput", {"hookEventName": name})
        assert specific["hookEventName"] == name
        reason = specific.get("permissionDecisionReason", "")
        return Said(
            answer.get("systemMessage", ""),
            specific.get("additionalContext", ""),
            reason if specific.get("permissionDecision") == "deny" else "",
            reason if specific.get("permissionDecision") == "ask" else "",
        )

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def read(self, path, **fields):
        call = _call("Read", path) | fields
        return self.send("PostToolUse", **call, tool_response={"type": "text"})

    def write(self, path, text):
        """Returns the refusal, or else writes the file and returns what was said after that."""
        return self._change(Path(path), text, _call("Write", path, content=text))

    def edit(self, path, old, new):
        text = Path(path).read_bytes().decode().replace(old, new, 1)
        return self._change(Path(path), text, _call("Edit", path, old_string=old, new_string=new))

    def _change(self, path, text, call):
        before = self.send("PreToolUse", **call)
        if before != SILENCE:
            assert before.refusal or before.question
            return before
        original = path.read_bytes().decode() if path.exists() else None
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return self.send("PostToolUse", **call, tool_response={"originalFile": original})


def _call(tool, path, **arguments):
    return {
        "tool_name": tool,
        "tool_use_id": f"toolu_{uuid.uuid4().hex}",
        "tool_input": {"file_path": str(path), **arguments},
    }
