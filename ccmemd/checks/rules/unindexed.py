"""Notes that Claude is never told of, because MEMORY.md does not lead to them."""

from collections.abc import Iterator

from ...claude.files import MEMORY_INDEX
from ...text.times import local
from .. import fixes
from ..checked_store import CheckedStore
from ..findings import Aspect, Fix, Problem, Severity, check, fix_command

_ADD_A_LINE = "Add a line for it to MEMORY.md, or retire it with `ccmemd note remove`."
_NO_ROOM = "MEMORY.md has no room to spare. Link to it from another note, or retire it."
_IF_IT_WAS_MEANT = "If that was meant, move it into archive/. Otherwise add a line for it."
# So many notes that were unlisted from the start tell of a MEMORY.md that is kept short.
_MANY_UNLISTED = 10


@check("misnamed-index", Severity.WARNING, Aspect.STORE)
def misnamed_index(checked: CheckedStore) -> Iterator[Problem]:
    file = checked.index_file
    # A disk that ignores case finds it under either spelling.
    if file != MEMORY_INDEX and checked.lacks(MEMORY_INDEX):
        message = f"Claude Code loads only {MEMORY_INDEX}, spelled exactly so, and not {file}."
        fix = Fix(fixes.rename_index, (file,)) if checked.digests[file] else None
        yield Problem(message, f"Rename it to {MEMORY_INDEX}.", file, fix=fix)


@check("lost-entry", Severity.WARNING, Aspect.STORE)
def lost_entry(checked: CheckedStore) -> Iterator[Problem]:
    for drop in checked.drops:
        if not drop.is_accident:
            continue
        message = f"MEMORY.md had a line for this note until {local(drop.change.at)}, when "
        if drop.is_clobber:
            message += f"it was overwritten and lost the entries of {len(drop.notes):,} notes."
        else:
            message += "it was written without it, perhaps by a session that had an older copy."
        cause = str(drop.change.id)
        wanted = [one for one in drop.notes if not checked.has_dismissed("lost-entry", one, cause)]
        fix = Fix(fixes.bring_back_lines, (drop._replace(notes=wanted),))
        for file in drop.notes:
            if checked.can_edit_index:
                yield Problem(message, fix_command(checked.store), file, fix=fix, cause=cause)
            else:
                yield Problem(message, _ADD_A_LINE, file, cause=cause)


@check("unindexed", Severity.ADVICE, Aspect.STORE)
def unindexed(checked: CheckedStore) -> Iterator[Problem]:
    for drop in checked.drops:
        if not drop.is_accident:
            message = f"Its line was taken out of MEMORY.md on {local(drop.change.at)}."
            for file in drop.notes:
                yield Problem(message, _IF_IT_WAS_MEANT, file, cause=str(drop.change.id))

    files = _never_seen_listed(checked)
    has_index = checked.index_file in checked.digests
    message = "No line of MEMORY.md leads to this note."
    if not has_index:
        message = "The store has no MEMORY.md to lead to this note."
    doubtful = _perhaps_unlisted_on_purpose(checked, files) if has_index else set()
    wanted = {file for file in files if file not in doubtful and fixes.can_be_listed(file)}
    wanted = {file for file in wanted if not checked.has_dismissed("unindexed", file, cause="")}
    if not checked.can_edit_index:
        wanted = set()
    fitting = set(fixes.those_that_fit(checked, wanted))
    fix = Fix(fixes.add_entries, (fitting,))
    for file in files:
        if file in fitting:
            yield Problem(message, _ADD_A_LINE, file, fix=fix, cause="")
        elif file in doubtful:
            yield Problem(message, _IF_IT_WAS_MEANT, file, cause="")
        else:
            yield Problem(message, _NO_ROOM if file in wanted else _ADD_A_LINE, file, cause="")


def _never_seen_listed(checked: CheckedStore) -> list[str]:
    """The unreached notes that no entry is known to have led to, directly or through a note."""
    dropped = {file for drop in checked.drops for file in drop.notes}
    dropped |= checked.dropped_on_purpose
    if not dropped:
        return checked.unreached
    apart = set(checked.graph.unreached(checked.index_text, dropped))
    return [file for file in checked.unreached if file in apart]


def _perhaps_unlisted_on_purpose(checked: CheckedStore, files: list[str]) -> set[str]:
    """The notes that are older than every kept version of MEMORY.md, if there are many."""
    if len(files) < _MANY_UNLISTED:
        return set()
    versions = checked.history.get(checked.index_file, [])
    watched_since = next((event.at for event in versions if event.digest), None)

    def was_seen_to_come(file: str) -> bool:
        events = checked.history.get(file)
        if not events or watched_since is None:
            return False
        return events[0].event == "created" and events[0].at > watched_since

    older = {file for file in files if not was_seen_to_come(file)}
    return older if len(older) >= _MANY_UNLISTED else set()
