"""Notes that Claude is never told of, because MEMORY.md does not lead to them."""

from collections.abc import Iterator

from ... import secrets
from ...claude.files import MEMORY_INDEX
from ...text.times import local
from .. import fixes
from ..checked_store import CheckedStore
from ..findings import Aspect, Fix, Problem, Severity, check, fixing

_ADD_A_LINE = "Add a line for it to MEMORY.md, or retire it with `ccmemd note remove`."


@check("misnamed-index", Severity.WARNING, Aspect.STORE)
def misnamed_index(checked: CheckedStore) -> Iterator[Problem]:
    # A disk that ignores case finds it under either spelling.
    if (file := checked.index_file) != MEMORY_INDEX and checked.lacks(MEMORY_INDEX):
        message = f"Claude Code loads only {MEMORY_INDEX}, spelled exactly so, and not {file}."
        fix = Fix(fixes.rename_index, (file,)) if checked.digests[file] else None
        yield Problem(message, f"Rename it to {MEMORY_INDEX}.", file, fix=fix)


@check("lost-entry", Severity.WARNING, Aspect.STORE)
def lost_entry(checked: CheckedStore) -> Iterator[Problem]:
    for drop in checked.drops:
        message = f"MEMORY.md had a line for this note until {local(drop.change.at)}, when "
        if drop.is_clobber:
            message += f"it was overwritten and lost the entries of {len(drop.notes):,} notes."
        else:
            message += "it was written without it, perhaps by a session that had an older copy."
        fix = Fix(fixes.bring_back_lines, (drop,)) if checked.can_edit_index else None
        remedy = fixing(checked.store) if fix else _ADD_A_LINE
        yield from (Problem(message, remedy, file, fix=fix) for file in drop.notes)


@check("unindexed", Severity.ADVICE, Aspect.STORE)
def unindexed(checked: CheckedStore) -> Iterator[Problem]:
    message = "The store has no MEMORY.md to lead to this note."
    if checked.index_file in checked.digests:
        message = "No line of MEMORY.md leads to this note."
    lost = {file for drop in checked.drops for file in drop.notes}
    files = [file for file in checked.unreached if file not in lost]
    # A name that is a secret, or is no UTF-8, cannot be written into a line.
    safe = {file for file in files if file.isprintable() and not secrets.find(file)}
    fix = Fix(fixes.add_entries, (safe,)) if safe and checked.can_edit_index else None
    yield from (Problem(message, _ADD_A_LINE, f, fix=fix if f in safe else None) for f in files)
