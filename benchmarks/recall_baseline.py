"""Plain FTS5 over everything in the transcripts, which recall has to beat.

It gets recall's stemming, stop words and chunks, prints a repeated text once, and spends none of
its budget on saying where a text is from.
"""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from ccmemd.claude import jsonl
from ccmemd.search import fts
from ccmemd.text.chunking import chunks
from ccmemd.text.tokens import estimate
from ccmemd.text.words import FUNCTION_WORDS

_LENGTH = 700
_CANDIDATES = 50
# These hold ids, pictures and ciphertext, which would only take up room on the page.
_BOOKKEEPING = frozenset({
    "uuid", "parentUuid", "leafUuid", "sessionId", "requestId", "messageId", "agentId", "id",
    "tool_use_id", "toolUseID", "parentToolUseID", "sourceToolAssistantUUID", "call_id",
    "timestamp", "cwd", "version", "gitBranch", "slug", "userType", "type", "role", "model",
    "usage", "stop_reason", "signature", "encrypted_content", "source", "base64", "image_url",
})  # fmt: skip


class PlainSearch:
    def __init__(self, home: Path) -> None:
        self._connection = sqlite3.connect(":memory:")
        self._connection.execute(f"CREATE VIRTUAL TABLE words USING fts5(text, {fts.TOKENIZE})")
        self._texts = list(dict.fromkeys(_every_chunk(home)))
        rows = enumerate(map(fts.searchable, self._texts))
        self._connection.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", rows)

    def page(self, question: str, budget: int) -> str:
        """The texts that BM25 ranks highest, as many as fit."""
        spaced, runs = fts.terms([question])
        words = [word for word in spaced if word.strip("?.,").lower() not in FUNCTION_WORDS]
        words += [run[start : start + 2] for run in runs for start in range(len(run) - 1)]
        query = f"SELECT rowid FROM words(?) ORDER BY rank LIMIT {_CANDIDATES}"
        page = ""
        for (row,) in self._connection.execute(query, [fts.query(words, any_word=True)]):
            longer = f"{page}{self._texts[row]}\n"
            if estimate(longer) <= budget:
                page = longer
        return page


def _every_chunk(home: Path) -> Iterator[str]:
    for folder in (".claude/projects", ".codex/sessions"):
        for file in sorted((home / folder).rglob("*.jsonl")):
            for line in file.read_bytes().splitlines():
                text = "\n".join(dict.fromkeys(_strings_in(jsonl.parse(line))))
                yield from chunks(text, _LENGTH)


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _strings_in(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key not in _BOOKKEEPING:
                yield from _strings_in(item)
