"""MEMORY.md against the limit up to which Claude Code loads it."""

from collections.abc import Iterator

from ...claude.files import MEMORY_INDEX
from ...claude.loading import MOST_LINES, MOST_UNITS, Loaded
from ...text.display import count
from ..findings import Problem, Scope, Severity, check
from ..subject import Subject

_MOST_NAMED = 10
_REMEDY = "Keep to one short line for each note, and move the detail into the notes."


@check("index-overflow", Severity.ERROR, Scope.STORE)
def overflow(subject: Subject) -> Iterator[Problem]:
    loaded = subject.loaded
    if loaded.first_dropped is None:
        return
    directory = subject.named_directory if "[[" in subject.index_text else subject.directory
    kept = {MEMORY_INDEX, *(file for file, _ in directory.mentions(loaded.text))}
    dropped = subject.index_text.split("\n", loaded.first_dropped - 1)[-1]
    lost = tuple(dict.fromkeys(f for f, _ in directory.mentions(dropped) if f not in kept))
    message = f"MEMORY.md has {_excess(loaded)}, so Claude Code cuts it off at this line."
    if lost:
        more = f" and {len(lost) - _MOST_NAMED:,} more" if len(lost) > _MOST_NAMED else ""
        subjects = "1 note loses its" if len(lost) == 1 else f"{len(lost):,} notes lose their"
        message += f" {subjects} entry: {', '.join(lost[:_MOST_NAMED])}{more}"
    yield Problem(message, _REMEDY, MEMORY_INDEX, loaded.first_dropped, lost)


@check("index-near-limit", Severity.WARNING, Scope.STORE)
def near_limit(subject: Subject) -> Iterator[Problem]:
    loaded = subject.loaded
    if loaded.first_dropped is None and loaded.is_near_limit:
        room = f"{count(loaded.lines_left, 'line')} or {count(loaded.units_left, 'character')}"
        message = f"MEMORY.md has room for {room} before Claude Code cuts it off."
        yield Problem(message, _REMEDY, MEMORY_INDEX, subject.index_text.rstrip().count("\n") + 1)


def _excess(loaded: Loaded) -> str:
    sizes = ((loaded.lines, MOST_LINES, "line"), (loaded.units, MOST_UNITS, "character"))
    over = (f"{count(n, noun)} (the limit is {most:,})" for n, most, noun in sizes if n > most)
    return " and ".join(over)
