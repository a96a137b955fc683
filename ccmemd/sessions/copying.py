"""Writing a session's kept copy from a reading of its transcript."""

import itertools
import os
from collections.abc import Iterator

from ..refresh import set_aside
from ..refresh.set_aside import kept_folder
from . import kept_files
from .kept_files import CopyHeader, as_kept, waiting_folder
from .merging_copies import NewFact, merged
from .model import DIALOGUE, Fact, Role
from .reading import LogReading, PlacedFact


def write_copy(reading: LogReading, header: CopyHeader, old: CopyHeader | None) -> None:
    """`old` is the header of the copy that waits, from whose mark a resumed reading went on."""
    file = kept_files.waiting_copy(reading.log.session)
    header = header._replace(mark=reading.mark)
    lines = (kept_files.as_line(placed.fact) for placed in _worth_keeping(reading))
    earlier = kept_files.copies_of(reading.log.session)
    if reading.is_resumed:
        if old and not any(fact.text for fact in reading.facts()):
            header = header._replace(expired_at=old.expired_at)
        kept_files.write(file, header, itertools.chain(kept_files.read_body(file), lines))
    elif not earlier:
        kept_files.write(file, header, lines)
    else:
        before = list(map(reading.without_passwords, joined(earlier)))
        copy = merged(before, _new_facts(reading, old))
        if copy.has_blanks and old and old.format == kept_files.FORMAT_WITHOUT_WORK:
            # Nothing says which text was forgotten, and a command or an edit may repeat it.
            facts = [Fact(at=one.at, cwd=one.cwd) if _is_work(one) else one for one in copy.facts]
            copy = copy._replace(facts=facts)
        if not copy.has_more and _turns(copy.facts) == _turns(before):
            header = header._replace(expired_at=_expired_at(earlier))
        # A copy that holds more than its transcript is also put where recall reads it.
        folders = [kept_folder(), waiting_folder()] if copy.has_more else [waiting_folder()]
        files = [f"{folder}/{os.path.basename(file)}" for folder in folders]
        header = header._replace(has_more=copy.has_more)
        for each in files:
            kept_files.write(each, header, map(kept_files.as_line, copy.facts))
        for each in set(earlier) - set(files):
            kept_files.delete(each)


def joined(copies: list[str]) -> list[Fact]:
    """All that a session's copies hold, redacted again so that it compares with a new reading."""
    facts: list[Fact] = []
    for file in copies:
        kept_files.read_header(file)  # refuses a file of another format
        again = (NewFact(as_kept(fact)) for fact in kept_files.facts_in(file) if fact != Fact())
        facts = merged(facts, again).facts
    return facts


def _turns(facts: list[Fact]) -> int:
    return sum(bool(fact.text) for fact in facts)


def _expired_at(copies: list[str]) -> float | None:
    """When a conversation whose transcript has come back had expired, if it had."""
    not_aside = (file for file in copies if os.path.dirname(file) != set_aside.folder())
    headers = filter(None, map(kept_files.read_header, not_aside))
    return next((header.expired_at for header in headers if header.expired_at), None)


def _worth_keeping(reading: LogReading) -> Iterator[PlacedFact]:
    """The titles, the folders, and all turns but the excerpts of output."""
    cwd = None
    store = ""
    for placed in reading.placed_facts():
        fact = placed.fact
        has_turn = fact.text and fact.role is not Role.OUTPUT
        is_elsewhere = fact.cwd not in (None, cwd) or fact.store not in ("", store)
        if has_turn or fact.title or fact.folders or (is_elsewhere and not fact.text):
            cwd = fact.cwd or cwd
            store = fact.store or store
            yield placed


def _new_facts(reading: LogReading, old: CopyHeader | None) -> Iterator[NewFact]:
    copied_up_to = 0
    if old and old.mark and old.mark.bookmark.size <= reading.mark.bookmark.size:
        copied_up_to = old.mark.bookmark.offset
    lacked_work = bool(old and old.format == kept_files.FORMAT_WITHOUT_WORK)
    for fact, offset in _worth_keeping(reading):
        # In a transcript that has shrunk or come back, any turn may be an old one.
        may_be_old = offset < copied_up_to if copied_up_to else bool(fact.text)
        yield NewFact(as_kept(fact), may_be_old and not (lacked_work and _is_work(fact)))


def _is_work(fact: Fact) -> bool:
    return bool(fact.text) and fact.role not in DIALOGUE
