"""Notes that cite a file, a name or a command which the workspace has lost."""

import functools
import os
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from ...citations.codes import COMMAND_CODE, FILE_CODE, NAME_CODE
from ...text.display import count
from ...text.remedy import Remedy
from ..checked_store import CheckedStore
from ..findings import Aspect, Problem, Severity, check
from ..lookups import Lookups

# A scan loads every rule but runs none of these, so the package is imported at need.
if TYPE_CHECKING:
    from ...citations.fate import Shortfall
    from ...citations.staleness import StaleCitation

# For the history of one repository. Once a round of checks has run long, the rest get less.
_SECONDS = 5.0
_LONG_ROUND_SECONDS = 20.0
_SECONDS_IN_A_LONG_ROUND = 0.5


class _Look(NamedTuple):
    stale: "dict[str, list[StaleCitation]]"  # by note
    shortfall: "Shortfall | None"


@check(FILE_CODE, Severity.ADVICE, Aspect.NOTE)
def stale_reference(checked: CheckedStore, file: str, text: str) -> Iterator[Problem]:
    return _problems(checked, file, FILE_CODE)


@check(NAME_CODE, Severity.ADVICE, Aspect.NOTE)
def stale_name(checked: CheckedStore, file: str, text: str) -> Iterator[Problem]:
    return _problems(checked, file, NAME_CODE)


@check(COMMAND_CODE, Severity.ADVICE, Aspect.NOTE)
def stale_command(checked: CheckedStore, file: str, text: str) -> Iterator[Problem]:
    return _problems(checked, file, COMMAND_CODE)


@check("stale-incomplete", Severity.ADVICE, Aspect.STORE)
def stale_incomplete(checked: CheckedStore) -> Iterator[Problem]:
    from ...citations.fate import Obstacle

    shortfall = _look_at(checked).shortfall
    if shortfall is None:
        return
    obstacle, commits_read = shortfall
    how_far = f"after {count(commits_read, 'commit')}"
    remedy = Remedy("To read on", ("check", checked.store.selector))
    if obstacle is Obstacle.LARGE_TREE:
        how_far = "in the files of HEAD"
        remedy = remedy._replace(sentence="To try again")
    elif obstacle is Obstacle.OUT_OF_REACH:
        remedy = Remedy("The other commits are too old or too large. What they removed is unknown.")
    message = f"The look for stale citations stopped early, {how_far}."
    yield Problem(message, remedy, cause="stopped early")


def _problems(checked: CheckedStore, file: str, code: str) -> Iterator[Problem]:
    for stale in _look_at(checked).stale.get(file, ()):
        if stale.code == code:
            message = f"It cites {stale.clause()}."
            yield Problem(message, _advice(stale), line=stale.line, cause=stale.cause)


def _advice(stale: "StaleCitation") -> str:
    if stale.fate.new_name:
        return "Edit that line, and put in the new name."
    return "Edit that line, so that it says what is true now."


@functools.lru_cache(maxsize=1)
def _look_at(checked: CheckedStore) -> _Look:
    """What is stale in all of a store's notes, about which git is asked at once."""
    from ...citations.staleness import Staleness, may_keep_results
    from ..kept_readings import citations_by_note

    workspace = checked.store.path
    if not workspace or not checked.store.exists:
        return _Look({}, None)
    lookups = checked.lookups
    workspace = lookups.checkout_in_use(workspace)  # as in the hook, whose findings it must list
    is_long = time.monotonic() - _start_of_round(lookups) > _LONG_ROUND_SECONDS
    seconds = _SECONDS_IN_A_LONG_ROUND if is_long else _SECONDS
    may_keep = may_keep_results(workspace, lookups.reader)
    staleness = Staleness(workspace, lookups.disk, seconds, may_keep)
    cited = citations_by_note(checked)
    staleness.look_up(citation for citations in cited.values() for citation in citations)
    folder = checked.store.notes_folder
    stale = {
        file: staleness.stale_among(citations, [folder, os.path.dirname(f"{folder}/{file}")])
        for file, citations in cited.items()
    }
    return _Look(stale, staleness.shortfall)


@functools.lru_cache(maxsize=1)
def _start_of_round(lookups: Lookups) -> float:
    return time.monotonic()
