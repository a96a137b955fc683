"""Dividing the notes of one store among the folders that wrote them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..claude.entries import Directory, without_entries
from ..claude.files import MEMORY_INDEX, decode, encode
from ..claude.memory_index import MemoryIndex, Part
from ..claude.text_file import TextFile
from ..disk.atomic import PRIVATE
from ..index.read import Event, Reader, Store, workspaces
from ..index.read.journal import steps_of
from ..index.read.relinks import Bond, PastRelink
from ..plans.plan import State
from ..projects.lineage import Lineage
from .editing import line_for
from .index_merge import with_numbered_parts
from .references import is_index
from .versions import by_note, events_of_note, exists_after

Owner = str | None  # the folder that notes go to; None for those that stay in the store
Notes = dict[str, State]  # by path inside the store


class _OwnedVersion(NamedTuple):
    owner: Owner
    state: State | None  # None if the note was deleted, or its content is not kept
    has_this_name: bool  # false before it was renamed


def divide(
    reader: Reader, lineage: Lineage, store: Store, notes: Notes, owner_of: Callable[[Event], Owner]
) -> dict[Owner, Notes]:
    """Each owner's notes, given those that are in the store now.

    An owner gets a note as it last left it, without the lines that others had put there. The
    entries of MEMORY.md go with the notes that they list.
    """
    shares: dict[Owner, Notes] = defaultdict(dict)
    history = by_note(_events(reader, lineage, store))
    for file in sorted(history.keys() | notes.keys()):
        events = events_of_note(history, file)
        owners = [owner_of(event) for event in events]
        if len(set(owners)) > 1:
            versions = _versions(reader, file, events, owners, notes.get(file))
            for owner, state in _own_parts(list(_with_returns(versions))):
                shares[owner][file] = state
        elif file in notes:
            shares[owners[0] if owners else None][file] = notes[file]
    for file in filter(is_index, notes):
        _sort_entries(shares, file, notes[file], store.folder)
    return shares


def _events(reader: Reader, lineage: Lineage, store: Store) -> Iterator[Event]:
    """The events of a store and of the one inside it, by their paths in the outer one."""
    yield from _still_to_divide(reader, lineage, store)
    for inner in reader.team_of(store):
        prefix = f"{inner.kind.traits.subfolder}/"
        for event in _still_to_divide(reader, lineage, inner):
            if event.file:
                old_file = event.old_file and prefix + event.old_file
                yield event._replace(file=prefix + event.file, old_file=old_file)


def _still_to_divide(reader: Reader, lineage: Lineage, store: Store) -> list[Event]:
    """A store's events since it last held only one folder's notes.

    Earlier ones may be those of folders that the index no longer knows at the path.
    """
    events = reader.events(store.id)
    seen = workspaces.seen_at_path(reader, store.id, store.path)
    first_seen_at = seen[0].seen_at if seen else 0
    emptyings = (event.at for event in events if event.file is None and event.event == "deleted")
    empty_at = max((at for at in emptyings if at < first_seen_at), default=0)
    events = [event for event in events if event.at > empty_at]
    relinks = [one for one in lineage.out_of(store.id) if one.bond == Bond.REPLACED]
    return _since_relink(reader, store, events, relinks[-1]) if relinks else events


def _since_relink(
    reader: Reader, store: Store, events: list[Event], relink: PastRelink
) -> list[Event]:
    """The events after a relink, and before them the last of each note that it left as it was."""
    steps = steps_of(reader, relink.operation_id or 0)
    first_texts = {step.path: step.before for step in reversed(steps)}
    last_texts = {step.path: step.after for step in steps}
    changed = {path for path, text in last_texts.items() if text != first_texts[path]}
    earlier = by_note(event for event in events if event.at <= relink.at)
    left = [
        history[-1]
        for file, history in earlier.items()
        if exists_after(history[-1]) and f"{store.notes_folder}/{file}" not in changed
    ]
    return [*sorted(left), *(event for event in events if event.at > relink.at)]


def _versions(
    reader: Reader, file: str, events: list[Event], owners: list[Owner], present: State | None
) -> list[_OwnedVersion]:
    """A note's versions, oldest first, with those that it had under earlier names."""
    versions = []
    for event, owner in zip(events, owners, strict=True):
        content = reader.content(event.digest) if exists_after(event) else None
        mode = present.mode if present else PRIVATE
        state = None if content is None else State(content, event.mtime_ns, mode)
        versions.append(_OwnedVersion(owner, state, event.file == file))
    if present:
        versions[-1] = _OwnedVersion(owners[-1], present, True)
    return versions


def _with_returns(versions: list[_OwnedVersion]) -> Iterator[_OwnedVersion]:
    """The versions, where one that brings an owner's earlier text back is that owner's too.

    An undo or a restore does that, at a time when another folder has the path.
    """
    authors: dict[bytes, Owner] = {}
    latest: dict[Owner, set[str]] = {}
    for version in versions:
        lines = set(lines_in(version.state))
        if version.state:
            author = authors.setdefault(version.state.content, version.owner)
            if author != version.owner and lines - latest[author] - {""}:
                latest[author] = lines
                yield version._replace(owner=author)
        latest[version.owner] = lines
        yield version


def _own_parts(versions: list[_OwnedVersion]) -> Iterator[tuple[Owner, State]]:
    """What each owner has of a note that several have changed.

    A line of the present text is left out of one owner's only if it is in another's, so that at
    most an empty heading is lost. An earlier text loses every line that its owner only found there.
    """
    writers: dict[str, Owner] = {}  # who first had each line
    authors: dict[bytes | None, Owner] = {}  # who first had each whole text
    added: dict[Owner, set[str]] = defaultdict(set)  # not counting another's text that came back
    before: set[str] = set()
    for version in versions:
        lines = set(lines_in(version.state))
        content = version.state.content if version.state else None
        if authors.setdefault(content, version.owner) == version.owner:
            added[version.owner] |= lines - before
        before = lines
        for line in lines:
            writers.setdefault(line, version.owner)
    last = {version.owner: version for version in versions}
    claimed = {
        line: owner
        for owner, version in last.items()
        for line in lines_in(version.state)
        if writers[line] == owner
    }
    for owner, version in last.items():
        if version.state and version.has_this_name:
            foreign = {line for line, writer in claimed.items() if writer != owner}
            if version is not versions[-1]:
                foreign |= set(lines_in(version.state)) - added[owner]
            content = _without_lines(version.state.content, foreign)
            if content is not None:
                yield owner, version.state._replace(content=content)


def lines_in(state: State | None) -> list[str]:
    """A note's lines, as they are compared between owners."""
    return [line.strip() for line in MemoryIndex(state.content).lines] if state else []


def _without_lines(content: bytes, foreign: set[str]) -> bytes | None:
    """A note without these lines, and the headings that this empties. None if nothing is left.

    Frontmatter stays, and a block of code stays or goes as a whole.
    """
    note = MemoryIndex(content)
    if b"\0" in content:  # the lines of UTF-16 cannot be taken apart
        return None if all(line.strip() in foreign for line in note.lines) else content
    dropped: set[int] = set()
    for part in note.parts:
        lines = range(max(part.start, note.frontmatter_lines), part.end)
        gone = {line for line in lines if note.lines[line].strip() in foreign}
        if (part.is_content and not part.is_quoted) or len(gone) == len(lines):
            dropped |= gone
    return _without(note, dropped)


def _without(note: MemoryIndex, dropped: set[int]) -> bytes | None:
    """Drop lines, but for the headings of what stays. None if no words are left below them."""
    if not dropped:
        return encode(note.text)
    staying = [part for part in note.parts if part.is_content and _has_a_line(note, part, dropped)]
    if not staying:
        return None
    needed = {start for part in staying for start in part.under}
    spared = {line for part in note.parts if part.start in needed for line in _lines(part)}
    kept: list[int] = []
    for line, text in enumerate(note.lines):
        follows_a_gap = not kept or not note.lines[kept[-1]].strip()
        if text.strip():
            is_kept = line in spared or line not in dropped
        else:
            is_kept = not (follows_a_gap and line - 1 not in kept[-1:])
        if is_kept:
            kept.append(line)
    return note.rewritten(kept)


def _lines(part: Part) -> range:
    return range(part.start, part.end)


def _has_a_line(note: MemoryIndex, part: Part, dropped: set[int]) -> bool:
    return any(note.lines[line].strip() and line not in dropped for line in _lines(part))


def _sort_entries(shares: dict[Owner, Notes], file: str, present: State, folder: str) -> None:
    """Give each owner the entries for its own notes, whoever was the last to save the list.

    An entry for a name that several owners have describes one owner's note. The others get a new
    entry, in their own note's words.
    """
    if b"\0" in present.content:
        return
    prefix = file.removesuffix(MEMORY_INDEX)
    names = {
        owner: {name.removeprefix(prefix) for name in share if name.startswith(prefix)}
        for owner, share in shares.items()
    }
    directory = Directory(set().union(*names.values()), (f"{folder}/{prefix}".rstrip("/"),))
    index = MemoryIndex(present.content)
    entries = list(_entries(index, directory))
    own_lines = {owner: set(lines_in(share.get(file))) for owner, share in shares.items()}
    describing_an_own_note = {
        part
        for part, targets in entries
        for owner in shares
        if targets <= names[owner] and index.lines[part.start].strip() in own_lines[owner]
    }
    for owner, share in shares.items():
        state = share.get(file, present._replace(content=b""))
        text = decode(state.content)
        listed = directory.listed_in(text)
        text = without_entries(text, listed - names[owner], directory)
        content = encode(text)
        wanted: set[int] = set()
        to_describe: set[str] = set()
        for part, targets in entries:
            if targets <= names[owner] and targets - listed:
                if part in describing_an_own_note:
                    to_describe |= targets - listed
                else:
                    wanted.update(_lines(part))
        if wanted:
            added = _without(index, set(range(len(index.lines))) - wanted) or b""
            content = with_numbered_parts(content, added) if content else added
        for name in sorted(to_describe - directory.listed_in(decode(content))):
            entry = line_for(name, decode(share[prefix + name].content))
            saved = TextFile(decode(content))
            content = saved.rewritten([*range(len(saved.lines)), entry.rstrip("\n")])
        if content != state.content:
            share[file] = state._replace(content=content)
            if not any(part.is_content for part in MemoryIndex(content).parts):
                del share[file]


def _entries(index: MemoryIndex, directory: Directory) -> Iterator[tuple[Part, set[str]]]:
    """Each entry, with the notes that it lists."""
    for part in index.parts:
        if part.is_listing:
            yield part, directory.listed_in("\n".join(index.lines_of(part)))
