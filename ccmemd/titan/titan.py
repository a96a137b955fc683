"""Titan's two tools, over MCP on stdio."""

import contextlib
import logging
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from typing import IO, Any

from ..claude import fields, jsonl
from ..claude.jsonl import Record
from ..errors import Failure, explain
from ..secrets.conversations import redact
from ..text.display import shorten
from .packets import Packet

_STORE, _QUERY = "store_trace_packet", "query_memories"
_START_TIMEOUT = 60
_CALL_TIMEOUT = 600  # a store waits for Titan's model
_HOW_TO_GET_IT = (
    "Install it from https://github.com/kuwosaad/titan-pi-memory (with 'mcp<2'),",
    "or set sync.titan_command. `ccmemd sync --dry-run` works without it.",
)


class TitanRefused(Exception):
    """Titan answered, with an error."""


class TitanSilent(Failure):
    """Titan did not answer, so the fate of the call is unknown."""


class Titan:
    def __init__(self, portal: Any, client: Any, log: IO[str]) -> None:
        self._portal, self._client, self._log = portal, client, log
        try:
            offered = {tool.name for tool in self._ask(client.list_tools).tools}
        except TitanRefused:
            offered = set()
        self._names = {t: t if t in offered else f"titan_{t}" for t in (_STORE, _QUERY)}
        if missing := [tool for tool, name in self._names.items() if name not in offered]:
            raise Failure(f"that MCP server is not Titan: it has no {missing[0]}", *_HOW_TO_GET_IT)

    def store(self, packet: Packet, attempt: int) -> Record:
        text = {"goal": packet.goal, "thoughts": packet.thoughts, "outcome": packet.outcome}
        ids = {"session_id": packet.session_id, "event_id": packet.event_id(attempt)}
        return self._call(_STORE, text | ids)

    def memories(self, packet: Packet) -> list[str]:
        """What Titan gives back of this packet, matched by id since its model rewrites the text."""
        found = self._query(packet, packet.goal)
        # A search drops what it finds too unlike the query, and leaves this flag null. With no
        # query, Titan lists the whole session, flags included.
        if not found or any(memory.get("fallback_generated", False) is None for memory in found):
            found = self._query(packet, "")
        filler_events = [memory.get("source_event_ids") for memory in found if _is_filler(memory)]
        return [
            fields.text(m.get("text"))
            for m in found
            if m.get("source_event_ids") not in filler_events
        ]

    def _query(self, packet: Packet, query: str) -> list[Record]:
        answer = self._call(_QUERY, {"query": query, "session_id": packet.session_id, "limit": 100})
        return [one for one in fields.tables(answer.get("memories")) if _came_from(one, packet)]

    def _call(self, tool: str, arguments: Record) -> Record:
        result = self._ask(self._client.call_tool, self._names[tool], arguments, _CALL_TIMEOUT)
        text = fields.text(getattr(next(iter(result.content), None), "text", ""))
        if result.is_error or not (answer := jsonl.parse(text.encode())):
            raise TitanRefused(_safe(text) or "an empty answer")
        return answer

    def _ask(self, method: Any, *arguments: object) -> Any:
        from mcp import MCPError, types

        try:
            return self._portal.call(method, *arguments)
        except Exception as error:
            is_silence = (types.CONNECTION_CLOSED, types.REQUEST_TIMEOUT)
            if isinstance(error, MCPError) and error.code not in is_silence:
                raise TitanRefused(_safe(error.message)) from None
            cause = f"Titan stopped answering: {_why(error, self._log)}"
            advice = "Run the same command again; it carries on from here."
            raise TitanSilent(cause, advice) from None


def _is_filler(memory: Record) -> bool:
    """When its model finds nothing or answers in prose, Titan keeps the top of its own prompt."""
    is_prompt = fields.text(memory.get("text")).startswith("<role>")
    return is_prompt or bool(memory.get("fallback_generated"))


def _came_from(memory: Record, packet: Packet) -> bool:
    events = memory.get("source_event_ids")
    if isinstance(events, list) and events:
        return any(fields.text(event).startswith(packet.key) for event in events)
    return bool(memory) and memory.get("session_id") in (None, packet.session_id)


@contextlib.contextmanager
def connect(command: Sequence[str]) -> Iterator[Titan]:
    if not command or not shutil.which(command[0]):
        name = command[0] if command else "sync.titan_command is empty, so it"
        raise Failure(f"Titan is needed, but {name} was not found", *_HOW_TO_GET_IT)
    from anyio.from_thread import start_blocking_portal
    from mcp import Client, StdioServerParameters
    from mcp.client.stdio import stdio_client

    logging.getLogger("mcp").addHandler(logging.NullHandler())  # or it prints tracebacks
    # By default the SDK passes on only a few variables, and Titan needs its model's key.
    server = StdioServerParameters(command=command[0], args=[*command[1:]], env=dict(os.environ))
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        start_blocking_portal() as portal,
    ):
        client = Client(
            stdio_client(server, log), mode="legacy", read_timeout_seconds=_START_TIMEOUT
        )
        session = portal.wrap_async_context_manager(client)
        try:
            session.__enter__()
        except Exception as error:
            raise Failure(f"Titan did not start: {_why(error, log)}", *_HOW_TO_GET_IT) from None
        try:
            yield Titan(portal, client, log)
        finally:
            # Given our own exception, the SDK's task groups would wrap it in a group.
            with contextlib.suppress(Exception):
                session.__exit__(None, None, None)


def _why(error: BaseException, log: IO[str]) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    # Not through the file's own position, which the server shares.
    size = os.fstat(log.fileno()).st_size
    tail = os.pread(log.fileno(), 4096, max(0, size - 4096)).decode(errors="replace")
    last_words = _safe(tail.strip().rpartition("\n")[2])
    return explain(error) + (f" ({last_words})" if last_words else "")


def _safe(text: str) -> str:
    return shorten(redact(text).text, 200)
