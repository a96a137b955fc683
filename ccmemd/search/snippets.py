"""The stretch of a text that best shows why it matched, with no secret in it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from .. import secrets
from . import fts
from .derived import in_memory

WIDTH = 160
_LEAD = 40
_MOST_HITS = 200
# FTS5 takes quadratic time to mark one row, so a long text goes in as several.
_CHUNK = re.compile(r".{1,4000}(?: |\Z)|.{4000}")

Span = tuple[int, int]


class Snippet(NamedTuple):
    text: str  # one line
    highlights: list[Span]

    def part(self, start: int, end: int) -> "Snippet":
        inside = ((a, b) for a, b in self.highlights if a < end and b > start)
        moved = [(max(a, start) - start, min(b, end) - start) for a, b in inside]
        return Snippet(self.text[start:end], moved)

    def pieces(self) -> list[tuple[str, bool]]:
        """The text in order, each piece with whether it matched."""
        edges = [0, *(edge for span in self.highlights for edge in span), len(self.text)]
        spans = enumerate(zip(edges, edges[1:], strict=False))
        return [(self.text[start:end], n % 2 == 1) for n, (start, end) in spans if start < end]


def snippet(text: str, words: Iterable[str], width: int = WIDTH) -> Snippet:
    return snippets([text], words, width)[0]


def snippets(texts: Iterable[str], words: Iterable[str], width: int = WIDTH) -> list[Snippet]:
    """Return a snippet of each text. A text without any of the words gives its beginning."""
    spaced, runs = fts.terms(words)
    # Redacted whole and first: a cut could leave half a secret that no pattern knows.
    lines = [" ".join(fts.normalised(secrets.redact(text)).split()) for text in texts]
    hits = _word_hits(lines, spaced)
    for line, found in zip(lines, hits, strict=True):
        found += [match.span() for run in runs for match in re.finditer(run, line)]
    return [_cut(line, _merged(found), width) for line, found in zip(lines, hits, strict=True)]


def _word_hits(lines: list[str], words: list[str]) -> list[list[Span]]:
    """FTS5 itself says where, so that stems and accents count just as they did in the search."""
    hits: list[list[Span]] = [[] for _ in lines]
    if not words:
        return hits
    spaced = enumerate(map(_without_cjk, lines))
    chunks = [(number, chunk) for number, line in spaced for chunk in _CHUNK.finditer(line)]
    with in_memory(f"CREATE VIRTUAL TABLE t USING fts5(line, {fts.TOKENIZE})") as connection:
        connection.executemany(
            "INSERT INTO t (rowid, line) VALUES (?, ?)",
            ((row, chunk[0]) for row, (_, chunk) in enumerate(chunks)),
        )
        # A line holds no line break, so one can mark both ends of a hit.
        marking = "SELECT rowid, highlight(t, 0, char(10), char(10)) FROM t(?)"
        for row, marked in connection.execute(marking, [" OR ".join(map(fts.phrase, words))]):
            number = chunks[row][0]
            position = chunks[row][1].start()
            for index, piece in enumerate(marked.split("\n")):
                if index % 2:
                    hits[number].append((position, position + len(piece)))
                position += len(piece)
    return hits


def _without_cjk(line: str) -> str:
    return line if line.isascii() else re.sub(fts.CJK_RUN, lambda run: " " * len(run[0]), line)


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged[:_MOST_HITS]


def _cut(line: str, hits: list[Span], width: int) -> Snippet:
    lead = min(_LEAD, width // 4)

    def variety(first: int) -> int:
        reach = hits[first][0] + width - lead
        return len({line[a:b].lower() for a, b in hits[first : first + 20] if b <= reach})

    anchor, anchor_end = hits[max(range(len(hits)), key=variety)] if hits else (0, 0)
    start = max(0, min(anchor - lead, len(line) - width))
    end = min(len(line), start + width)
    first_space = line.find(" ", start - 1, min(anchor, start + 20)) if start else -1
    if first_space >= 0:
        start = first_space + 1
    last_space = line.rfind(" ", max(anchor_end, end - 20), end + 1)
    if end < len(line) and last_space >= 0:
        end = last_space
    opening = "…" if start > 0 else ""
    closing = "…" if end < len(line) else ""
    text, shown = Snippet(line, hits).part(start, end)
    shift = len(opening)
    return Snippet(opening + text + closing, [(a + shift, b + shift) for a, b in shown])
