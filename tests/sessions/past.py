"""Invented transcripts, in the shapes that the agents write."""

import itertools
import json

from ccmemd.claude.names import encode
from ccmemd.sessions import catalog

KEY = "sk-" + "ant-q7Zt4Lw9Rb2Xn6Kd8Vm3Hs5Jc1Fy0Gp4Ue7Ta"
DECISION = "We decided to use Postgres for the job queue."
_CALLS = itertools.count()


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


def call(name, tool, **arguments):
    block = {"type": "tool_use", "id": name, "name": tool, "input": arguments}
    return {"type": "assistant", "message": {"role": "assistant", "content": [block]}}


def result(name, text, is_error=False):
    block = {"type": "tool_result", "tool_use_id": name, "content": text, "is_error": is_error}
    return user([block])


def used(tool, output="", is_error=False, **arguments):
    """A call and its result."""
    name = f"toolu_{next(_CALLS)}"
    return [call(name, tool, **arguments), result(name, output, is_error)]


def ran(command, output="", is_error=False, **arguments):
    return used("Bash", output, is_error, command=command, **arguments)


def subagent(transcript, *records, name="a1", day=1):
    """Writes the transcript of a subagent of that session."""
    common = {"isSidechain": True, "sessionId": transcript.stem, "timestamp": stamp(day)}
    file = transcript.with_suffix("") / f"subagents/agent-{name}.jsonl"
    return append(file, *(common | record for record in records))


def turns(home, name):
    return [(turn["role"], turn["text"]) for turn in home.json("sessions", name)["turns"]]


def claude(home, name, *records, project="shop", day=1, root=None):
    """A string stands for a prompt."""
    cwd = str(home.work / project)
    common = {"cwd": cwd, "sessionId": name, "timestamp": stamp(day)}
    lines = (common | (user(one) if isinstance(one, str) else one) for one in records)
    return append((root or home.root) / "projects" / encode(cwd) / f"{name}.jsonl", *lines)


def message(role, text):
    kind = "output_text" if role == "assistant" else "input_text"
    return {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}


def codex_call(name, arguments, output, kind="function_call"):
    key = "input" if isinstance(arguments, str) else "arguments"
    given = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return [
        {"type": kind, "name": name, key: given, "call_id": "c"},
        {"type": f"{kind}_output", "call_id": "c", "output": output},
    ]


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
