"""One reading of a log, from where the last one stopped. It is how every consumer gets facts.

Only the end of a log shows what was taken back. So its facts are held until then, and no byte has
to be parsed twice.
"""

import contextlib
import functools
import itertools
import os
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

from ..claude.jsonl import Record
from ..claude.names import typed_path
from ..claude.resuming import Bookmark, LogReader
from ..disk.digests import fingerprint
from ..projects.exclusion import Exclusion
from ..projects.reach import Reach
from ..refresh import forgotten
from ..secrets.repeats import KnownPasswords
from .logs import open_log, read_facts
from .model import CallKind, Fact, Log, Role
from .rewinds import Branches
from .work import CallFollower

_MOST_HELD_BYTES = 8 << 20
_BYTES_OF_A_FACT = 500  # apart from its text
_REPORT_EVERY = 1000  # records


class ReadingMark(NamedTuple):
    """All that the next reading of a log must know of this one. It holds no text of the log."""

    bookmark: Bookmark
    tip: str = ""  # the record that the conversation goes on from
    left_out: str = ""  # a fingerprint of the records that were rewound or repeated, if any
    open_calls: tuple[int, ...] = ()  # the offsets of calls that have no result yet
    damaged: int = 0  # how many records could not be read
    cwd: str = ""  # the last that was stated, which not every source repeats
    passwords: tuple[int, ...] = ()  # the offsets of the records that gave one away

    def as_json(self) -> Record:
        return {
            "bookmark": [*self.bookmark[:-1], self.bookmark.mark.hex()],
            "rewinds": [self.tip, self.left_out],
            "open_calls": list(self.open_calls),
            "damaged": self.damaged,
            "last_cwd": self.cwd,
            "passwords_at": list(self.passwords),
        }

    @classmethod
    def from_json(cls, saved: Record) -> "ReadingMark | None":
        """None if it is damaged, so that the log is read from the top."""
        try:
            size, mtime_ns, inode, offset, mark = saved["bookmark"]
            bookmark = Bookmark(int(size), int(mtime_ns), inode, int(offset), bytes.fromhex(mark))
            tip, left_out = map(str, saved.get("rewinds") or ["", ""])
            open_calls = tuple(abs(int(offset)) for offset in saved.get("open_calls", []))
            damaged = int(saved.get("damaged", 0))
            cwd = str(saved.get("last_cwd", ""))
            passwords = tuple(abs(int(offset)) for offset in saved.get("passwords_at", []))
            return cls(bookmark, tip, left_out, open_calls, damaged, cwd, passwords)
        except (KeyError, TypeError, ValueError, OverflowError):
            return None


class PlacedFact(NamedTuple):
    fact: Fact
    offset: int  # at which its record begins


class _HeldFact(NamedTuple):
    fact: Fact
    offset: int
    position: int  # of its record, among those of this reading
    call: str | None = None


class _Setting(NamedTuple):
    """What record after record repeats."""

    schema: str = ""
    cwd: str | None = None
    is_headless: bool = False

    def after(self, fact: Fact) -> "_Setting":
        return _Setting(
            self.schema or fact.schema, fact.cwd or self.cwd, self.is_headless or fact.is_headless
        )


class LogReading:
    """What a log has gained since a mark. Unless `is_resumed`, it replaces all earlier readings."""

    def __init__(
        self, log: Log, overflow: IO[bytes], reach: Reach | None, *, is_brief: bool
    ) -> None:
        self.log = log
        self.is_resumed = False
        self.mark = ReadingMark(Bookmark(0, 0, ""))
        self._held = _HeldFacts(overflow)
        self._work = CallFollower()
        self._is_brief = is_brief
        self._reach = reach
        self._rewound: set[int] = set()
        self._repeats: set[int] = set()
        self._new_from = 0  # an offset
        self._cwd = ""
        self._passwords = KnownPasswords()
        self._password_offsets: list[int] = []

    def facts(self) -> Iterator[Fact]:
        return (placed.fact for placed in self.placed_facts())

    def placed_facts(self) -> Iterator[PlacedFact]:
        """The facts in order, with those that were taken back marked. Can be called again."""
        return (
            PlacedFact(self.without_passwords(fact), offset) for fact, offset in self._remembered()
        )

    def facts_as_logged(self) -> Iterator[Fact]:
        """The facts with the passwords that they repeat, as `turn_key` needs them."""
        return (placed.fact for placed in self._remembered())

    def without_passwords(self, fact: Fact) -> Fact:
        """The fact without the passwords that this log gives away in a command or a prompt."""
        if not self._password_offsets:
            return fact
        text, detail, title = map(
            self._passwords.removed_from, (fact.text, fact.detail, fact.title)
        )
        return fact._replace(text=text, detail=detail, title=title)

    def _remembered(self) -> Iterator[PlacedFact]:
        """The facts, of which those that `forget` erased have no words."""
        erased = forgotten.turns()
        for fact, offset, position, call in self._held:
            if offset < self._new_from or position in self._repeats:
                continue
            if erased and (fact.text or fact.title) and turn_key(self.log, fact) in erased:
                yield PlacedFact(without_words(fact), offset)
            elif position in self._rewound or (call, offset) in self._work.never_happened:
                yield PlacedFact(fact._replace(is_taken_back=True), offset)
            else:
                yield PlacedFact(fact, offset)

    def read(
        self,
        stream: IO[bytes],
        now: Bookmark,
        before: ReadingMark | None,
        report: Callable[[int], None],
    ) -> None:
        reader = LogReader(stream, now, before.bookmark if before else None)
        if not before or not reader.offset:
            self._read_from_the_top(LogReader(stream, now, None), report)
            return
        self.is_resumed = True
        self._cwd = before.cwd
        self._recall_earlier_records(stream, before)
        branches = Branches(before.tip)
        damaged = before.damaged + self._hold_records(reader, branches, report)
        if any(offset < before.bookmark.offset for _, offset in self._work.never_happened):
            self.is_resumed = False
        elif tuple(self._password_offsets) != before.passwords:
            self.is_resumed = False  # an earlier turn may have said the new one
        elif branches.is_straight:
            self._set_mark(reader, branches.tip, before.left_out, damaged)
            return
        # What was appended may take back something that an earlier reading gave out.
        self._read_from_the_top(LogReader(stream, now, None), report)
        self.is_resumed &= self.mark.left_out == before.left_out
        if self.is_resumed:
            self._new_from = before.bookmark.offset

    def _read_from_the_top(self, reader: LogReader, report: Callable[[int], None]) -> None:
        self._held.clear()
        self._cwd = ""
        self._work = CallFollower()
        self._passwords = KnownPasswords()
        self._password_offsets = []
        branches = Branches()
        damaged = self._hold_records(reader, branches, report)
        self._rewound = branches.rewound()
        self._repeats = branches.repeats
        left_out = ""
        if self._rewound or self._repeats:
            left_out = fingerprint([sorted(self._rewound), sorted(self._repeats)]).hex()
        self._set_mark(reader, branches.tip_to_resume_from, left_out, damaged)

    def _set_mark(self, reader: LogReader, tip: str, left_out: str, damaged: int) -> None:
        open_calls = tuple(self._work.open_offsets)
        passwords = tuple(self._password_offsets)
        self.mark = ReadingMark(
            reader.bookmark(), tip, left_out, open_calls, damaged, self._cwd, passwords
        )

    def _recall_earlier_records(self, stream: IO[bytes], before: ReadingMark) -> None:
        for fact, offset in self._records_at(stream, before.open_calls):
            self._work.take(fact, offset)
        self._work.never_happened.clear()
        for fact, offset in self._records_at(stream, before.passwords):
            self._learn_passwords(fact, offset)

    def _records_at(self, stream: IO[bytes], offsets: tuple[int, ...]) -> Iterator[PlacedFact]:
        log = self.log._replace(earlier=())
        for offset in offsets:
            stream.seek(offset)
            for fact, _ in itertools.islice(read_facts(log, stream, offset), 1):
                if fact:
                    yield PlacedFact(fact, offset)

    def _learn_passwords(self, record: Fact, offset: int) -> None:
        commands = (call.subject for call in record.calls if call.kind is CallKind.COMMAND)
        are_new = list(map(self._passwords.learn_from_command, commands))
        if record.role is Role.USER and record.text and self.log.session:
            are_new.append(self._passwords.learn_from_prompt(record.text))
        if any(are_new):
            self._password_offsets.append(offset)

    def _hold_records(
        self, reader: LogReader, branches: Branches, report: Callable[[int], None]
    ) -> int:
        """Returns how many records were damaged.

        Most records say only when and where, so of those the changes and the latest are held.
        """
        damaged = 0
        offset = reader.offset
        setting = _Setting()
        folders: set[str] = set()
        latest = _HeldFact(Fact(), 0, -1)
        records = reader.read(functools.partial(read_facts, self.log))
        for position, (fact, end) in enumerate(records):
            branches.add(fact)
            if fact and fact.is_damaged:
                damaged += 1
            elif fact:
                stated = setting.after(fact)
                if fact.text or fact.title or fact.session or fact.store or stated != setting:
                    bare = fact._replace(calls=(), results=(), folders=(), link=None)
                    self._held.add(_HeldFact(bare, offset, position))
                    setting = stated
                elif fact.at and fact.at > (latest.fact.at or 0):
                    latest = _HeldFact(fact, offset, -1)
                if fact.calls or fact.text:
                    self._learn_passwords(fact, offset)
                if fact.calls or fact.results:
                    self._hold_work(fact, offset, position)
                self._cwd = fact.cwd or self._cwd
                for folder in sorted(self._folders_reached(fact) - folders):
                    folders.add(folder)
                    self._held.add(_HeldFact(Fact(folders=(folder,)), offset, -1))
            offset = end
            if not position % _REPORT_EVERY:
                report(end)
        if latest.fact.at:
            self._held.add(latest._replace(fact=Fact(at=latest.fact.at)))
        return damaged

    def _folders_reached(self, record: Fact) -> set[str]:
        """The other folders that a record read from, and the excluded ones that its work names."""
        folders = set(record.folders)
        if self._reach:
            if record.role is Role.COMMAND:  # of a kept copy
                folders |= self._reach.of_command(record.text, self._cwd, record.at)
            for call in record.calls:
                workdir = typed_path(call.workdir, self._cwd) or ""
                folders.add(workdir)
                if call.kind is CallKind.COMMAND:
                    folders |= self._reach.of_command(call.subject, workdir, record.at)
            for result in record.results:
                folders |= self._reach.of_output(result.text, self._cwd, record.at)
        return folders - {self._cwd, ""}

    def _hold_work(self, record: Fact, offset: int, position: int) -> None:
        if not self._is_brief:
            for call, fact in self._work.take(record, offset):
                self._held.add(_HeldFact(fact, offset, position, call))
            return
        for tool_call in record.calls:
            for file in tool_call.files:
                fact = Fact(at=record.at, cwd=record.cwd, role=Role.EDIT, text=file.path)
                self._held.add(_HeldFact(fact, offset, position))


def turn_key(log: Log, fact: Fact) -> str:
    """What a turn or a title is known by once it is forgotten."""
    session = log.session or fact.session
    if fact.title:
        return forgotten.turn_key(session, None, forgotten.TITLE, fact.title)
    return forgotten.turn_key(session, fact.at, fact.role or "", fact.text + fact.detail)


def without_words(fact: Fact) -> Fact:
    """What is left of a forgotten turn: its time and folders, by which its session is placed."""
    is_edit = fact.role is Role.EDIT
    folder = typed_path(os.path.dirname(fact.text), fact.cwd or "") if is_edit else None
    place = (folder,) if folder else fact.folders
    blank = Fact(fact.session, fact.schema, fact.at, fact.cwd, folders=place)
    return blank._replace(is_subagent=fact.is_subagent, parent=fact.parent)


@contextlib.contextmanager
def read_log(
    log: Log,
    now: Bookmark,
    before: ReadingMark | None = None,
    *,
    is_brief: bool = False,
    exclusion: Exclusion | None = None,
    report: Callable[[int], None] = lambda offset: None,
) -> Iterator[LogReading]:
    """Read a log to its end. `now` is the file as it was just seen. Raises OSError.

    A brief reading is quicker: of the work, it gives only the paths of edits.
    With `exclusion`, the facts also name the excluded folders that commands reached into.
    """
    import tempfile

    with tempfile.SpooledTemporaryFile(max_size=1) as overflow:
        reading = LogReading(
            log, overflow, Reach(exclusion) if exclusion else None, is_brief=is_brief
        )
        with open_log(log.path) as stream:
            # A compressed file is rewritten whole, and so is a file of one record.
            reading.read(stream, now, before if log.path.endswith(".jsonl") else None, report)
        yield reading


class _HeldFacts:
    """A list that overflows into a nameless file, since a transcript may be larger than memory."""

    def __init__(self, overflow: IO[bytes]) -> None:
        self._overflow = overflow
        self._batches = 0
        self._recent: list[_HeldFact] = []
        self._size = 0

    def add(self, held: _HeldFact) -> None:
        self._recent.append(held)
        self._size += len(held.fact.text) + len(held.fact.detail) + _BYTES_OF_A_FACT
        if self._size > _MOST_HELD_BYTES:
            import pickle

            pickle.dump(self._recent, self._overflow)
            self._batches += 1
            self._recent = []
            self._size = 0

    def clear(self) -> None:
        self._overflow.seek(0)
        self._batches = 0
        self._recent = []
        self._size = 0

    def __iter__(self) -> Iterator[_HeldFact]:
        self._overflow.seek(0)
        for _ in range(self._batches):
            import pickle

            yield from pickle.load(self._overflow)
        yield from self._recent
