"""The sentences of a note, each with its line and what stands above it."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..claude import notes
from ..claude.memory_index import MemoryIndex, Part, PartKind, is_list_item, margin_of

_SENTENCE_END = re.compile(r"(?<=[.!?؟])(?<!\b[a-z]\.[a-z]\.)(?<!\bvs\.)[*_]*+\s+|(?<=[。！？])")
_BULLET = re.compile(r"[\s>]*+(?:(?:[-*+]|\d{1,9}[.)])\s++)?")
_LEADING_LINK = re.compile(r"[*_`]*+\[[^\]]{1,300}+\]\([^)]{1,500}+\)[*_`]*+[\s:—–-]*+")


class Sentence(NamedTuple):
    file: str
    line: int  # where its paragraph or list item begins, counted from 1
    text: str
    paragraph: str = ""
    above: tuple[str, ...] = ()  # its headings and the lines that lead in to it, outermost first
    summarised: str | None = None  # the note of which it is the description or the entry
    is_row: bool = False

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def speaks_for(self) -> str:
        """The note whose statement it is."""
        return self.summarised or self.file


def sentences_of(file: str, text: str) -> Iterator[Sentence]:
    """The sentences of a note's body and then of its description, without code and comments."""
    note = MemoryIndex(text)
    lead_in: tuple[str, ...] = ()
    for part in note.parts:
        if part.is_content and not part.is_quoted:
            above = (*note.headings_of(part), *lead_in)
            for paragraph in _paragraphs(file, note, part, above):
                yield from _split(paragraph)
        if not part.is_listing:
            last = note.lines[part.end - 1]
            lead_in = (last,) if part.kind is PartKind.PROSE and _leads_in(last) else ()
    description = notes.parse(text).description
    if description:
        fields = notes.frontmatter_lines(text)
        line = next((number for number, field in fields if "description" in field.lower()), 1)
        yield from _split(Sentence(file, line, description, summarised=file))


def masked(sentence: Sentence, text: str) -> str:
    """A sentence of this text as it may be shown. Some secrets are known only by the lines near."""
    by_line = _redacted_sentences(sentence.file, text)
    if by_line is None:
        return sentence.text
    shown = by_line.get(sentence.line, [])
    if any(one.text == sentence.text for one in shown):
        return sentence.text
    plain = [one.text for one in _split(sentence._replace(text=sentence.paragraph))]
    if len(plain) == len(shown) and sentence.text in plain:
        return shown[plain.index(sentence.text)].text
    return shown[0].paragraph if shown else "[redacted]"


# Many sentences of one long note may be quoted in turn.
@functools.lru_cache(maxsize=16)
def _redacted_sentences(file: str, text: str) -> dict[int, list[Sentence]] | None:
    """The sentences of a text without its secrets, by line. None if it has no secret."""
    from .. import secrets  # a hook with nothing to say is spared it

    redacted = secrets.redact(text)
    if redacted == text:
        return None
    by_line: dict[int, list[Sentence]] = {}
    for sentence in sentences_of(file, redacted):
        by_line.setdefault(sentence.line, []).append(sentence)
    return by_line


def _leads_in(line: str) -> bool:
    return line.rstrip("*_ ").endswith((":", "：")) or line.startswith("**") and line.endswith("**")


def _paragraphs(
    file: str, note: MemoryIndex, part: Part, above: tuple[str, ...]
) -> Iterator[Sentence]:
    """A part as paragraphs on one line each. Every item of a nested list is one."""
    blocks: list[tuple[int, list[str]]] = []
    is_open = False
    numbered = enumerate(notes.fenced_lines("\n".join(note.lines_of(part))), part.start + 1)
    for number, (line, is_code) in numbered:
        if is_code or not line.strip():
            is_open = False
        elif is_open and not is_list_item(line) and not line.startswith("**"):
            blocks[-1][1].append(line.strip())
        else:
            blocks.append((number, [line.rstrip()]))
            is_open = True
    outer: list[str] = []
    for number, lines in blocks:
        line = " ".join(lines)
        outer = [item for item in outer if margin_of(item) < margin_of(line)]
        text = _BULLET.sub("", line, count=1)
        is_row = part.kind is PartKind.ROW
        yield _as_entry(Sentence(file, number, text, above=(*above, *outer), is_row=is_row))
        outer.append(line)


def _as_entry(paragraph: Sentence) -> Sentence:
    """A paragraph that opens with a link to a note, as the summary of that note."""
    link = _LEADING_LINK.match(paragraph.text)
    targets = notes.links(link[0]) if link else []
    if not link or not targets:
        return paragraph
    hint = paragraph.text[link.end() :] or link[0].partition("[")[2].partition("]")[0]
    return paragraph._replace(text=hint, summarised=targets[0].target)


def _split(paragraph: Sentence) -> Iterator[Sentence]:
    file, line, whole, _, above, summarised, is_row = paragraph
    for text in filter(None, _SENTENCE_END.split(whole)):
        yield Sentence(file, line, text, whole, above, summarised, is_row)
