"""A stand-in for the MCP server that tells the client why the real one cannot start.

Of a server that exits, a client shows only that it "failed".
"""

import json
import sys

from .. import __version__
from ..claude import jsonl
from .plugin_files import SERVER

_NO_SUCH_METHOD = {"code": -32601, "message": "Method not found"}


def refuse_calls(why: str) -> None:
    """Offer `recall` alone, and answer every call with a tool error, until stdin closes."""
    tool = {
        "name": "recall",
        "description": f"Search past conversations and memory notes. Unavailable: {why}",
        "inputSchema": {"type": "object"},
        "annotations": {"readOnlyHint": True},
    }
    results: dict[str, object] = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": SERVER, "version": __version__},
            "instructions": f"If past conversations are needed, tell the user that {why}",
        },
        "ping": {},
        "tools/list": {"tools": [tool]},
        "tools/call": {"content": [{"type": "text", "text": why}], "isError": True},
    }
    for line in sys.stdin.buffer:
        request = jsonl.parse(line)
        method = str(request.get("method", ""))
        if "id" not in request or not method:
            continue
        answer = {"jsonrpc": "2.0", "id": request["id"]}
        if method in results:
            answer["result"] = results[method]
        else:
            answer["error"] = _NO_SUCH_METHOD
        print(json.dumps(answer), flush=True)
