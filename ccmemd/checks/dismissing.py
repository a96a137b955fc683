"""Dismissing findings, and taking that back."""

import os
import re
from collections.abc import Sequence

from ..errors import Failure
from ..index.database import transaction
from ..index.read import Reader, Store
from ..index.write import dismissals
from ..index.write.dismissals import Dismissal
from ..locations import absolute
from ..projects.note_naming import find_note, present_notes
from ..text.display import folded
from ..text.remedy import Remedy, choices
from .dismissed import key_of, stores_that_speak_for
from .findings import Finding
from .running import every_check

_AT_A_LINE = re.compile(r"(.+):([0-9]{1,9})", re.DOTALL)


def chosen_by(
    reader: Reader, findings: Sequence[Finding], words: Sequence[str], here: str
) -> list[Finding]:
    """The findings that some words name. Each is a code, a file, or a file and line as `a.md:3`."""
    codes = {check.code for check in every_check()}
    chosen: set[int] = set()
    for word in words:
        code = folded(word).strip("[]")
        named = [finding for finding in findings if finding.code == code]
        if not named and code not in codes:
            named = _about_a_file(reader, findings, word, here)
        if not named:
            known = sorted({finding.code for finding in findings})
            listing = ["Name a note, or one of these codes:", *choices(known)] if known else []
            raise Failure(f"no finding matches {word}", *listing)
        chosen.update(map(id, named))
    return [finding for finding in findings if id(finding) in chosen]


def dismiss(reader: Reader, findings: Sequence[Finding]) -> None:
    new = {
        Dismissal(store.id if store else None, finding.code, key)
        for finding in findings
        for store, key in _keys(finding)
    }
    with transaction() as connection:
        dismissals.add(connection, new)
        dismissals.outdate_counts(connection, _counted_in(reader, findings))


def take_back(reader: Reader, findings: Sequence[Finding]) -> None:
    old = {
        Dismissal(store_id, finding.code, key)
        for finding in findings
        for store, key in _keys(finding)
        for store_id in stores_that_speak_for(reader, store)
    }
    with transaction() as connection:
        dismissals.remove(connection, old)
        dismissals.outdate_counts(connection, _counted_in(reader, findings))


def _keys(finding: Finding) -> list[tuple[Store | None, str]]:
    store, files = finding.dismissal
    return [(store, key_of(finding.code, file, finding.cause)) for file in files]


def _counted_in(reader: Reader, findings: Sequence[Finding]) -> set[int]:
    """The ids of the stores whose counts include these findings."""
    folders = {finding.store.notes_folder for finding in findings if finding.store}
    return {store.id for folder in folders for store in reader.stores_in(folder)}


def _about_a_file(
    reader: Reader, findings: Sequence[Finding], word: str, here: str
) -> list[Finding]:
    at_a_line = _AT_A_LINE.fullmatch(word)
    wanted = at_a_line[1] if at_a_line else word
    paths = (absolute(wanted, here), os.path.realpath(absolute(wanted, here)))
    named = [finding for finding in findings if finding.file in paths]  # outside the stores
    if not named:
        named = _about_a_note(reader, findings, wanted, here)
    if at_a_line:
        return [finding for finding in named if finding.line == int(at_a_line[2])]
    return named


def _about_a_note(
    reader: Reader, findings: Sequence[Finding], wanted: str, here: str
) -> list[Finding]:
    by_store: dict[int, tuple[Store, list[Finding]]] = {}
    for finding in findings:
        if finding.store:
            by_store.setdefault(finding.store.id, (finding.store, []))[1].append(finding)
    matches = []
    for store, own in by_store.values():
        # A dead link is about a note that is not there.
        among = dict.fromkeys((name for finding in own for name in finding.names), bytes)
        try:
            file = find_note(store, {**among, **present_notes(reader, store)}, wanted, here)
        except Failure:
            continue
        about_it = [finding for finding in own if file in finding.names]
        if about_it:
            matches.append((store, about_it))
    if len(matches) > 1:
        example = Remedy("Name the store too, as in", ("check", matches[0][0].selector))
        raise Failure(f"{wanted} has findings in {len(matches):,} stores", example)
    return matches[0][1] if matches else []
