"""Adding a note to the text of an AGENTS.md. Every byte that is there already stays."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ..claude.files import encode

SECTION = "Repo-specific additions"
_GLOBAL_SECTION = "Lessons for every project"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class Heading(NamedTuple):
    level: int
    text: str
    first: int  # its lines, counted from 0
    after: int


def marker(file: str, store: str = "") -> str:
    """Unseen once rendered. It lets a note be known again after either text has been edited."""
    file, store = (re.sub(r"[^a-zA-Z0-9./_-]", _percent, name) for name in (file, store))
    return f"<!-- from the note {file} -->" + f"<!-- in {store} -->" * bool(store)


def _percent(match: re.Match[str]) -> str:
    if match[0].isalnum():
        return match[0]
    return "".join(f"%{byte:02x}" for byte in encode(match[0]))


def has_text(document: str, body: str) -> bool:
    """As whole lines, so that `Use make` is not found in `Use makeself`."""
    return any(_plain(text) in _plain(document) for text in (body, _nested(body)))


def with_note(document: str, file: str, body: str, store: str = "") -> str:
    """The note goes at the end of the section, which goes at the end of the file if it is new.

    `store` is for the user's own CLAUDE.md, where notes of the same name can meet.
    """
    title = _GLOBAL_SECTION if store else SECTION
    mark, document = ("\ufeff", document[1:]) if document[:1] == "\ufeff" else ("", document)
    ending = "\r\n" if document.count("\r\n") * 2 > document.count("\n") else "\n"
    lines, headings = _LINE.findall(document), _headings(document)
    section = next((h for h in headings if h.level == 2 and _words(h.text) == _words(title)), None)
    later = (h.first for h in headings if section and h.first > section.first and h.level <= 2)
    end = next(later, len(lines))
    before, after = "".join(lines[:end]), "".join(lines[end:])

    addition = "" if section else f"## {title}\n\n"
    addition += f"{marker(file, store)}\n\n{_nested(body)}\n" + ("\n" if after else "")
    if before and (not before.endswith(("\n", "\r")) or lines[end - 1].strip()):
        addition = "\n" + addition
    if not after:
        addition = _closing_fence(document) + addition
    if before and not before.endswith(("\n", "\r")):
        addition = "\n" + addition
    return mark + before + addition.replace("\n", ending) + after


def _words(heading: str) -> list[str]:
    return re.findall(r"\w+", heading.lower())


def _nested(body: str) -> str:
    """With its headings below the section's, and no fence left open to swallow what follows."""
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
    """A fence is open if a paragraph after it would become part of it."""
    last = _blocks(f"{text}\n\nend")[-1]
    return f"{last.markup}\n" if last.type == "fence" else ""


def _plain(text: str) -> str:
    lines = (" ".join(line.split()) for line in text.removeprefix("\ufeff").splitlines())
    return "\n" + "\n".join(filter(None, lines)) + "\n"
