"""Reading a transcript without the turns that the user took back, or the records that repeat."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple

from ..claude.resuming import Bookmark, LogReader
from ..disk.digests import fingerprint
from .logs import read_facts
from .model import ChainLink, Fact, Log, Opens


class RewindMark(NamedTuple):
    """What a later reading must know to tell whether appended records take anything back."""

    tip: str = ""  # the record that the conversation goes on from
    rewound: str = ""  # a fingerprint of the facts that were taken back or repeated so far, if any


@dataclass
class _Turn:
    """A prompt or a compaction, with the records that follow from it up to the next one."""

    parent: int | None
    opens: Opens = Opens.NOTHING
    is_from_another_window: bool = False  # it went on from an earlier turn, and was no rewind

    @property
    def is_typed(self) -> bool:
        return self.opens in (Opens.PROMPT, Opens.ASKED_COMPACTION)


class _Turns:
    """The tree of a transcript's turns. Two prompts that follow the same turn may be a rewind."""

    def __init__(self, tip: str = "") -> None:
        self._turns = [_Turn(None)]
        self._turn_of_record = {tip: 0}
        self._turn_of_fact: dict[int, int] = {}
        self._unlinked_prompts: list[int] = []
        self._undone: set[int] = set()
        self._messages: set[tuple[str, int]] = set()  # each one's id, and the hash of its text
        self._is_last_record_repeated = False
        self._facts = 0
        self._last_branch = self._turns[0]
        self._is_next_turn_announced = False
        self.repeats: set[int] = set()  # the positions of the messages that came before
        self.tip = tip
        self.is_straight = True

    def add(self, fact: Fact | None) -> None:
        if fact and fact.link:
            self._add_linked(fact, fact.link)
        elif fact and fact.announces_rewind:
            self._note_announcement()
        elif fact and fact.opens is Opens.PROMPT:
            self._unlinked_prompts.append(self._facts)
        elif fact and fact.undoes > 0:
            self.is_straight = False
            first = min(self._unlinked_prompts[-fact.undoes :], default=self._facts)
            self._undone.update(range(first, self._facts))
            del self._unlinked_prompts[-fact.undoes :]
        self._facts += 1

    @property
    def tip_to_resume_from(self) -> str:
        """The tip, or nothing after a repeated record, which the rest of a replay may follow."""
        return "" if self._is_last_record_repeated else self.tip

    def rewound(self) -> set[int]:
        """Returns the positions, among the facts that were added, of those taken back."""
        turns = self._abandoned_turns()
        return self._undone | {fact for fact, turn in self._turn_of_fact.items() if turn in turns}

    def _note_announcement(self) -> None:
        """It follows the first records after a rewind, which need not have opened a turn."""
        self.is_straight = False
        if self.tip:
            self._last_branch.is_from_another_window = False
        else:
            self._is_next_turn_announced = True

    def _add_linked(self, fact: Fact, link: ChainLink) -> None:
        self._is_last_record_repeated = link.id in self._turn_of_record
        if self._is_last_record_repeated:
            # Some releases append old records again, and go on from those. That is no way back.
            self.is_straight = False
            turn = self._turn_of_record[link.id]
            self._turn_of_record[link.id] = len(self._turns) - 1
        else:
            turn = self._turn_of_new_record(fact, link)
            self._turn_of_record[link.id] = turn
        self.tip = link.id if self._turn_of_record[link.id] == len(self._turns) - 1 else ""
        if fact.text:
            self._turn_of_fact[self._facts] = turn
            message = (link.id, hash(fact.text))
            if message in self._messages:
                self.repeats.add(self._facts)
            self._messages.add(message)

    def _turn_of_new_record(self, fact: Fact, link: ChainLink) -> int:
        parent = self._turn_of_record.get(link.parent) if link.parent else None
        is_branch = parent != len(self._turns) - 1
        self.is_straight &= not is_branch
        if parent is not None and fact.opens is Opens.NOTHING:
            return parent
        if fact.opens is Opens.PROMPT and not link.parent:
            parent = 0
        turn = _Turn(parent, fact.opens)
        if parent not in (None, len(self._turns) - 1):
            is_unannounced = link.are_rewinds_announced and not self._is_next_turn_announced
            turn.is_from_another_window = is_unannounced
            self._last_branch = turn
        self._is_next_turn_announced = False
        self._turns.append(turn)
        return len(self._turns) - 1

    def _abandoned_turns(self) -> set[int]:
        """A branch is abandoned if it ran without a break, and a rival one went on after it.

        Two windows on one session also make branches, and both of those stand. Where the client
        announces no rewinds, windows are known only by taking turns.
        """
        last = list(range(len(self._turns)))  # of each turn's branch
        size = [1] * len(self._turns)
        has_prompt = [turn.opens is Opens.PROMPT for turn in self._turns]
        last_among_rivals: dict[int | None, int] = defaultdict(int)
        for number, turn in reversed(list(enumerate(self._turns))):
            if turn.parent is None:
                continue
            last[turn.parent] = max(last[turn.parent], last[number])
            size[turn.parent] += size[number]
            has_prompt[turn.parent] |= has_prompt[number]
            if turn.is_typed:
                last_among_rivals[turn.parent] = max(last_among_rivals[turn.parent], last[number])
        shared = {turn.parent for turn in self._turns if turn.is_from_another_window}
        abandoned: set[int] = set()
        for number, turn in enumerate(self._turns):
            can_be_rewound = turn.is_typed and has_prompt[number] and turn.parent not in shared
            is_unbroken = size[number] == last[number] - number + 1
            is_overtaken = last[number] < last_among_rivals[turn.parent]
            if turn.parent in abandoned or (can_be_rewound and is_unbroken and is_overtaken):
                abandoned.add(number)
        return abandoned


class TranscriptReader:
    """Reads a log on from a bookmark, and from the top again if that shows a rewind."""

    def __init__(
        self, log: Log, stream: IO[bytes], now: Bookmark, before: Bookmark | None, mark: RewindMark
    ) -> None:
        self._log, self._stream = log, stream
        self._reader = LogReader(stream, now, before)
        self.is_resumed = self._reader.offset > 0
        self.mark = mark if self.is_resumed else RewindMark()

    def read(self) -> Iterator[tuple[Fact | None, int]]:
        """Yields each fact and where it ends. One that `starts_over` cancels all before it."""
        turns = _Turns(self.mark.tip)
        for fact, end in self._reader.read(functools.partial(read_facts, self._log)):
            turns.add(fact)
            yield fact, end
        if self.is_resumed and turns.is_straight:
            self.mark = self.mark._replace(tip=turns.tip)
            return
        if self.is_resumed:
            turns = _turns_of(self._from_the_top())
        rewound = turns.rewound()
        earlier = self.mark
        left_out = rewound | turns.repeats
        digest = fingerprint([sorted(rewound), sorted(turns.repeats)]).hex() if left_out else ""
        self.mark = RewindMark(turns.tip_to_resume_from, digest)
        if self.mark.rewound != earlier.rewound:
            self.is_resumed = False
            yield Fact(starts_over=True), 0
            yield from _marked(self._from_the_top(), rewound, turns.repeats)

    def bookmark(self) -> Bookmark:
        return self._reader.bookmark()

    def _from_the_top(self) -> Iterator[tuple[Fact | None, int]]:
        """Stops where the first reading did, since the log may be growing."""
        self._stream.seek(0)
        entries = read_facts(self._log, self._stream)
        return itertools.takewhile(lambda entry: entry[1] <= self._reader.offset, entries)


def read_whole(log: Log, stream: IO[bytes]) -> Iterator[Fact]:
    """Yields each fact once, for a caller that cannot start over. The log is read twice."""
    turns = _turns_of(read_facts(log, stream))
    stream.seek(0)
    entries = _marked(read_facts(log, stream), turns.rewound(), turns.repeats)
    return (fact for fact, _ in entries if fact)


def _turns_of(entries: Iterator[tuple[Fact | None, int]]) -> _Turns:
    turns = _Turns()
    for fact, _ in entries:
        turns.add(fact)
    return turns


def _marked(
    entries: Iterator[tuple[Fact | None, int]], rewound: set[int], repeats: set[int]
) -> Iterator[tuple[Fact | None, int]]:
    for position, (fact, end) in enumerate(entries):
        if position in repeats:
            yield None, end
        elif fact and position in rewound:
            yield fact._replace(is_rewound=True), end
        else:
            yield fact, end
