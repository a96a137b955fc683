"""Stores against the limits up to which Claude Code loads MEMORY.md and recalls notes."""

from collections.abc import Iterator

from ...claude.files import MEMORY_INDEX
from ...claude.loading import MOST_LINES, MOST_RECALLED, MOST_UNITS, Loaded, dropped_text
from ...notes.overflow import Overflow
from ...text.display import count, named
from .. import fixes
from ..checked_store import CheckedStore
from ..findings import Aspect, Fix, Problem, Severity, check

_REMEDY = "Keep to one short line for each note, and move the detail into the notes."


@check("index-overflow", Severity.ERROR, Aspect.STORE)
def overflow(checked: CheckedStore) -> Iterator[Problem]:
    loaded = checked.loaded
    if loaded.first_dropped is None:
        return
    directory = checked.graph.directory_for(checked.index_text)
    kept = {MEMORY_INDEX, *directory.listed_in(loaded.text)}
    dropped = dropped_text(checked.index_text, loaded.first_dropped)
    mentioned = dict.fromkeys(file for file, _ in directory.mentions(dropped))
    lost = tuple(file for file in mentioned if file not in kept)
    message = f"MEMORY.md has {_excess(loaded)}, so Claude Code cuts it off at this line."
    if lost:
        subjects = "1 note loses its" if len(lost) == 1 else f"{len(lost):,} notes lose their"
        message += f" {subjects} entry: {named(lost)}"
    index = checked.content(MEMORY_INDEX) or b""
    is_fixable = checked.can_edit_index and Overflow(index, checked.graph).can_be_mended()
    fix = Fix(fixes.shorten_index) if is_fixable else None
    yield Problem(message, _REMEDY, MEMORY_INDEX, loaded.first_dropped, lost, fix, cause=dropped)


@check("index-near-limit", Severity.WARNING, Aspect.STORE)
def near_limit(checked: CheckedStore) -> Iterator[Problem]:
    loaded = checked.loaded
    if loaded.first_dropped is None and loaded.is_near_limit:
        room = f"{count(loaded.lines_left, 'line')} or {count(loaded.units_left, 'character')}"
        message = f"MEMORY.md has room for {room} before Claude Code cuts it off."
        last_line = checked.index_text.rstrip().count("\n") + 1
        yield Problem(message, _REMEDY, MEMORY_INDEX, last_line, cause="")


def _excess(loaded: Loaded) -> str:
    """The limits that MEMORY.md is past, in words."""
    over = []
    if loaded.lines > MOST_LINES:
        over.append(f"{count(loaded.lines, 'line')} (the limit is {MOST_LINES:,})")
    if loaded.units > MOST_UNITS:
        over.append(f"{count(loaded.units, 'character')} (the limit is {MOST_UNITS:,})")
    return " and ".join(over)


@check("over-recall-cap", Severity.ADVICE, Aspect.STORE)
def over_recall_cap(checked: CheckedStore) -> Iterator[Problem]:
    if checked.takes_index and len(checked.notes) > MOST_RECALLED:
        oldest = sorted(checked.notes, key=checked.mtimes.__getitem__)[:-MOST_RECALLED]
        message = (
            f"The store has {count(len(checked.notes), 'note')}, and recall considers only the "
            f"newest {MOST_RECALLED}. The oldest is {oldest[0]}."
        )
        remedy = "Merge notes, or retire old ones with `ccmemd note remove`."
        yield Problem(message, remedy, notes=tuple(oldest), cause="")
