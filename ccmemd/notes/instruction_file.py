"""Adding a note to the text of an AGENTS.md. Every byte that is there already stays."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ..claude.files import encode
from ..claude.text_file import TextFile, without_mark

SECTION = "Repo-specific additions"
_GLOBAL_SECTION = "Lessons for every project"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_MARKER_LINE = re.compile(r"(?m)^<!-- from the note .*")
_NEXT_SECTION = re.compile(r"(?m)^##? ")


class Heading(NamedTuple):
    level: int
    text: str
    first: int  # its lines, counted from 0
    after: int


def marker(file: str, store: str = "") -> str:
    """The comment above a promoted note, by which it is known after either text is edited."""
    comment = f"<!-- from the note {_escaped(file)} -->"
    return f"{comment}<!-- in {_escaped(store)} -->" if store else comment


def promoted_texts(document: str) -> list[str]:
    """The text of each note that was promoted into a file."""
    below_markers = _MARKER_LINE.split(document)[1:]
    return [_NEXT_SECTION.split(text, maxsplit=1)[0] for text in below_markers]


def _escaped(name: str) -> str:
    """A name with nothing in it that could end a comment."""
    return re.sub(r"[^a-zA-Z0-9./_-]", _percent, name)


def _percent(match: re.Match[str]) -> str:
    if match[0].isalnum():
        return match[0]
    return "".join(f"%{byte:02x}" for byte in encode(match[0]))


def has_text(document: str, body: str) -> bool:
    """Whether a file has a note's text as whole lines: `Use make` is not in `Use makeself`."""
    return any(_plain(text) in _plain(document) for text in (body, _nested(body)))


def with_note(document: str, file: str, body: str, store: str = "") -> str:
    """The file with a note at the end of its section, which is added at the end if it is new.

    `store` is for the user's own CLAUDE.md, where notes of the same name can meet.
    """
    title = _GLOBAL_SECTION if store else SECTION
    saved = TextFile(document)
    document = saved.body
    lines = _LINE.findall(document)
    headings = _headings(document)
    section = next((h for h in headings if h.level == 2 and _words(h.text) == _words(title)), None)
    later = (h.first for h in headings if section and h.first > section.first and h.level <= 2)
    end = next(later, len(lines))
    before = "".join(lines[:end])
    after = "".join(lines[end:])

    addition = "" if section else f"## {title}\n\n"
    addition += f"{marker(file, store)}\n\n{_nested(body)}\n" + ("\n" if after else "")
    if before and (not before.endswith(("\n", "\r")) or lines[end - 1].strip()):
        addition = "\n" + addition
    if not after:
        addition = _closing_fence(document) + addition
    if before and not before.endswith(("\n", "\r")):
        addition = "\n" + addition
    return saved.mark + before + addition.replace("\n", saved.newline) + after


def _words(heading: str) -> list[str]:
    return re.findall(r"\w+", heading.lower())


def _nested(body: str) -> str:
    """A note's text with its headings below the section's, and with no fence left open."""
    lines = [line.rstrip("\r\n") for line in _LINE.findall(body)]
    headings = _headings(body)
    deeper = max(0, 3 - min((heading.level for heading in headings), default=3))
    for level, text, first, after in reversed(headings if deeper else []):
        lines[first:after] = [f"{'#' * min(6, level + deeper)} {' '.join(text.split())}"]
    while lines and not lines[0].strip():
        del lines[0]
    return ("\n".join(lines).rstrip() + "\n" + _closing_fence(body)).rstrip()


def _blocks(text: str) -> list[Token]:
    return MarkdownIt().disable("inline").parse(text)


def _headings(text: str) -> list[Heading]:
    tokens = _blocks(text)
    return [
        Heading(int(token.tag[1]), tokens[position + 1].content, *token.map)
        for position, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]


def _closing_fence(text: str) -> str:
    """The line that closes a fence which would swallow a further paragraph, or nothing."""
    last = _blocks(f"{text}\n\nend")[-1]
    return f"{last.markup}\n" if last.type == "fence" else ""


def _plain(text: str) -> str:
    lines = (" ".join(line.split()) for line in without_mark(text).splitlines())
    return "\n" + "\n".join(filter(None, lines)) + "\n"
