"""Passages as Markdown that fits a budget of tokens."""

import re
from typing import NamedTuple

from ...index.read import Reader
from ...search.agent_notes import AgentNote
from ...search.snippets import snippet
from ...text.display import count, printable, short_path
from ...text.times import ago
from ..scope import Scope
from ..session import shorten
from ..sources import label_of
from .search import Passage, find, keywords

ESTIMATE = "4 ASCII characters, or 1 other"
_SHORTEST_CUT = 20


class Page(NamedTuple):
    passages: list[Passage]
    markdown: str
    warnings: tuple[str, ...] = ()


def recall(reader: Reader, question: str, scope: Scope, budget: int) -> Page:
    passages, unplaced, problems = find(reader, question, scope)
    left_out = [f"Not searched: {count(unplaced, 'session')} with no recorded folder."]
    page = compose(passages, keywords(question), budget)
    return page._replace(warnings=(*(left_out if unplaced else ()), *problems))


def estimate(text: str) -> int:
    plain = len(text.encode("ascii", "ignore"))
    return -(-plain // 4) + len(text) - plain


def compose(ranked: list[Passage], words: list[str], budget: int) -> Page:
    """The whole page fits, its last line included."""
    footer = f"_At most {budget:,} tokens, each {ESTIMATE}._\n"
    room = budget - estimate(footer)
    chosen: list[Passage] = []
    sections = []
    for passage in ranked:
        # The best passage is cut to fit rather than passed over for a shorter one.
        fitted = passage if chosen else _cut_to_fit(passage, words, room)
        if (size := estimate(section := _section(fitted))) <= room:
            chosen.append(fitted)
            sections.append(section)
            room -= size
    if not chosen:
        excuse = "No passage fits this budget." if ranked else "Nothing matches."
        return Page([], f"{excuse}\n")
    return Page(chosen, "".join(sections) + footer)


def _cut_to_fit(passage: Passage, words: list[str], room: int) -> Passage:
    fitted, width = passage, len(passage.text)
    while estimate(_section(fitted)) > room and (width := width * 4 // 5) >= _SHORTEST_CUT:
        fitted = passage._replace(text=snippet(passage.text, words, width).text)
    return fitted


def _section(passage: Passage) -> str:
    origin = passage.origin
    if isinstance(origin, AgentNote):
        source = f"note {_code(origin.file)}"
    else:
        kind = "session" if origin.has_transcript else "prompt history"
        source = f"{kind} {_code(origin.id[:13])}, {passage.role}"
    place = f" in {_code(short_path(origin.project))}" if origin.project else ""
    heading = f"## {label_of(origin.agent)} {source}{place}, {ago(passage.at)}"
    # Fenced, so that nothing in it can pose as a heading, a source or an image to fetch.
    lines = passage.text.replace("\r\n", "\n").expandtabs(4).split("\n")
    text = "\n".join(map(printable, lines))
    fence = _ticks(text, 3)
    return f"{heading}\n{fence}\n{text}\n{fence}\n\n"


def _code(text: str) -> str:
    text = printable(shorten(text, 200))
    ticks, gap = _ticks(text, 1), " " * ("`" in text)
    return f"{ticks}{gap}{text}{gap}{ticks}"


def _ticks(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])
