"""An MCP server on stdio with Titan's two tools and its traps: `stand_in_titan.py STATE [PREFIX]`.

It speaks the protocol itself, as servers before the SDK's version 2 do, and so starts at once.
STATE is a JSON file. Its `script` lists what the coming stores do; by default they work.
"""

import json
import os
import signal
import sys
from pathlib import Path

STATE = Path(sys.argv[1])
PREFIX = "".join(sys.argv[2:])
# What is kept when the model finds nothing, and, with no flag on it, when it answers in prose.
FILLER = {"fallback": ["Outcome: done."], "prose": ["<role> You are reading.", "Be brief."]}


def store_trace_packet(state, goal, thoughts, outcome, session_id, event_id):
    state["calls"].append(f"store {event_id}")
    if event_id in state["events"]:
        return {"stored": False, "memory_status": "duplicate", "ingest": {"status": "duplicate"}}
    state["events"].append(event_id)  # used up, whatever happens next
    state["packets"].append({"goal": goal, "thoughts": thoughts, "outcome": outcome})
    act = state["script"].pop(0) if state["script"] else "work"
    if act == "error":
        raise ValueError("the model is down")
    if act not in ("empty", "lose", "kill-before"):
        # A model rewrites the packet, and the tags do not survive.
        for text in FILLER.get(act, [thoughts.partition("] ")[2]]):
            memory = {"text": text, "session_id": session_id, "source_event_ids": [event_id]}
            state["memories"].append(memory | {"fallback_generated": act == "fallback"})
    if act.startswith(("kill", "crash")):
        STATE.write_text(json.dumps(state))
        if act.startswith("kill"):
            os.kill(os.getppid(), signal.SIGKILL)  # the sync that started this server
        sys.exit("out of memory")
    counts = {"stored_memories": int(act != "empty"), "fallback_memories": int(act == "fallback")}
    return {"stored": True, "memory_status": "stored", "ingest": {"status": "ingested"} | counts}


def query_memories(state, query, session_id, limit):
    state["calls"].append("query")
    found = [memory for memory in state["memories"] if memory["session_id"] == session_id]
    if query:  # a search gives one memory of a packet, and loses the flag
        best = {m["source_event_ids"][0]: m | {"fallback_generated": None} for m in found}
        found = [] if state.get("strict_search") else list(best.values())
    return {"memories": found[:limit]}


TOOLS = {PREFIX + tool.__name__: tool for tool in (store_trace_packet, query_memories)}


def call(name, arguments, **_):
    state = json.loads(STATE.read_text())
    state["model_key"] = os.environ.get("MODEL_KEY")
    try:
        text, is_error = json.dumps(TOOLS[name](state, **arguments)), False
    except ValueError as error:
        text, is_error = str(error), True
    STATE.write_text(json.dumps(state))
    return {"content": [{"type": "text", "text": text}], "isError": is_error}


def answer(method, parameters):
    if method == "initialize":
        server = {"name": "stand-in", "version": "1"}
        return {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": server,
        }
    if method == "tools/list":
        return {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in TOOLS]}
    return call(**parameters)


print("starting up, on stdout, where it does not belong", flush=True)
for line in sys.stdin:
    if "id" in (request := json.loads(line)):
        result = answer(request["method"], request.get("params"))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
