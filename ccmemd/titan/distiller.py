"""The offline distiller: it picks statements, and never composes one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..claude import notes as note_format
from ..claude.memory_index import MemoryIndex, PartKind
from ..sessions.model import Role
from ..sessions.own_words import is_a_sentence
from ..text.chunking import chunks
from ..text.display import shorten
from . import cues
from .findings import LONGEST_FINDING, MOST_FINDINGS, FindingKind, SyncFinding

_LONG_PROMPT = 1000
_LONGEST_PROMPT = 4000
_LONGEST_SENTENCE = 1000
_UNDER_A_HEADING = 3
_WHOLE_NOTE = 1200
_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+(?:\[ \]\s+)?")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)\s+|(?<=。)")
_SECTION = re.compile(r"(?m)^#{2,4} ")
_LABEL = re.compile(r"(?i)^(?:(?:root )?cause|decision|to-?do|summary): +")
_BEFORE_A_LINK = " \t-*+_.)0123456789"  # a list item's marker, and emphasis


class _Statement(NamedTuple):
    text: str
    under: FindingKind | None  # what its heading says it is


class Distiller:
    """Reads one session's redacted messages in order, in bounded memory."""

    def __init__(self) -> None:
        self._kept: dict[FindingKind, dict[str, SyncFinding]] = {}
        self._compaction: list[SyncFinding] = []
        self._closing: list[SyncFinding] = []
        self._loose_ends: list[SyncFinding] = []
        self._hypothesis = ""

    def hear(self, role: Role, text: str) -> None:
        if role == Role.USER:
            text, self._hypothesis = _typed_part(text), ""
        summary, loose_ends = [], []
        for sentence, under in _statements(text):
            kind = cues.kind_of(sentence, role) or under
            statement = shorten(_LABEL.sub("", sentence), LONGEST_FINDING)
            finding = SyncFinding(kind or FindingKind.SUMMARY, statement)
            plain = cues.plain(sentence)
            if kind is None or kind == FindingKind.SUMMARY:
                if kind or role == Role.SUMMARY or cues.ACCOMPLISHMENT.search(plain):
                    summary.append(finding)
            elif (
                kind == FindingKind.TO_DO
                and role != Role.USER
                and not cues.EXPLICIT_TO_DO.search(plain)
            ):
                loose_ends.append(finding)
            else:
                if role == Role.AGENT and kind == FindingKind.ROOT_CAUSE:
                    self._kept.get(kind, {}).pop(self._hypothesis, None)
                    self._hypothesis = plain if cues.HYPOTHESIS.search(plain) else ""
                self._keep(finding, plain)
        if role == Role.SUMMARY:
            self._compaction = [f for f in summary if not cues.PREAMBLE.search(f.text)][:3]
        elif role == Role.AGENT:
            self._closing = summary[:2] or self._closing
        if role != Role.USER:
            # Only the last message's to-dos are kept: earlier ones were usually done since.
            self._loose_ends = loose_ends[:_UNDER_A_HEADING]

    def findings(self) -> list[SyncFinding]:
        """Of too many, each kind keeps its latest, which may have overruled the earlier."""
        last = [*self._loose_ends, *self._compaction, *self._closing]
        groups = [list(kept.values()) for kept in self._kept.values()]
        while sum(map(len, groups)) + len(last) > MOST_FINDINGS:
            max(groups, key=len).pop(0)
        return list(dict.fromkeys([*(finding for group in groups for finding in group), *last]))

    def _keep(self, finding: SyncFinding, key: str) -> None:
        kept = self._kept.setdefault(finding.kind, {})
        kept[key] = finding
        if len(kept) > MOST_FINDINGS:
            del kept[next(iter(kept))]


def distil_note(file: str, redacted: str) -> list[SyncFinding]:
    """A short note is kept whole. Of a long one, its opening and the statements with a cue."""
    note = note_format.parse(redacted)
    body = _without_pointers(note.body).strip()
    if not note.description and all(line[:1] in ("", "#") for line in body.split("\n")):
        return []
    description = note.description or ""
    text = body if body.startswith(description) else f"{description}\n\n{body}".strip()
    opening = next(chunks(text, _WHOLE_NOTE), "")
    title = shorten(note_format.title(file, redacted), 80)
    rest = Distiller()
    rest.hear(Role.SUMMARY, text[len(opening) :])
    picked = [finding for finding in rest.findings() if finding.kind != FindingKind.SUMMARY]
    return [SyncFinding(FindingKind.NOTE, f"{title}: {' '.join(opening.split())}"), *picked][
        :MOST_FINDINGS
    ]


def _without_pointers(body: str) -> str:
    """The text without the entries' lines that begin with a link, and so only point at a file."""
    index = MemoryIndex(body)
    dropped: set[int] = set()
    for link in index.links:
        part = index.part_at(link.line)
        begins_with_link = index.lines[link.line - 1].lstrip(_BEFORE_A_LINK).startswith("[")
        if part and part.kind is PartKind.ENTRY and begins_with_link:
            dropped.add(link.line)
    return "\n".join(line for number, line in enumerate(index.lines, 1) if number not in dropped)


def _typed_part(prompt: str) -> str:
    """Without a pasted document or an expanded template, whose "never" is not the user's."""
    if len(prompt) > _LONG_PROMPT and len(sections := _SECTION.split(prompt, 2)) > 2:
        prompt = sections[0]
    if len(prompt) <= _LONGEST_PROMPT:
        return prompt
    opening, ending = prompt[:_LONG_PROMPT], prompt[-_LONG_PROMPT:]
    return opening.rpartition("\n")[0] + "\n" + ending.partition("\n")[2]


def _statements(text: str) -> Iterator[_Statement]:
    """The sentences of the prose: not code, quotations, tables or finished items."""
    under, room = None, 0
    for raw, is_code in note_format.fenced_lines(text):
        line = raw.strip()
        if not line:
            room = room if room == _UNDER_A_HEADING else 0
        if is_code or not line or line.startswith((">", "|", "- [x]", "$ ", "//")):
            continue
        bare = line[bullet.end() :] if (bullet := _BULLET.match(line)) else line
        is_heading = bare.startswith("#") or bare.rstrip("*").endswith(":")
        if len(bare) < 60 and (kind := cues.kind_under(bare)):
            under, room = kind, _UNDER_A_HEADING
            continue
        if is_heading or (bare.startswith("**") and bare.endswith("**") and len(bare) < 40):
            room = 0
        for sentence in _SENTENCE_END.split(bare.replace("**", "")):
            # One that ends in a colon is only the introduction to what follows.
            is_whole = not sentence.endswith(":") and not sentence.startswith("#")
            if is_whole and len(sentence) <= _LONGEST_SENTENCE and is_a_sentence(sentence):
                yield _Statement(sentence, under if room > 0 else None)
                room -= 1
