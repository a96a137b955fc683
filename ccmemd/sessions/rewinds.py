"""Which records of a transcript the user took back, and which only repeat earlier ones."""

from array import array
from collections import defaultdict
from dataclasses import dataclass

from .model import ChainLink, Fact, Opens


@dataclass
class _Exchange:
    """A prompt or a compaction, with the records that follow from it up to the next one."""

    parent: int | None
    opens: Opens = Opens.NOTHING
    is_from_another_window: bool = False  # it went on from an earlier exchange, and was no rewind

    @property
    def is_typed(self) -> bool:
        return self.opens in (Opens.PROMPT, Opens.ASKED_COMPACTION)


class Branches:
    """The tree of a transcript's exchanges. Two prompts after the same one may be a rewind."""

    def __init__(self, tip: str = "") -> None:
        self._exchanges = [_Exchange(None)]
        self._exchange_of_record = {tip: 0}
        # A transcript may have a million messages, so little is held of each.
        self._message_positions = array("q")
        self._message_exchanges = array("q")
        self._message_hashes: set[int] = set()  # of each one's id and text
        self._unlinked_prompts: list[int] = []
        self._undone: set[int] = set()
        self._is_last_record_repeated = False
        self._facts = 0
        self._last_branch = self._exchanges[0]
        self._is_next_exchange_announced = False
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
        exchanges = self._abandoned_exchanges()
        messages = zip(self._message_positions, self._message_exchanges, strict=True)
        return self._undone | {position for position, exchange in messages if exchange in exchanges}

    def _note_announcement(self) -> None:
        """It follows the first records after a rewind, which need not have opened an exchange."""
        self.is_straight = False
        if self.tip:
            self._last_branch.is_from_another_window = False
        else:
            self._is_next_exchange_announced = True

    def _add_linked(self, fact: Fact, link: ChainLink) -> None:
        self._is_last_record_repeated = link.id in self._exchange_of_record
        if self._is_last_record_repeated:
            # Some releases append old records again, and go on from those. That is no way back.
            self.is_straight = False
            exchange = self._exchange_of_record[link.id]
            self._exchange_of_record[link.id] = len(self._exchanges) - 1
        else:
            exchange = self._exchange_of_new_record(fact, link)
            self._exchange_of_record[link.id] = exchange
        self.tip = link.id if self._exchange_of_record[link.id] == len(self._exchanges) - 1 else ""
        if fact.text or fact.calls or fact.results:
            self._message_positions.append(self._facts)
            self._message_exchanges.append(exchange)
            message = hash((link.id, fact.text))
            if message in self._message_hashes:
                self.repeats.add(self._facts)
            self._message_hashes.add(message)

    def _exchange_of_new_record(self, fact: Fact, link: ChainLink) -> int:
        parent = self._exchange_of_record.get(link.parent) if link.parent else None
        is_branch = parent != len(self._exchanges) - 1
        self.is_straight &= not is_branch
        if parent is not None and fact.opens is Opens.NOTHING:
            return parent
        if fact.opens is Opens.PROMPT and not link.parent:
            parent = 0
        exchange = _Exchange(parent, fact.opens)
        if parent not in (None, len(self._exchanges) - 1):
            is_unannounced = link.are_rewinds_announced and not self._is_next_exchange_announced
            exchange.is_from_another_window = is_unannounced
            self._last_branch = exchange
        self._is_next_exchange_announced = False
        self._exchanges.append(exchange)
        return len(self._exchanges) - 1

    def _abandoned_exchanges(self) -> set[int]:
        """A branch is abandoned if it ran without a break, and a rival one went on after it.

        Two windows on one session also make branches, and both of those stand. Where the client
        announces no rewinds, windows are known only by taking exchanges.
        """
        last = list(range(len(self._exchanges)))  # of each exchange's branch
        size = [1] * len(self._exchanges)
        has_prompt = [exchange.opens is Opens.PROMPT for exchange in self._exchanges]
        last_among_rivals: dict[int | None, int] = defaultdict(int)
        for number, exchange in reversed(list(enumerate(self._exchanges))):
            if exchange.parent is None:
                continue
            last[exchange.parent] = max(last[exchange.parent], last[number])
            size[exchange.parent] += size[number]
            has_prompt[exchange.parent] |= has_prompt[number]
            if exchange.is_typed:
                last_among_rivals[exchange.parent] = max(
                    last_among_rivals[exchange.parent], last[number]
                )
        shared = {
            exchange.parent for exchange in self._exchanges if exchange.is_from_another_window
        }
        abandoned: set[int] = set()
        for number, exchange in enumerate(self._exchanges):
            can_be_rewound = (
                exchange.is_typed and has_prompt[number] and exchange.parent not in shared
            )
            is_unbroken = size[number] == last[number] - number + 1
            is_overtaken = last[number] < last_among_rivals[exchange.parent]
            if exchange.parent in abandoned or (can_be_rewound and is_unbroken and is_overtaken):
                abandoned.add(number)
        return abandoned
