"""The three-way merge of one store. It decides, and touches neither disk nor repository."""

import difflib
from collections import Counter
from collections.abc import Callable, Collection
from typing import NamedTuple

from ..claude import notes
from ..claude.entries import Directory, without_entry
from ..claude.files import LARGEST_KEPT, MEMORY_INDEX, decode, encode
from ..notes.index_lines import has_same_lines, merge_lines
from ..notes.references import is_index
from ..notes.three_way import is_same_note, merge_index, merge_note
from .layout import Authorship
from .state import Blobs, Changes

_ALIKE = 0.6  # the share of its lines that a note must keep to count as renamed
_MOST_COMPARED = 200

Read = Callable[[str | None], bytes | None]  # a blob's content


class StoreSide(NamedTuple):
    blobs: Blobs
    authorship: Callable[[str], Authorship]


class AuthoredText(NamedTuple):
    content: bytes | None  # None for a deletion
    by: Authorship


class Overruled(NamedTuple):
    file: str
    kept_from: str
    other: AuthoredText


class StoreMerge:
    """Afterwards `writes` is what must change here, and `base` what both sides then have had."""

    def __init__(
        self,
        base: Blobs,
        ours: StoreSide,
        theirs: StoreSide,
        read: Read,
        left_out: Collection[str],
    ) -> None:
        self._old, self._ours, self._theirs, self._read = base, ours, theirs, read
        self.writes: dict[str, AuthoredText] = {}
        self.conflicts: list[Overruled] = []
        self._revived: dict[str, StoreSide] = {}  # edited on this side, and deleted on the other
        self._renamed_twice: list[str] = []
        self._files = (base.keys() | ours.blobs.keys() | theirs.blobs.keys()) - set(left_out)
        self.base: Changes = {
            file: theirs.blobs.get(file)
            for file in sorted(self._files)
            if theirs.blobs.get(file) != base.get(file)
        }
        self._open = set(self.base)
        for file in self.base:
            if file in base and not is_index(file):
                self._follow_rename(file)
        for file in sorted(self._open):
            self._merge(file, base.get(file), ours.blobs.get(file), theirs.blobs.get(file))
        if MEMORY_INDEX in self._files and (self._revived or self._renamed_twice):
            self._mend_index()
        self.writes = {
            file: version
            for file, version in self.writes.items()
            if version.content != read(ours.blobs.get(file))
        }

    def _merge(self, file: str, old: str | None, mine: str | None, other: str | None) -> None:
        if mine == other:
            return
        if mine != old and None in (mine, other):  # an edit beats a deletion
            self._revived[file] = self._ours if mine else self._theirs
        if mine in (old, None):
            self.writes[file] = self._version(self._theirs, file)
        elif other:
            self._join(
                file, old, self._version(self._ours, file), self._version(self._theirs, file)
            )

    def _join(self, file: str, old: str | None, ours: AuthoredText, theirs: AuthoredText) -> None:
        base, mine, other = self._read(old), ours.content or b"", theirs.content or b""
        older, newer = sorted((ours, theirs), key=lambda one: (one.by.mtime_ns, one.content))
        is_text, is_conflict = b"\0" not in mine + other, False
        if is_same_note(mine, other) or base is None and has_same_lines(mine, other):
            merged: bytes | None = other
        elif is_index(file) and is_text:
            joined = merge_lines(mine, other) if base is None else merge_index(base, mine, other)
            merged = _one_line_each(joined, newer.content or b"", older.content or b"")
            is_conflict = merged != joined
        else:
            merged = merge_note(base, mine, other) if base is not None and is_text else None
        if merged is None or len(merged) > LARGEST_KEPT:
            merged, is_conflict = newer.content, True
        if is_conflict:
            self.conflicts.append(Overruled(file, newer.by.machine, older))
        by = theirs.by if merged == other else theirs.by._replace(mtime_ns=newer.by.mtime_ns)
        self.writes[file] = AuthoredText(merged, by)

    def _follow_rename(self, file: str) -> None:
        """An edit on one side goes to the name that the other side has given the note."""
        old, mine, other = self._old[file], self._ours.blobs.get(file), self._theirs.blobs.get(file)
        if mine == old:
            return
        here = None if mine else self._new_name(file, self._ours, self._theirs)
        there = None if other else self._new_name(file, self._theirs, self._ours)
        if not (name := there or here) or not (here or mine) or not (there or other):
            return
        ours = self._version(self._ours, here or file)
        theirs = self._version(self._theirs, there or file)
        self._open -= {file, name}
        self._files -= {name, here}  # so that no second note is taken to have got that name
        self._join(name, old, ours, theirs)
        if there:
            self.writes[here or file] = AuthoredText(None, theirs.by)
            self._renamed_twice += [here] if here else []

    def _new_name(self, file: str, side: StoreSide, opposite: StoreSide) -> str | None:
        added = (self._files & side.blobs.keys()) - self._old.keys() - opposite.blobs.keys()
        alike = possible_renames(self._old[file], {f: side.blobs[f] for f in added}, self._read)
        return alike[0] if len(alike) == 1 else None

    def _mend_index(self) -> None:
        """A note that outlived its deletion gets its entry back. A name that went loses its own."""
        side = self._ours if MEMORY_INDEX in self._ours.blobs else self._theirs
        if MEMORY_INDEX not in side.blobs:
            return
        before = self.writes.get(MEMORY_INDEX) or self._version(side, MEMORY_INDEX)
        if not (content := before.content) or b"\0" in content:
            return
        directory = Directory(self._ours.blobs.keys() | self._theirs.blobs.keys(), ())
        for file, keeper in self._revived.items():
            if file not in dict(directory.mentions(decode(content))):
                source = self._read(keeper.blobs.get(MEMORY_INDEX)) or b""
                lines = [at.line for name, at in directory.mentions(decode(source)) if name == file]
                content = merge_lines(content, source, lines)
        for file in self._renamed_twice:
            content = encode(without_entry(decode(content), file, directory))
        if content != before.content:
            cause = self._theirs.authorship([*self._revived, *self.base][0])
            self.writes[MEMORY_INDEX] = AuthoredText(
                content, before.by._replace(machine=cause.machine)
            )

    def _version(self, side: StoreSide, file: str) -> AuthoredText:
        content = self._read(blob := side.blobs.get(file))
        if blob and content is None:
            raise OSError(f"the mirror's clone lacks the text of {file}")
        return AuthoredText(content, side.authorship(file))


def possible_renames(blob: str, added: Blobs, read: Read) -> list[str]:
    """Of the added notes, the first with this very text, or else all that have most of it."""
    names = sorted(name for name in added if not is_index(name))
    if same := [name for name in names if added[name] == blob]:
        return same[:1]
    if len(names) > _MOST_COMPARED or not (old := _body(read(blob))):
        return []
    return [
        name
        for name in names
        if difflib.SequenceMatcher(None, old, _body(read(added[name]))).quick_ratio() >= _ALIKE
    ]


def _body(content: bytes | None) -> list[str]:
    return [line for line in notes.parse(decode(content or b"")).body.splitlines() if line.strip()]


def _one_line_each(merged: bytes, newer: bytes, older: bytes) -> bytes:
    """Where each side has worded a note's one entry in its own way, the newer wording stays."""
    kept, rival, present = _entries(newer), _entries(older), set(map(_bare, merged.split(b"\n")))
    beaten = {
        line for target, line in rival.items() if kept.get(target, line) in present - {line}
    } - set(map(_bare, newer.split(b"\n")))
    return b"\n".join(line for line in merged.split(b"\n") if _bare(line) not in beaten)


def worded_like(index: bytes, model: bytes) -> bytes:
    """With the model's wording of each entry that both have. No entry comes or goes."""
    wanted = _entries(model)
    swaps = {line: wanted[target] for target, line in _entries(index).items() if target in wanted}
    return b"\n".join(
        line.replace(bare, swaps[bare]) if (bare := _bare(line)) in swaps else line
        for line in index.split(b"\n")
    )


def _entries(index: bytes) -> dict[str, bytes]:
    """By target, the lines that link to one note, which no other line links to."""
    links, lines = notes.links(decode(index)), index.split(b"\n")
    targets, numbers = Counter(k.target for k in links), Counter(k.line for k in links)
    return {
        link.target: _bare(lines[link.line - 1])
        for link in links
        if targets[link.target] == numbers[link.line] == 1
    }


def _bare(line: bytes) -> bytes:
    return line.removeprefix(b"\xef\xbb\xbf").rstrip(b"\r")
