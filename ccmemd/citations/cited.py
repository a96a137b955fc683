"""The files, names and commands that a note cites, in whatever language it is written."""

import functools
import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from .passages import NotePassage, passages

# A whole word, so no part of a URL, a glob or a <placeholder>.
_ANY_PATH = re.compile(
    r"(?<![^\s`'\"(\[|,;*：，、（«“「])(?<![^*]\*)[\w.~/@+-]{3,500}+(?![{<$\\\[]|\*(?!\*)|://)"
)
# Chinese and Japanese put no space around a path, and Korean joins a particle to it.
# A pattern of these ranges would take longer to compile than a MEMORY.md takes to read.
_SCRIPTS_WITHOUT_SPACES = (
    ("\u0e00", "\u0e7f"),
    ("\u3000", "\u30ff"),
    ("\u3400", "\u9fff"),
    ("\uac00", "\ud7af"),
)
# TypeScript imports a module by the name that it has once it is compiled.
_SOURCES_OF_COMPILED = {"js": ("ts", "tsx"), "jsx": ("tsx",), "mjs": ("mts",), "cjs": ("cts",)}
_EXTENSION = re.compile(r"[\w\])]\.[a-z][a-z0-9]{0,9}\Z")
_FILE_WITH_SPACES = re.compile(r"[\w.-]++/[\w./-]*+(?: [\w./-]++)++(?<![./-])")
_CODE_SPAN = re.compile(r"`([^`]{1,300}+)`")
_URL = re.compile(r"://[^\s`)]++")
_LINK_TO_A_NOTE = re.compile(r"\[\[[^\[\]]{1,300}+\]\]|(?<=\])\([^()/]{1,300}?\.md\)")
_STEM_OF_A_FILE = re.compile(r"\.[a-z]{1,5}\b(?!\()")
# No part of a path or of a hyphenated word, and no prefix such as `test_*`.
_NAME = re.compile(r"(?<![\w/@-])[A-Za-z_]\w{2,80}+(?![/-]\w|\*(?!\*)|\w)", re.ASCII)
_HAS_SEVERAL_WORDS = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]|[A-Z]{2}[a-z]{2}")
_TAKES_A_VALUE = "-C|-f|-F|-w|--filter|--prefix|--dir|--cwd|workspace"
_OPTIONS = rf"(?: ++(?:(?:{_TAKES_A_VALUE}) ++\S++|-\S++|\w++=\S*+)){{0,5}}+"
# Looking for this alone is several times as quick, and most lines have none.
_PROGRAM = re.compile("make|just|npm|pnpm|yarn|bun")
_COMMAND = re.compile(
    rf"(?<![\w./-])({_PROGRAM.pattern}){_OPTIONS}( +run(?:-script)?)?{_OPTIONS}"
    r" +(\w(?:[\w:./-]{0,80}\w)?+)(?![:./-]?[*<{])",
    re.ASCII,
)
_LEADS_TO_A_COMMAND = re.compile(r"(?i)(?:\b(?:run|use|with|via)|[^\sa-z'.,])\s*\Z")
_OWN_COMMANDS = frozenset(
    {
        *("add", "audit", "ci", "create", "dlx", "exec", "init", "install", "link", "outdated"),
        *("pack", "publish", "remove", "run", "update", "upgrade", "version"),
    }
)


class Cited(StrEnum):
    """The kinds of thing that a note can cite. The values are the words for them in a message."""

    PATH = "path"
    NAME = "name"
    MAKE_TARGET = "make target"
    JUST_RECIPE = "just recipe"
    SCRIPT = "package script"


class Thing(NamedTuple):
    kind: Cited
    name: str


class Citation(NamedTuple):
    thing: Thing
    line: int
    passage: NotePassage


Place = tuple[str, int, int, int]  # a citation's kind, line, start and end


def citations_in(text: str) -> list[Citation]:
    """The first citation of each thing, unless the note says anywhere that the thing is gone.

    Most of them are no part of the workspace, which only its history can tell.
    """
    first: dict[Thing, Citation] = {}
    known_as_gone: set[str] = set()
    for passage in passages(text):
        found = [
            Citation(thing, number, passage)
            for number, line in enumerate(passage.lines, passage.first_line)
            for thing in _things_in(line, passage.is_code)
        ]
        if not found:
            continue
        from .wording import parts_about_the_gone  # a session's start is often spared its patterns

        for part in parts_about_the_gone(passage):
            known_as_gone.update(map(_short_name, _things_in(part, passage.is_code)))
        for citation in found:
            first.setdefault(citation.thing, citation)
    return [one for one in first.values() if _short_name(one.thing) not in known_as_gone]


def places_of(citations: list[Citation]) -> list[Place]:
    """Where a text's citations stand, from which `citations_at` reads them again."""
    places = []
    start = 0
    for (kind, name), number, passage in citations:
        line = passage.lines[number - passage.first_line]
        # They mostly come in order, and a search from the line's start for each is quadratic.
        start = line.find(name, start)
        if start < 0:
            start = line.index(name)
        places.append((kind.value, number, start, start + len(name)))
    return places


def citations_at(places: list[Place], text: str) -> list[Citation]:
    """A text's citations, if their places are known. That is much quicker than finding them."""
    if not places:
        return []
    by_line = {
        number: (line, passage)
        for passage in passages(text)
        for number, line in enumerate(passage.lines, passage.first_line)
    }
    citations = []
    for kind, number, start, end in places:
        line, passage = by_line[number]
        citations.append(Citation(Thing(Cited(kind), line[start:end]), number, passage))
    return citations


def has_extension(path: str) -> bool:
    return _EXTENSION.search(path) is not None


def sources_of_import(path: str) -> list[str]:
    """The TypeScript files that a path such as `./utils.js` may mean."""
    stem, _, ending = path.removeprefix("./").rpartition(".")
    endings = _SOURCES_OF_COMPILED.get(ending, ()) if path.startswith("./") else ()
    return [f"{stem}.{source}" for source in endings]


def _short_name(thing: Thing) -> str:
    """What is the same in all spellings of a file. A folder's last name alone is too common."""
    return thing.name.rpartition("/")[2] if has_extension(thing.name) else thing.name.rstrip("/")


def _things_in(line: str, is_code: bool) -> Iterator[Thing]:
    if "://" in line:
        line = _URL.sub("://", line)
    if "]" in line:
        line = _LINK_TO_A_NOTE.sub(" ", line)
    spans = set(_CODE_SPAN.findall(line))
    if _PROGRAM.search(line):
        yield from _commands_in(line, is_code)
    line = _without_plain_words(line)
    yield from _paths_in(line, spans)
    if not is_code:  # a sample of code is full of names that it makes up
        yield from _names_in(line, spans)


def _without_plain_words(line: str) -> str:
    """A line without the words of prose, which are most of it and can be no path or name."""
    return " ".join([word for word in line.split() if not (word.isalpha() and word.islower())])


def _paths_in(line: str, spans: set[str]) -> Iterator[Thing]:
    words = _ANY_PATH.findall(line)
    unspaced = [] if line.isascii() else list(filter(_needs_no_space, set(line)))
    if unspaced:
        pieces = _ANY_PATH.findall(line.translate(dict.fromkeys(map(ord, unspaced), " ")))
        # A file that is named in such a script leaves its folder behind, which is not cited.
        folders = {word.rpartition("/")[0] + "/" for word in words if has_extension(word)}
        words += [piece for piece in pieces if piece not in folders]
    words += [span for span in sorted(spans) if _FILE_WITH_SPACES.fullmatch(span)]
    for word in words:
        if word.isalpha() and word not in spans:
            continue
        path = word.rstrip(".")
        if not sources_of_import(path):
            path = path.removeprefix("./")
        is_marked = word in spans and (not word.isalpha() or word.endswith("file"))
        if ("/" in path or has_extension(path) or is_marked) and ".." not in path:
            yield Thing(Cited.PATH, path)


@functools.cache
def _needs_no_space(character: str) -> bool:
    return any(first <= character <= last for first, last in _SCRIPTS_WITHOUT_SPACES)


def _names_in(line: str, spans: set[str]) -> Iterator[Thing]:
    called = {span.partition("(")[0] for span in spans if span.endswith(")")}
    for match in _NAME.finditer(line):
        name = match[0]
        if _STEM_OF_A_FILE.match(line, match.end()):
            continue
        is_called = line.startswith("()", match.end()) or name in called
        is_marked = name in spans and name[0].isupper()
        if is_called or is_marked or _HAS_SEVERAL_WORDS.search(name):
            yield Thing(Cited.NAME, name)


def _commands_in(line: str, is_code: bool) -> Iterator[Thing]:
    for match in _COMMAND.finditer(line):
        program, run, name = match.groups()
        if program in ("make", "just"):
            # Both are English words too.
            before = line[max(0, match.start() - 10) : match.start()]
            if is_code or not name.isalpha() or _LEADS_TO_A_COMMAND.search(before):
                yield Thing(Cited.MAKE_TARGET if program == "make" else Cited.JUST_RECIPE, name)
        elif run or _runs_a_script(program, name):
            yield Thing(Cited.SCRIPT, name)


def _runs_a_script(program: str, name: str) -> bool:
    """Whether a package manager takes a word for a script, although no `run` stands before it."""
    if program == "npm":
        return name in ("test", "start")
    return name not in _OWN_COMMANDS and (program != "bun" or name not in ("test", "build"))
