"""What `check --fix` does about each kind of problem. A rule says when a fix is safe."""

import bisect
import os
from collections.abc import Collection, Mapping

from .. import secrets
from ..claude import entries, frontmatter_repair, loading, notes
from ..claude.files import MEMORY_INDEX, as_text, decode, encode, in_utf8, is_note_name
from ..claude.memory_index import MemoryIndex, Part
from ..index.read import Event
from ..notes import editing, overflow
from ..notes.clobbers import Drop
from ..notes.index_merge import with_parts
from ..notes.text_merge import has_same_lines
from ..secrets.lines import secret_lines
from ..text.display import count
from .checked_store import CheckedStore
from .draft_store import DraftStore


def rename_index(draft: DraftStore, file: str) -> None:
    draft.put(MEMORY_INDEX, draft.content(file), f"was {file}", draft.mtimes[file])
    draft.put(file, None, f"now {MEMORY_INDEX}")


def save_as_utf8(draft: DraftStore, file: str) -> None:
    draft.put(file, in_utf8(draft.content(file) or b""), "now in UTF-8")


def take_in_index(draft: DraftStore, path: str) -> None:
    """Merge a misplaced MEMORY.md into the store, with the notes beside it that it lists."""
    state = draft.plan.state(path)
    if state is None:
        return
    start = draft.index
    merged = with_parts(draft.index, state.content, bool) if draft.index else state.content
    draft.put(MEMORY_INDEX, merged, "with the lines of the misplaced one")
    draft.remove_outside(path)
    text = as_text(state.content)
    for link in (*notes.links(text), *entries.bare_names(text)):
        file = entries.inside(link.target, ())
        if file and is_note_name(file) and not file.startswith("memory/"):
            take_in_note(draft, f"{os.path.dirname(path)}/{file}", file)
    _stay_below_the_warning(draft, start)


def take_in_note(draft: DraftStore, path: str, file: str) -> None:
    if os.path.isfile(path) and not os.path.islink(path):
        draft.take_in(os.path.normpath(path), file)


def restore_note(draft: DraftStore, file: str, event: Event) -> None:
    content = draft.lookups.reader.content(event.digest)
    draft.put(file, content, f"back from {event.version}", event.mtime_ns)


def drop_links(draft: DraftStore, files: Collection[str]) -> None:
    for source in list(draft.entry_lists):
        shorter = _without(decode(draft.content(source) or b""), files, draft)
        draft.put(source, encode(shorter), "without links to retired notes")


def redirect_links(draft: DraftStore, new_names: Mapping[str, str]) -> None:
    for source in list(draft.entry_lists):
        text = _redirected(decode(draft.content(source) or b""), new_names, draft)
        draft.put(source, encode(text), "links follow their notes")


def _redirected(text: str, new_names: Mapping[str, str], draft: DraftStore) -> str:
    pieces = []
    position = 0
    for old, link in entries.Directory(new_names, draft.folders).mentions(text):
        is_file_name = text[link.start : link.end].lower().endswith(".md")
        if not is_file_name or text.endswith("[", 0, link.start) or link.start < position:
            continue
        is_target = text.endswith(("(", "<"), 0, link.start)
        new = entries.as_target(new_names[old]) if is_target else new_names[old]
        pieces += [text[position : link.start], new]
        position = link.end
    return "".join(pieces) + text[position:]


def bring_back_lines(draft: DraftStore, drop: Drop) -> None:
    """Bring back the lost entries, and after a clobber the prose too. Rewording is kept."""
    start = draft.index
    old = _without_deleted_notes(draft, drop.before)
    notes_by_line: dict[int, set[str]] = {}
    for file, link in draft.graph.mentions(old):
        notes_by_line.setdefault(link.line, set()).add(file)
    lost = set(drop.notes)
    secret = secret_lines(old)

    def is_wanted(part: Part) -> bool:
        if part.touches(secret):
            return False
        files = {file for number in part.numbers for file in notes_by_line.get(number, ())}
        return not files.isdisjoint(lost) if files else drop.is_clobber

    merged = start if "\0" in old else with_parts(start, encode(old), is_wanted)
    if not start and has_same_lines(merged, encode(old)):
        merged = encode(old)  # with its own BOM and line endings
    draft.put(MEMORY_INDEX, merged, f"lines back from {drop.before.version}")
    add_entries(draft, [file for file in draft.unreached if file in lost and can_be_listed(file)])
    _stay_below_the_warning(draft, start)


def add_entries(draft: DraftStore, files: Collection[str]) -> None:
    if files:
        longer = _with_entries(draft, files)
        draft.put(MEMORY_INDEX, longer, f"lines for {count(len(files), 'note')}")


def can_be_listed(file: str) -> bool:
    """Whether a name can be written into a line: it must be UTF-8, and no secret."""
    return file.isprintable() and not secrets.find(file)


def those_that_fit(checked: CheckedStore, files: Collection[str]) -> list[str]:
    """As many of these notes as MEMORY.md has room to list, the newest first."""
    newest = sorted(files, key=lambda file: (checked.mtimes[file], file), reverse=True)

    def is_too_many(number: int) -> bool:
        return not overflow.has_room_to_spare(_with_entries(checked, newest[:number]))

    numbers = range(1, min(len(newest), loading.NEAR_LINES) + 1)
    if not numbers or not is_too_many(numbers[-1]):
        return newest[: len(numbers)]
    return newest[: bisect.bisect_left(numbers, True, key=is_too_many)]


def quote_values(draft: DraftStore, file: str) -> None:
    text = frontmatter_repair.with_cut_values_quoted(decode(draft.content(file) or b""))
    draft.put(file, encode(text), "quoted")


def bring_back_frontmatter(draft: DraftStore, file: str, event: Event) -> None:
    old = decode(draft.lookups.reader.content(event.digest) or b"")
    text = frontmatter_repair.with_fields_of(decode(draft.content(file) or b""), old)
    draft.put(file, encode(text), f"frontmatter back from {event.version}")


def shorten_index(draft: DraftStore) -> None:
    index = overflow.Overflow(draft.index, draft.graph)
    _move_out(draft, index, _eviction_order(draft, index))


def _stay_below_the_warning(draft: DraftStore, start: bytes) -> None:
    """Move out the surplus of what was added to `start`, the MEMORY.md before the fix.

    The lines that were there stay, unless the link alone brings on the client's warning.
    """
    if not draft.loaded.is_near_limit:
        return
    index = overflow.Overflow(draft.index, draft.graph)
    added = index.parts_not_in(start)
    order = [[part for part in group if part in added] for group in _eviction_order(draft, index)]
    _move_out(draft, index, [group for group in order if group])
    if draft.loaded.is_near_limit and not loading.load(as_text(start)).is_near_limit:
        shorten_index(draft)


def _eviction_order(draft: DraftStore, index: overflow.Overflow) -> list[list[Part]]:
    dead_lines = {link.line for link in draft.dead_links if link.source == MEMORY_INDEX}
    return index.eviction_order(draft.mtimes, dead_lines)


def _move_out(draft: DraftStore, index: overflow.Overflow, order: list[list[Part]]) -> None:
    file = overflow.note_to_use(draft.text, draft.lacks)
    result = index.shortened(order, file, draft.content(file))
    if result.moved:
        draft.put(file, result.note or None, f"takes {count(result.moved, 'entry', 'entries')}")
        draft.put(MEMORY_INDEX, result.memory_index, f"older entries move to {file}")


def _with_entries(checked: CheckedStore, files: Collection[str]) -> bytes:
    """MEMORY.md with a line for each of these notes, at its end but above code left open."""
    index = MemoryIndex(checked.content(checked.index_file) or b"")
    oldest_first = sorted(files, key=lambda file: (checked.mtimes[file], file))
    added = [editing.line_for(file, checked.text(file) or "").rstrip() for file in oldest_first]
    end = index.parts[-1].start if index.missing_closing else len(index.lines)
    return index.rewritten([*range(end), *added, *range(end, len(index.lines))])


def _without_deleted_notes(draft: DraftStore, version: Event) -> str:
    """An earlier MEMORY.md, without the entries of the notes that have gone since."""
    text = decode(draft.lookups.reader.content(version.digest) or b"")
    gone = [file for file in draft.history if file not in draft.digests and file != MEMORY_INDEX]
    mentioned = entries.Directory(gone, draft.folders).listed_in(text)
    return _without(text, mentioned, draft)


def _without(index: str, files: Collection[str], draft: DraftStore) -> str:
    directory = entries.Directory({*draft.digests, *files}, draft.folders)
    return entries.without_entries(index, files, directory)
