"""Notes that cite a file, a name or a command which the workspace has lost."""

import functools
import os
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...citations.codes import COMMAND_CODE, FILE_CODE, NAME_CODE
from ...text.display import count
from ...text.remedy import Remedy
from ..checked_store import CheckedStore
from ..findings import Aspect, Problem, Severity, check
from ..lookups import Lookups

# A scan loads every rule but runs none of these, so the package is imported at need.
if TYPE_CHECKING:
    from ...citations.cited import Citation
    from ...citations.staleness import StaleCitation, Staleness

# For the history of one repository. Once a round of checks has run long, the rest get less.
_SECONDS = 5.0
_LONG_ROUND_SECONDS = 20.0
_SECONDS_IN_A_LONG_ROUND = 0.5


@check(FILE_CODE, Severity.ADVICE, Aspect.NOTE)
def stale_reference(checked: CheckedStore, file: str, text: str) -> Iterator[Problem]:
    return _problems(checked, file, text, FILE_CODE)


@check(NAME_CODE, Severity.ADVICE, Aspect.NOTE)
def stale_name(checked: CheckedStore, file: str, text: str) -> Iterator[Problem]:
    return _problems(checked, file, text, NAME_CODE)


@check(COMMAND_CODE, Severity.ADVICE, Aspect.NOTE)
def stale_command(checked: CheckedStore, file: str, text: str) -> Iterator[Problem]:
    return _problems(checked, file, text, COMMAND_CODE)


@check("stale-incomplete", Severity.ADVICE, Aspect.STORE)
def stale_incomplete(checked: CheckedStore) -> Iterator[Problem]:
    from ...citations.fate import Obstacle

    staleness = _staleness_of(checked)
    if staleness is None or staleness.shortfall is None:
        return
    obstacle, commits_read = staleness.shortfall
    how_far = f"after {count(commits_read, 'commit')}"
    remedy = Remedy("To read on", ("check", checked.store.selector))
    if obstacle is Obstacle.LARGE_TREE:
        how_far = "in the files of HEAD"
        remedy = remedy._replace(sentence="To try again")
    elif obstacle is Obstacle.OUT_OF_REACH:
        remedy = Remedy("The other commits are too old or too large. What they removed is unknown.")
    message = f"The look for stale citations stopped early, {how_far}."
    yield Problem(message, remedy, cause="stopped early")


def _problems(checked: CheckedStore, file: str, text: str, code: str) -> Iterator[Problem]:
    staleness = _staleness_of(checked)
    if staleness is None:
        return
    folder = checked.store.notes_folder
    folders = [folder, os.path.dirname(f"{folder}/{file}")]
    for stale in staleness.stale_among(_citations_in(text), folders):
        if stale.code == code:
            message = f"It cites {stale.clause()}."
            yield Problem(message, _advice(stale), line=stale.line, cause=stale.cause)


def _advice(stale: "StaleCitation") -> str:
    if stale.fate.new_name:
        return "Edit that line, and put in the new name."
    return "Edit that line, so that it says what is true now."


@functools.lru_cache(maxsize=1)
def _staleness_of(checked: CheckedStore) -> "Staleness | None":
    """A look at the store's workspace that has been asked about all of its notes at once."""
    from ...citations.staleness import Staleness, may_keep_results

    workspace = checked.store.path
    if not workspace or not checked.store.exists:
        return None
    lookups = checked.lookups
    is_long = time.monotonic() - _start_of_round(lookups) > _LONG_ROUND_SECONDS
    seconds = _SECONDS_IN_A_LONG_ROUND if is_long else _SECONDS
    may_keep = may_keep_results(workspace, lookups.reader)
    staleness = Staleness(workspace, lookups.disk, seconds, may_keep)
    texts = filter(None, map(checked.text, checked.files_to_check))
    staleness.look_up(citation for text in texts for citation in _citations_in(text))
    return staleness


# The checks of one note ask in turn, after the store's notes were read together.
@functools.lru_cache(maxsize=256)
def _citations_in(text: str) -> "list[Citation]":
    from ...citations.cited import citations_in

    return citations_in(text)


@functools.lru_cache(maxsize=1)
def _start_of_round(lookups: Lookups) -> float:
    return time.monotonic()
