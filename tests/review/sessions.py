"""Sessions that write notes and record it as Claude Code does, for tests that need many."""

import json
import time
import uuid
from datetime import UTC, datetime


def reviewed(ccmemd, *arguments):
    """`review --json`, by file."""
    return {item["file"]: item for item in json.loads(ccmemd("review", "--json", *arguments).raw)}


def waiting(ccmemd):
    return json.loads(ccmemd("status", "--json").raw)["unreviewed"]


def changed_lines(item):
    return [line for line in item["diff"].splitlines() if line[0] in "+-"]


class ScriptedSession:
    def __init__(self, home, workspace, prompt, title=None):
        self.file = home.transcript(workspace)
        self.id, self._cwd = self.file.stem, str(home.work / workspace)
        self.say(prompt)
        if title:
            self.record({"type": "ai-title", "aiTitle": title})

    def record(self, record):
        now = datetime.fromtimestamp(time.time(), UTC).isoformat(timespec="milliseconds")
        common = {"timestamp": now, "sessionId": self.id, "cwd": self._cwd}
        with self.file.open("a") as stream:
            stream.write(json.dumps(common | record) + "\n")

    def say(self, text, **fields):
        self.record({"type": "user", "message": {"content": text}} | fields)

    def ask(self, tool, path, **arguments):
        block = {"type": "tool_use", "id": (call := uuid.uuid4().hex), "name": tool}
        block["input"] = {"file_path": str(path)} | arguments
        self.record({"type": "assistant", "message": {"content": [block]}})
        return call

    def answer(self, call, **fields):
        self.say([{"type": "tool_result", "tool_use_id": call, "content": ""} | fields])

    def write(self, path, content):
        call = self.ask("Write", path, content=content)
        path.write_text(content)
        self.answer(call)
