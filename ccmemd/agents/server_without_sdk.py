"""What answers when the SDK is missing. A client shows a server that exits only as "failed"."""

import json
import sys

from .. import __version__
from ..claude import jsonl
from .plugin_files import SERVER

_NO_SUCH_METHOD = {"code": -32601, "message": "Method not found"}


def refuse_calls(why: str) -> None:
    """Until stdin closes. It offers `recall` alone, and every call is a tool error."""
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
    for request in map(jsonl.parse, sys.stdin.buffer):
        if "id" in request and (method := str(request.get("method", ""))):
            answer = (
                {"result": results[method]} if method in results else {"error": _NO_SUCH_METHOD}
            )
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | answer), flush=True)
