"""The three-way merge of two stores, for relink, import and the mirror. It touches no file."""

import posixpath
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from enum import Enum, auto
from typing import NamedTuple

from ..claude import notes
from ..claude.entries import Directory, without_entries
from ..claude.files import LARGEST_KEPT, MEMORY_INDEX, decode, encode
from .index_merge import Keep, merge_index, with_numbered_parts
from .overflow import is_overflow_name
from .references import is_index
from .text_merge import has_same_lines, is_same_note, merge_note

_ALIKE = 0.6  # the share of its lines that a note must keep to count as renamed
_MOST_COMPARED = 200

Ids = Mapping[str, str]  # by a note's path in the store, an id that only equal contents share
Read = Callable[[str | None], bytes | None]  # the content that has an id


class OnConflict(Enum):
    KEEP_NEWER = auto()
    KEEP_BOTH = auto()  # of a note that is no list, ours stays, and the caller must keep theirs


class MergeSide(NamedTuple):
    ids: Ids
    mtime_ns: Callable[[str], int]  # when a note was written, or deleted


class Write(NamedTuple):
    """A change to our side."""

    content: bytes | None  # None for a deletion
    mtime_ns: int
    their_file: str  # the note whose change on their side is the cause


class MergeConflict(NamedTuple):
    file: str  # its name after the merge
    base_file: str
    their_file: str
    is_ours_kept: bool
    other: bytes  # what the file would hold if the other side had won
    is_whole: bool  # nothing of the losing side is in the file


class _Text(NamedTuple):
    file: str
    content: bytes
    mtime_ns: int


def is_list(file: str) -> bool:
    """Whether a file merges by entry: a MEMORY.md, or the note that holds its overflow."""
    return is_index(file) or is_overflow_name(posixpath.basename(file))


class StoreMerge:
    """A merge of two stores. `writes` says what changes on our side, `conflicts` what clashed."""

    def __init__(
        self,
        base: Ids,
        ours: MergeSide,
        theirs: MergeSide,
        read: Read,
        on_conflict: OnConflict,
        left_out: Collection[str] = (),
    ) -> None:
        self._base = base
        self._ours = ours
        self._theirs = theirs
        self._read = read
        self._on_conflict = on_conflict
        self._files = (base.keys() | ours.ids.keys() | theirs.ids.keys()) - set(left_out)
        self._revived: dict[str, MergeSide] = {}  # edited on this side, and deleted on the other
        self._renamed_twice: list[str] = []  # by our name, which gives way to theirs
        self.writes: dict[str, Write] = {}
        self.conflicts: list[MergeConflict] = []
        self.changed_by_them = sorted(f for f in self._files if theirs.ids.get(f) != base.get(f))
        self._unmerged = set(self.changed_by_them)
        for file in self.changed_by_them:
            if file in base and not is_list(file):
                self._follow_rename(file)
        for file in sorted(self._unmerged):
            self._merge(file)
        if MEMORY_INDEX in self._files and (self._revived or self._renamed_twice):
            self._mend_memory_index()
        self.writes = {
            file: write
            for file, write in self.writes.items()
            if write.content != read(ours.ids.get(file))
        }

    def ordered_writes(self) -> list[tuple[str, Write]]:
        """The writes by file. Notes go before the lists that point at them, and removals last."""
        files = sorted(self.writes, key=lambda f: (self.writes[f].content is None, is_list(f), f))
        return [(file, self.writes[file]) for file in files]

    def _merge(self, file: str) -> None:
        old = self._base.get(file)
        ours = self._ours.ids.get(file)
        theirs = self._theirs.ids.get(file)
        if ours == theirs:
            return
        if ours and theirs and ours != old:
            self._join(file, file, self._text(self._ours, file), self._text(self._theirs, file))
        elif ours == old or (not self._is_edited(self._ours, file) and not theirs):
            self._take(file)
        elif ours:  # an edit beats a deletion
            self._revived[file] = self._ours
        elif self._is_edited(self._theirs, file):
            self._revived[file] = self._theirs
            self._take(file)

    def _take(self, file: str) -> None:
        content = self._text(self._theirs, file).content if file in self._theirs.ids else None
        self.writes[file] = Write(content, self._theirs.mtime_ns(file), file)

    def _is_edited(self, side: MergeSide, file: str) -> bool:
        if file not in side.ids:
            return False
        base = self._read(self._base.get(file))
        return base is None or not is_same_note(base, self._text(side, file).content)

    def _join(self, file: str, base_file: str, ours: _Text, theirs: _Text) -> None:
        """Merge a note that both sides have changed."""
        base = self._read(self._base.get(base_file))
        keeps_both = self._on_conflict is OnConflict.KEEP_BOTH
        # The content breaks a tie, so that every machine decides alike.
        is_ours_newer = (ours.mtime_ns, ours.content) > (theirs.mtime_ns, theirs.content)
        is_ours_kept = keeps_both or is_ours_newer
        winner, loser = (ours, theirs) if is_ours_kept else (theirs, ours)
        merged = None
        other = None
        if _say_the_same(base, ours.content, theirs.content):
            merged = ours.content if keeps_both else theirs.content
        elif b"\0" in ours.content + theirs.content:
            pass  # UTF-16, whose lines a merge would mangle
        elif is_list(file):
            keep, opposite = (Keep.OURS, Keep.THEIRS) if is_ours_kept else (Keep.THEIRS, Keep.OURS)
            sides = base, ours.content, theirs.content
            merged, conflicts = merge_index(*sides, Keep.BOTH if keeps_both else keep)
            other = merge_index(*sides, opposite).content if conflicts else None
        elif base is not None:
            merged = merge_note(base, ours.content, theirs.content)
        # Where both are kept, the caller's plan refuses a file that is too large.
        is_whole = merged is None or (not keeps_both and len(merged) > LARGEST_KEPT)
        if is_whole:
            merged = winner.content
            other = loser.content
        if other is not None:
            conflict = MergeConflict(file, base_file, theirs.file, is_ours_kept, other, is_whole)
            self.conflicts.append(conflict)
        newest = max(ours.mtime_ns, theirs.mtime_ns)
        mtime_ns = theirs.mtime_ns if merged == theirs.content else newest
        self.writes[file] = Write(merged, mtime_ns, theirs.file)

    def _follow_rename(self, file: str) -> None:
        """Take an edit on one side to the name that the other side has given the note."""
        if self._ours.ids.get(file) == self._base[file]:
            return
        our_name = self._name_on(self._ours, self._theirs, file)
        their_name = self._name_on(self._theirs, self._ours, file)
        if not our_name or not their_name or our_name == their_name:
            return
        name = our_name if their_name == file else their_name
        self._unmerged -= {file, name}
        self._files -= {our_name, their_name} - {file}  # so that no second note gets such a name
        theirs = self._text(self._theirs, their_name)
        self._join(name, file, self._text(self._ours, our_name), theirs)
        if name != our_name:
            self.writes[our_name] = Write(None, theirs.mtime_ns, their_name)
        if our_name not in (name, file):
            self._renamed_twice.append(our_name)

    def _name_on(self, side: MergeSide, opposite: MergeSide, file: str) -> str | None:
        """The name that a note of the base has on a side. None if it was deleted."""
        if file in side.ids:
            return file
        added = (self._files & side.ids.keys()) - self._base.keys() - opposite.ids.keys()
        alike = possible_renames(self._base[file], {f: side.ids[f] for f in added}, self._read)
        return alike[0] if len(alike) == 1 else None

    def _mend_memory_index(self) -> None:
        """Give back the entry of a note that outlived its deletion, and drop a lost name's."""
        side = self._ours if MEMORY_INDEX in self._ours.ids else self._theirs
        if MEMORY_INDEX not in side.ids:
            return
        before = self.writes.get(MEMORY_INDEX) or self._text(side, MEMORY_INDEX)
        content = before.content
        if not content or b"\0" in content:
            return
        directory = Directory(self._ours.ids.keys() | self._theirs.ids.keys(), ())
        for keeper in (self._ours, self._theirs):
            unlisted = {file for file, side in self._revived.items() if side is keeper}
            unlisted -= directory.listed_in(decode(content))
            source = self._read(keeper.ids.get(MEMORY_INDEX)) or b""
            lines = [link.line for f, link in directory.mentions(decode(source)) if f in unlisted]
            if lines:
                content = with_numbered_parts(content, source, lines)
        content = encode(without_entries(decode(content), self._renamed_twice, directory))
        if content != before.content:
            cause = [*self._revived, *self.changed_by_them][0]
            self.writes[MEMORY_INDEX] = Write(content, before.mtime_ns, cause)

    def _text(self, side: MergeSide, file: str) -> _Text:
        content = self._read(side.ids[file])
        if content is None:
            raise OSError(f"the text of {file} cannot be read")
        return _Text(file, content, side.mtime_ns(file))


def possible_renames(old_id: str, added: Ids, read: Read) -> list[str]:
    """Of the added notes, the first with this very text, or else all that have most of it."""
    names = sorted(name for name in added if not is_index(name))
    same = [name for name in names if added[name] == old_id]
    if same or len(names) > _MOST_COMPARED:
        return same[:1]
    old = _body_lines(read(old_id))
    return [name for name in names if old and _are_alike(old, _body_lines(read(added[name])))]


def _are_alike(one: Counter[str], other: Counter[str]) -> bool:
    return 2 * (one & other).total() >= _ALIKE * (one.total() + other.total())


def _body_lines(content: bytes | None) -> Counter[str]:
    lines = notes.parse(decode(content or b"")).body.splitlines()
    return Counter(line for line in lines if line.strip())


def _say_the_same(base: bytes | None, ours: bytes, theirs: bytes) -> bool:
    return is_same_note(ours, theirs) or (base is None and has_same_lines(ours, theirs))
