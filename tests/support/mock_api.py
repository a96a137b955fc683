#!/usr/bin/env python3
"""Tiny stand-in for the Messages API, then run a command against it.

usage: mock_api.py PORT COMMAND [ARG...]     (normally via run-claude)

The user's prompt picks the reply:
  remember            Write a topic file and MEMORY.md into the memory directory
  steps:<json list>   play [[tool, input], ...] in order; {MEM} = memory directory
                      It may follow other lines of the prompt; script() writes one.
  anything else       answer "ok"
Every request body is appended to $MOCK_LOG (JSON lines) when that is set.
"""

import json
import os
import re
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NOTE = (
    "---\nname: build-tool\ndescription: Which build tool this project uses\n"
    "metadata:\n  type: project\n---\n\nBuilds run with make. See [[test-runner]].\n"
)
REMEMBER = [
    ["Write", {"file_path": "{MEM}/build-tool.md", "content": NOTE}],
    [
        "Write",
        {
            "file_path": "{MEM}/MEMORY.md",
            "content": "- [Build tool](build-tool.md) \u2014 builds run with make\n",
        },
    ],
]


def script(*calls, saying=""):
    """A prompt that has the model make these calls, each a tool's name and its input.

    Any tool will do, an MCP server's too. Give one to the Agent tool to script a subagent.
    """
    return f"{saying}\nsteps:{json.dumps(calls)}".lstrip()


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def memory_dir(req):
    parts = blocks(req.get("system")) + [b for m in req["messages"] for b in blocks(m["content"])]
    found = re.search(r"memory[^`\n]* at `([^`]+)`", "\n".join(b.get("text", "") for b in parts))
    return found.group(1).rstrip("/") if found else None


def reply(req):
    steps, done = [], 0
    for message in req["messages"]:
        for block in blocks(message["content"]):
            text = block.get("text", "").strip()
            if block["type"] == "tool_use":
                done += 1
            elif message["role"] == "user" and text == "remember":
                steps, done = REMEMBER, 0
            elif message["role"] == "user" and (found := re.search(r"(?m)^steps:(.*)", text)):
                steps, done = json.JSONDecoder().raw_decode(text, found.start(1))[0], 0
    mem = memory_dir(req)
    if req.get("tools") and done < len(steps):
        name, args = steps[done]
        args = json.dumps(args)
        if mem or "{MEM}" not in args:
            args = args.replace("{MEM}", json.dumps(mem or "")[1:-1])
            return (
                {
                    "type": "tool_use",
                    "id": "toolu_" + uuid.uuid4().hex[:24],
                    "name": name,
                    "input": {},
                },
                {"type": "input_json_delta", "partial_json": args},
                "tool_use",
            )
    return (
        {"type": "text", "text": ""},
        {"type": "text_delta", "text": f"ok memory={mem}"},
        "end_turn",
    )


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def send(self, status, kind, body):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def do_GET(self):
        self.send(404, "application/json", "")

    do_HEAD = do_GET

    def do_POST(self):
        req = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.path.split("?")[0].endswith("/messages"):
            return self.send(200, "application/json", '{"input_tokens": 1}')
        if os.environ.get("MOCK_LOG"):
            with open(os.environ["MOCK_LOG"], "a") as log:
                print(json.dumps(req), file=log)
        start, delta, stop = reply(req)
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {
            "id": "msg_" + uuid.uuid4().hex[:24],
            "type": "message",
            "role": "assistant",
            "model": req["model"],
            "content": [],
            "stop_reason": None,
            "usage": usage,
        }
        if not req.get("stream"):
            message.update(content=[{"type": "text", "text": "ok"}], stop_reason="end_turn")
            return self.send(200, "application/json", json.dumps(message))
        events = [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": start},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
            {"type": "message_stop"},
        ]
        self.send(
            200,
            "text/event-stream",
            "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events),
        )
        return None


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.exit(subprocess.call(sys.argv[2:]))
