"""What `check --fix` does about each kind of problem. A rule says when one is safe."""

import os
from collections.abc import Collection

from .. import secrets
from ..claude import entries, frontmatter_repair, notes
from ..claude.files import MEMORY_INDEX, as_text, decode, encode, is_note_name
from ..index.read import Event
from ..notes import editing, overflow
from ..notes.clobbers import Drop
from ..notes.index_layout import Part, merge_parts, secret_lines
from ..notes.index_lines import has_same_lines, merge_lines
from ..text.display import count
from .draft_store import DraftStore


def rename_index(draft: DraftStore, file: str) -> None:
    draft.put(MEMORY_INDEX, draft.content(file), f"was {file}", draft.mtimes[file])
    draft.put(file, None, f"now {MEMORY_INDEX}")


def take_in_index(draft: DraftStore, path: str) -> None:
    """With the notes beside it that it lists."""
    if (state := draft.plan.state(path)) is None:
        return
    merged = merge_parts(draft.index, state.content, bool) if draft.index else state.content
    draft.put(MEMORY_INDEX, merged, "with the lines of the misplaced one")
    draft.remove_outside(path)
    text, folder = as_text(state.content), os.path.dirname(path)
    for link in (*notes.links(text), *entries.bare_names(text)):
        file = entries.inside(link.target, ())
        if file and is_note_name(file) and not file.startswith("memory/"):
            take_in_note(draft, f"{folder}/{file}", file)


def take_in_note(draft: DraftStore, path: str, file: str) -> None:
    if os.path.isfile(path) and not os.path.islink(path):
        draft.take_in(os.path.normpath(path), file)


def restore_note(draft: DraftStore, file: str, event: Event) -> None:
    content = draft.lookups.reader.content(event.digest)
    draft.put(file, content, f"back from {event.version}", event.mtime_ns)


def drop_link(draft: DraftStore, file: str) -> None:
    shorter = _without(decode(draft.index), [file], draft)
    draft.put(MEMORY_INDEX, encode(shorter), "without links to retired notes")


def redirect_link(draft: DraftStore, old: str, new: str) -> None:
    text = decode(draft.index)
    for _, link in reversed(entries.Directory([old], draft.folders).mentions(text)):
        if text[link.start : link.end].lower().endswith(".md") and text[link.start - 1] != "[":
            is_link = text.endswith(("(", "<"), 0, link.start)
            text = (
                text[: link.start] + (entries.as_target(new) if is_link else new) + text[link.end :]
            )
    draft.put(MEMORY_INDEX, encode(text), "links follow their notes")


def bring_back_lines(draft: DraftStore, drop: Drop) -> None:
    """The lost notes' entries; after a clobber, its prose too. What was reworded stays so."""
    old = decode(draft.lookups.reader.content(drop.before.digest) or b"")
    gone = [file for file in draft.history if file not in draft.digests and file != MEMORY_INDEX]
    gone = sorted({file for file, _ in entries.Directory(gone, draft.folders).mentions(old)})
    content = encode(old := _without(old, gone, draft))
    named: dict[int, set[str]] = {}
    for file, link in draft.graph.mentions(old):
        named.setdefault(link.line, set()).add(file)
    lost, hidden = set(drop.notes), secret_lines(old)

    def is_wanted(part: Part) -> bool:
        files = set().union(*(named.get(number, ()) for number in part.numbers))
        return not part.touches(hidden) and bool(files & lost if files else drop.is_clobber)

    merged = draft.index if "\0" in old else merge_parts(draft.index, content, is_wanted)
    if not draft.index and has_same_lines(merged, content):
        merged = content  # with its own BOM and line endings
    draft.put(MEMORY_INDEX, merged, f"lines back from {drop.before.version}")
    add_entries(
        draft, [file for file in draft.unreached if file in lost and not secrets.find(file)]
    )


def add_entries(draft: DraftStore, files: Collection[str]) -> None:
    if not files:
        return
    index, added = decode(draft.index), ""
    for file in sorted(files, key=lambda file: (draft.mtimes[file], file)):
        added += editing.line_for(file, draft.text(file) or "")
    if "```" in index or "~~~" in index or "<!--" in index:  # it may end in open code
        merged = merge_lines(draft.index, encode(added))
    else:
        merged = encode(entries.with_lines(index, added))
    draft.put(MEMORY_INDEX, merged, f"lines for {count(len(files), 'note')}")


def quote_values(draft: DraftStore, file: str) -> None:
    text = frontmatter_repair.with_cut_values_quoted(decode(draft.content(file) or b""))
    draft.put(file, encode(text), "quoted", draft.mtimes[file])


def bring_back_frontmatter(draft: DraftStore, file: str, event: Event) -> None:
    old = decode(draft.lookups.reader.content(event.digest) or b"")
    text = frontmatter_repair.with_fields_of(decode(draft.content(file) or b""), old)
    draft.put(file, encode(text), f"frontmatter back from {event.version}", draft.mtimes[file])


def shorten_index(draft: DraftStore) -> None:
    file = overflow.note_to_use(draft.text, draft.lacks)
    result = overflow.Overflow(draft.index, draft.graph)
    index, note, moved = result.shortened(file, draft.content(file), draft.mtimes)
    draft.put(file, note or None, f"takes {count(moved, 'entry', 'entries')}")
    draft.put(MEMORY_INDEX, index, f"older entries move to {file}")


def _without(index: str, files: list[str], draft: DraftStore) -> str:
    directory = entries.Directory({*draft.digests, *files}, draft.folders)
    for file in files:
        index = entries.without_entry(index, file, directory)
    return index
