"""Reading a note: its frontmatter, its title and its links.

Frontmatter is read line by line, not as YAML, since the client itself writes some that is invalid.
Lines are counted from 1, and only LF ends one.
"""

import contextlib
import json
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from .quoted_blocks import quoted_blocks
from .text_file import without_mark

TYPES = ("user", "feedback", "project", "reference")

_OPENING = re.compile(r"\ufeff?\s*+(?<![^\n\ufeff])---[ \t]*\r?\n")
_CLOSING = re.compile(r"^---[ \t]*\r?(?:\n|\Z)", re.MULTILINE)
_FIELD = re.compile(r"([ \t]*+)([A-Za-z_][\w-]*+)[ \t]*+:(.*)")
_INLINE_FIELD = re.compile(r"""[{,]\s*+["']?(\w++)["']?\s*+:([^,}]*+)""")
_STAMP = re.compile(r"(?m)^[ \t]*+(?:node_type|modified|originSessionId):.*\n")
_EMPTY_METADATA = re.compile(r"(?m)^metadata:[ \t]*+\r?\n(?![ \t])")
_CODE_OR_COMMENT = re.compile(r"(?<!`)(`{1,3}+)(?!`)[^`\n]++\1|<!--(?s:.*?)(?:-->|\Z)")
_TARGET = r"<([^<>\n]{1,1000}+)>|((?:[^()\n\"]{1,1000}+|\([^()\n]{0,200}+\)){1,9}+)"
_INLINE_LINK = re.compile(rf"\]\([ \t]*+(?:{_TARGET})[ \t]*+(?:\"[^\"\n]{{0,500}}+\"[ \t]*+)?\)")
_DEFINITION = re.compile(r"^ {0,3}\[[^\]^\n]{1,200}+\]:[ \t]*+<?([^\s<>]+\.md)\b", re.MULTILINE)
_WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]{1,300}+)[^\[\]\n]{0,300}+\]\]")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")


class Note(NamedTuple):
    name: str | None
    description: str | None
    type: str | None  # in lower case; not always one of TYPES
    body: str
    type_line: int = 1
    unclosed: bool = False  # frontmatter begins and never ends


class Link(NamedTuple):
    """A link to a file. `text[start:end]` is the target as written, without its `#fragment`."""

    target: str  # with %20 decoded and ./ removed
    line: int
    start: int
    end: int


def parse(text: str) -> Note:
    opening = _OPENING.match(text)
    if not opening:
        return Note(None, None, None, without_mark(text))
    closing = _CLOSING.search(text, opening.end())
    block = text[opening.end() : closing.start() if closing else None]
    if not closing:
        block = re.split(r"\n\r?\n", block, maxsplit=1)[0]
    first_line = opening[0].count("\n") + 1
    fields = _fields(block.split("\n"), first_line)
    if not fields and (block.strip() or not closing):
        return Note(None, None, None, without_mark(text))  # a horizontal rule
    kind, type_line = fields.get("metadata.type") or fields.get("type") or ("", 1)
    start = closing.end() if closing else 0
    return Note(
        name=fields.get("name", ("",))[0] or None,
        description=fields.get("description", ("",))[0] or None,
        type=kind.partition(" #")[0].strip(" \"'").lower() or None,
        body=without_mark(text[start:]),
        type_line=type_line,
        unclosed=not closing,
    )


def body_of(text: str) -> str:
    """The same as `parse(text).body`, but the usual frontmatter is passed over and not read."""
    opening = _OPENING.match(text)
    if opening and _FIELD.match(text, opening.end()):
        closing = _CLOSING.search(text, opening.end())
        if closing:
            return without_mark(text[closing.end() :])
    return parse(text).body


def frontmatter_lines(text: str) -> list[tuple[int, str]]:
    """The lines of a closed block, each with its number."""
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    if not opening or not closing:
        return []
    lines = text[opening.end() : closing.start()].split("\n")[:-1]
    return list(enumerate(lines, opening[0].count("\n") + 1))


def without_stamps(text: str) -> str:
    """The note without the frontmatter lines that the client renews whenever it writes one."""
    opening = _OPENING.match(text)
    end = opening and _CLOSING.search(text, opening.end())
    if not opening or not end:
        return text
    block = _EMPTY_METADATA.sub("", _STAMP.sub("", text[opening.end() : end.start()]))
    return opening[0] + block + text[end.start() :] if block else text[end.end() :].lstrip("\r\n")


def title(file: str, text: str) -> str:
    """The note's name, else the heading it opens with, else its file's stem."""
    note = parse(text)
    heading = re.match(r"\s*+#{1,6}[ \t]++(.*)", note.body)
    stem = posixpath.splitext(posixpath.basename(file))[0]
    return note.name or (heading and heading[1].strip()) or stem


def links(text: str) -> list[Link]:
    """Markdown links to files, in order. URLs, anchors, code and comments are left out."""
    if "](" not in text and "]:" not in text:
        return []
    visible = without_code(text)
    spans = [m.span(m.lastindex or 0) for m in _INLINE_LINK.finditer(visible)]
    if "]:" in visible:
        spans += [m.span(1) for m in _DEFINITION.finditer(visible)]
    found = []
    line = 1
    position = 0
    for start, end in sorted(spans):
        line += text.count("\n", position, start)
        position = start
        written = text[start:end].rstrip()
        if ("#" in written and not written.lower().endswith(".md")) or written.startswith("#"):
            written = written.rpartition("#")[0]
        if written and not _SCHEME.match(written):
            found.append(Link(_decoded(written), line, start, start + len(written)))
    return found


def wiki_links(text: str) -> list[Link]:
    """Each `[[x]]`, whose target is a note's name or its file's stem."""
    found = []
    line = 1
    position = 0
    for match in _WIKI_LINK.finditer(text):
        line += text.count("\n", position, match.start())
        position = match.start()
        # In a table, the bar before a label is escaped.
        written = match[1].rstrip("\\")
        if text.startswith("&#124;", match.end(1) - 1):
            written = written[:-1]
        start = match.start(1)
        found.append(Link(unescaped(written.strip()), line, start, start + len(written)))
    return found


def without_code(text: str) -> str:
    """The text with code and comments blanked, so that its length and lines stay."""
    if "```" in text or "~~~" in text:
        text = "\n".join(" " * len(line) if code else line for line, code in fenced_lines(text))
    if "`" in text or "<!--" in text:
        text = _CODE_OR_COMMENT.sub(_blanked, text)
    return text


def _blanked(match: re.Match[str]) -> str:
    if match[1]:  # code, which is on one line
        return " " * len(match[0])
    return re.sub(r"[^\n]", " ", match[0]) if match[0].endswith("-->") else match[0]


def fenced_lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it belongs to a fenced code block."""
    lines = text.split("\n")
    is_code = [False] * len(lines)
    for block in quoted_blocks(lines):
        is_code[block.start : block.end] = [block.is_code] * (block.end - block.start)
    return zip(lines, is_code, strict=True)


def _decoded(target: str) -> str:
    if "%" in target:
        from urllib.parse import unquote

        target = unquote(target, errors="surrogateescape")
    return posixpath.normpath(unescaped(target))


def unescaped(text: str) -> str:
    """The text without the backslashes that Markdown formatters put before punctuation."""
    return re.sub(r"\\([_()\[\]*# ])", r"\1", text) if "\\" in text else text


def _fields(lines: list[str], first_line: int) -> dict[str, tuple[str, int]]:
    """Values and their lines, by key; a key inside `metadata` is `metadata.key`."""
    parts: dict[str, tuple[list[str], int]] = {}
    key = ""
    margin = None
    for number, line in enumerate(lines, first_line):
        match = _FIELD.match(line)
        if match and (margin is None or len(match[1]) <= margin):
            key = match[2].lower()
            margin = len(match[1])
            parts[key] = [match[3]], number
            for inner in _INLINE_FIELD.finditer(match[3] if key == "metadata" else ""):
                parts[f"metadata.{inner[1].lower()}"] = [inner[2]], number
        elif match and key == "metadata":
            parts.setdefault(f"metadata.{match[2].lower()}", ([match[3]], number))
        elif key and line[:1] in (" ", "\t"):
            parts[key][0].append(line)
    return {key: (_scalar(pieces), number) for key, (pieces, number) in parts.items()}


def _scalar(pieces: list[str]) -> str:
    if re.fullmatch(r"[|>][+-]?\d?", pieces[0].strip()):
        pieces = pieces[1:]
    value = " ".join(filter(None, map(str.strip, pieces)))
    if len(value) < 2 or value[0] != value[-1]:
        return value
    if value[0] == "'":
        return value[1:-1].replace("''", "'")
    if value[0] == '"':
        with contextlib.suppress(ValueError):
            return str(json.loads(value, strict=False)).encode(errors="replace").decode()
        return value[1:-1]
    return value
