"""Passages as Markdown that fits a budget of tokens."""

import re
from typing import NamedTuple

from ..index.read import Reader
from ..search.searched_notes import AgentNote
from ..search.snippets import snippet
from ..secrets import redact
from ..sessions.scope import Scope
from ..sessions.sources import label_of
from ..text.display import printable, short_path, shorten
from ..text.times import ago
from .found import Passage
from .passages import NOTE, source_of
from .search import find, surrounding
from .words import keywords

ESTIMATE = "4 ASCII characters, or 1 other"
_SHORTEST_CUT = 20
_MOST_MISFITS = 30  # passages that were too long for the room left, before the page is called full


class Page(NamedTuple):
    passages: list[Passage]  # best first
    markdown: str
    warnings: tuple[str, ...] = ()


def recall(reader: Reader, question: str, scope: Scope, budget: int) -> Page:
    passages, warnings = find(reader, question, scope)
    return compose(passages, keywords(question), budget)._replace(warnings=tuple(warnings))


def around(reader: Reader, passage_id: str, scope: Scope, budget: int) -> Page:
    """A passage, with as much of what comes before and after it as fits."""
    return compose(surrounding(reader, passage_id, scope), [], budget, most_misfits=0)


def estimate(text: str) -> int:
    return -(-_quarters(text) // 4)


def compose(
    ranked: list[Passage], words: list[str], budget: int, most_misfits: int = _MOST_MISFITS
) -> Page:
    """The whole page fits, its last line included."""
    footer = f"_At most {budget:,} tokens, each {ESTIMATE}._\n"
    room = 4 * budget - _quarters(footer)
    chosen: list[Passage] = []
    projects: dict[str, dict[int, list[Passage]]] = {}  # by heading, then by source
    for passage in ranked:
        heading, source = _project_heading(passage), source_of(passage.row_id)
        shown = projects.get(heading, {}).get(source, [])
        left = (
            room + _quarters(_section(shown)) - (0 if heading in projects else _quarters(heading))
        )
        # The best passage is cut to fit rather than passed over for a shorter one.
        fitted = passage if chosen else _cut_to_fit(passage, words, left)
        if (size := _quarters(_section([*shown, fitted]))) <= left:
            chosen.append(fitted)
            projects.setdefault(heading, {})[source] = [*shown, fitted]
            room = left - size
        elif (most_misfits := most_misfits - 1) < 0:
            break
    if not chosen:
        excuse = "No passage fits this budget." if ranked else "Nothing matches."
        return Page([], f"{excuse}\n")
    parts = (heading + "".join(map(_section, of.values())) for heading, of in projects.items())
    return Page(chosen, "".join(parts) + footer)


def _quarters(text: str) -> int:
    """Its size in quarters of a token."""
    return 4 * len(text) - 3 * len(text.encode("ascii", "ignore"))


def _cut_to_fit(passage: Passage, words: list[str], room: int) -> Passage:
    fitted, width = passage, len(passage.text)
    while _quarters(_section([fitted])) > room and (width := width * 4 // 5) >= _SHORTEST_CUT:
        fitted = passage._replace(text=snippet(passage.text, words, width).text)
    return fitted


def _project_heading(passage: Passage) -> str:
    origin = passage.origin
    place = f" in {_code(short_path(origin.project))}" if origin.project else ""
    return f"# {label_of(origin.agent)}{place}\n"


def _section(passages: list[Passage]) -> str:
    """One source's passages in their own order. Each unbroken run begins with an id."""
    if not passages:
        return ""
    best, lines, previous = passages[0], [], -1
    if isinstance(best.origin, AgentNote):
        source = f"Note {_code(redact(best.origin.file))}"
    else:
        kind = "Session" if best.origin.has_transcript else "Prompt history"
        source = f"{kind} {_code(best.origin.id[:8])}"
    for passage in sorted(passages, key=lambda one: one.row_id):
        label = [] if passage.row_id == previous + 1 else [f"[{passage.id}]"]
        label += [] if passage.role == NOTE else [f"{passage.role}:"]
        # Only labels begin a line, so that a text cannot pose as another speaker's or passage's.
        text = map(printable, passage.text.replace("\r\n", "\n").expandtabs(4).split("\n"))
        lines.append(" ".join(label or " ") + " " * bool(label) + "\n ".join(text))
        previous = passage.row_id
    # Fenced, so that nothing in it can pose as a heading, a source or an image to fetch.
    fence = _ticks(body := "\n".join(lines), 3)
    return f"## {source}, {ago(best.at)}\n{fence}\n{body}\n{fence}\n"


def _code(text: str) -> str:
    text = printable(shorten(text, 200))
    ticks, gap = _ticks(text, 1), " " * ("`" in text)
    return f"{ticks}{gap}{text}{gap}{ticks}"


def _ticks(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])
