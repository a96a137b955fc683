"""Passages as Markdown that fits a budget of tokens."""

import re
from typing import NamedTuple

from ..index.read import Reader
from ..search.searched_notes import AgentNote
from ..search.snippets import snippet
from ..secrets import redact
from ..sessions.scope import Scope
from ..sessions.sources import label_of
from ..text.display import count, named, printable, short_path, shorten
from ..text.times import ago
from ..text.tokens import ESTIMATE, quarters
from . import search
from .drafts import NOTE
from .found import Passage
from .question import Question
from .rows import source_of
from .search import Recalled

_SHORTEST_CUT = 20
_MOST_MISFITS = 30  # passages that were too long for the room left, before the page is called full


class Page(NamedTuple):
    passages: list[Passage]  # best first
    markdown: str
    remark: str = ""  # what the Markdown says before any passage
    warnings: tuple[str, ...] = ()


def recall(reader: Reader, question: str, scope: Scope, budget: int) -> Page:
    asked = Question(question)
    return compose(search.find(reader, asked, scope), asked.words, budget)


def around(reader: Reader, passage_id: str, scope: Scope, budget: int) -> Page:
    return stretch(search.surrounding(reader, passage_id, scope), budget)


def stretch(surrounding: Recalled, budget: int) -> Page:
    """A passage with as much of what comes before and after it as fits, leaving no gap."""
    return compose(surrounding, [], budget, most_misfits=0)


def compose(
    recalled: Recalled, words: list[str], budget: int, most_misfits: int = _MOST_MISFITS
) -> Page:
    """The whole page fits the budget, its first and last lines included."""
    remark = _remark(recalled, budget)
    opening = f"{remark}\n" if remark else ""
    footer = f"_At most {budget:,} tokens, each {ESTIMATE}._\n"
    body = _Body(4 * budget - quarters(opening + footer))
    misfits = 0
    for passage in recalled.passages:
        # The best passage is cut to fit rather than passed over for a shorter one.
        if not body.add(passage if body.passages else _cut_to_fit(passage, words, body)):
            misfits += 1
        if misfits > most_misfits:
            break
    if not body.passages:
        excuse = "No passage fits this budget." if recalled.passages else "Nothing matches."
        return Page([], f"{excuse}\n{opening}", remark, recalled.warnings)
    return Page(body.passages, opening + body.markdown() + footer, remark, recalled.warnings)


def _remark(recalled: Recalled, budget: int) -> str:
    """What makes the page less than an answer, in at most a third of it."""
    if recalled.unread:
        return f"Still indexing: {count(recalled.unread, 'older log')} not searched yet."
    sentences = []
    if recalled.unknown_words:
        sentences.append(_naming_unknown(recalled.unknown_words, budget))
    if recalled.is_far:
        sentences.append("Nothing comes close. These are the nearest.")
    return " ".join(sentences)


def _naming_unknown(unknown_words: tuple[str, ...], budget: int) -> str:
    words = [shorten(word, 30) for word in unknown_words]
    most = len(words)
    while most > 1 and quarters(named(words, most)) > budget:
        most -= 1
    return f"No note or past session has: {named(list(map(_code, words)), most)}."


class _Body:
    """The passages that were chosen, by project and then by source."""

    def __init__(self, room: int) -> None:
        self.passages: list[Passage] = []
        self._room = room  # in quarters of a token
        self._projects: dict[str, dict[int, list[Passage]]] = {}

    def fits(self, passage: Passage) -> bool:
        return self._cost(passage) <= self._room

    def add(self, passage: Passage) -> bool:
        """Add the passage if it fits, and return whether it did."""
        cost = self._cost(passage)
        if cost > self._room:
            return False
        self._room -= cost
        self.passages.append(passage)
        sources = self._projects.setdefault(_project_heading(passage), {})
        sources.setdefault(source_of(passage.row), []).append(passage)
        return True

    def markdown(self) -> str:
        return "".join(
            heading + "".join(map(_section, sources.values()))
            for heading, sources in self._projects.items()
        )

    def _cost(self, passage: Passage) -> int:
        heading = _project_heading(passage)
        if heading not in self._projects:
            return quarters(heading + _section([passage]))
        shown = self._projects[heading].get(source_of(passage.row), [])
        return quarters(_section([*shown, passage])) - quarters(_section(shown))


def _cut_to_fit(passage: Passage, words: list[str], body: _Body) -> Passage:
    fitted = passage
    width = len(passage.text) * 4 // 5
    while not body.fits(fitted) and width >= _SHORTEST_CUT:
        fitted = passage._replace(text=snippet(passage.text, words, width).text)
        width = width * 4 // 5
    return fitted


def _project_heading(passage: Passage) -> str:
    place = f" in {_code(short_path(passage.place))}" if passage.place else ""
    return f"# {label_of(passage.origin.agent)}{place}\n"


def _section(passages: list[Passage]) -> str:
    """One source's passages in their own order. Each unbroken run begins with an id."""
    if not passages:
        return ""
    lines = []
    previous = -1
    for passage in sorted(passages, key=lambda one: one.row):
        follows = passage.row == previous + 1
        labels = [] if follows else [f"[{passage.id}]"]
        if passage.role != NOTE and not (follows and passage.continues):
            labels.append(f"{passage.role}:")
        # Only labels begin a line, so that a text cannot pose as another speaker's or passage's.
        text = passage.text.replace("\r\n", "\n").expandtabs(4)
        lines.append(" ".join(labels) + " " + "\n ".join(map(printable, text.split("\n"))))
        previous = passage.row
    # Fenced, so that nothing in it can pose as a heading, a source or an image to fetch.
    body = "\n".join(lines)
    fence = _ticks(body, 3)
    return f"## {_source_heading(passages[0])}\n{fence}\n{body}\n{fence}\n"


def _source_heading(best: Passage) -> str:
    origin = best.origin
    if isinstance(origin, AgentNote):
        return f"Note {_code(redact(origin.file))}, {ago(best.at)}"
    resume = best.resume
    if resume:
        return f"Session, {ago(best.at)}: {_code(resume)}"
    kind = "Session" if origin.has_transcript else "Prompt history"
    return f"{kind} {_code(origin.id[:8])}, {ago(best.at)}"


def _code(text: str) -> str:
    text = printable(shorten(text, 200))
    ticks = _ticks(text, 1)
    gap = " " if "`" in text else ""
    return f"{ticks}{gap}{text}{gap}{ticks}"


def _ticks(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])
