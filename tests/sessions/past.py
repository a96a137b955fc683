"""Invented transcripts, in the shapes that the agents write."""

import json

from ccmemd.claude.names import encode
from ccmemd.sessions import catalog

KEY = "sk-" + "ant-q7Zt4Lw9Rb2Xn6Kd8Vm3Hs5Jc1Fy0Gp4Ue7Ta"
DECISION = "We decided to use Postgres for the job queue."


def stamp(day):
    return f"2026-03-{day:02}T10:00:00.000Z"


def append(file, *records):
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a") as stream:
        stream.writelines(json.dumps(record) + "\n" for record in records)
    return file


def user(content, **extra):
    return {"type": "user", "message": {"role": "user", "content": content}} | extra


def agent(text, **extra):
    content = [{"type": "text", "text": text}]
    return {"type": "assistant", "message": {"role": "assistant", "content": content}} | extra


def claude(home, name, *records, project="shop", day=1, root=None):
    """A string stands for a prompt."""
    cwd = str(home.work / project)
    common = {"cwd": cwd, "sessionId": name, "timestamp": stamp(day)}
    lines = (common | (user(one) if isinstance(one, str) else one) for one in records)
    return append((root or home.root) / "projects" / encode(cwd) / f"{name}.jsonl", *lines)


def message(role, text):
    kind = "output_text" if role == "assistant" else "input_text"
    return {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}


def rollout(home, name):
    return home.path / f".codex/sessions/2026/03/01/rollout-2026-03-01T10-00-00-{name}.jsonl"


def codex(home, name, *items, project="shop", day=1):
    meta = {"type": "session_meta", "payload": {"id": name, "cwd": str(home.work / project)}}
    records = [meta]
    for item in items:
        item = message("user", item) if isinstance(item, str) else item
        records.append(item if "payload" in item else {"type": "response_item", "payload": item})
    return append(rollout(home, name), *({"timestamp": stamp(day)} | one for one in records))


def old_codex(home, name, *prompts, day=1):
    header = {"id": name, "timestamp": stamp(day), "instructions": None}
    messages = (message("user", prompt) for prompt in prompts)
    return append(rollout(home, name), header, {"record_type": "state"}, *messages)


def load(home, **options):
    return catalog.load(None, **options)


def sessions(home, **options):
    return {found.session.id: found.session for found in load(home, **options).found}


def manifest_of(home, name="memory-sync"):
    return home.path / f".titan/imports/{name}/manifest.jsonl"
