"""Making each note's line in MEMORY.md follow what a review decided about the note itself."""

from collections.abc import Collection

from ..claude import entries
from ..claude.files import MEMORY_INDEX, as_text, decode, encode
from ..index.read import Reader, Store
from ..notes.index_merge import with_numbered_parts
from ..notes.link_graph import LinkGraph
from ..notes.net_changes import NetChange
from ..notes.versions import BURST_GAP, exists_after, history_of
from ..plans.plan import Plan
from ..text.display import named


class NoteLines:
    """One store's MEMORY.md, as a plan leaves it. Its methods add to that plan."""

    def __init__(self, plan: Plan, reader: Reader, store: Store) -> None:
        self._plan = plan
        self._reader = reader
        self._store = store
        self._history = history_of(reader, store)
        self._index_path = f"{store.folder}/{MEMORY_INDEX}"
        folders = (store.folder, store.notes_folder)
        self._graph = LinkGraph(self._history.keys(), folders, self._last_text)

    def after_reverting_the_index(self, change: NetChange) -> None:
        """Keep the line of each new note that stays, and give none back to a deleted note."""
        was_listed = self._graph.listed_in(as_text(change.after or b""))
        is_listed = self._listed()
        unlisted = sorted(was_listed - is_listed)
        staying = [one for one in unlisted if self._is_new(one, change) and self._is_there(one)]
        gone = [one for one in sorted(is_listed - was_listed) if not self._is_there(one)]
        self._take_lines(change.after or b"", staying)
        self._drop_lines(gone)
        if staying:
            self._remark("keeps the line of each new note that stays", staying)
        if gone:
            self._remark("gets no line back for a note that stays deleted", gone)

    def after_bringing_back(self, change: NetChange) -> None:
        """Give a note that returns, from a deletion or to its old name, the line that it had."""
        file = change.old_file or change.file
        if change.old_file and not self._is_there(change.file):
            self._drop_lines([change.file])
        for content in self._indexes_since(change.first_at - BURST_GAP):
            if file not in self._listed() and file in self._graph.listed_in(as_text(content)):
                self._take_lines(content, [file])

    def _index(self) -> bytes:
        return self._plan.read(self._index_path) or b""

    def _listed(self) -> set[str]:
        return self._graph.listed_in(as_text(self._index()))

    def _is_there(self, file: str) -> bool:
        return self._plan.read(f"{self._store.folder}/{file}") is not None

    def _is_new(self, file: str, change: NetChange) -> bool:
        """Whether the note came after the version of MEMORY.md that the change began from."""
        earlier = [one.at for one in self._history[MEMORY_INDEX] if one.at < change.first_at]
        arrivals = [one.at for one in self._history[file] if one.event in ("created", "renamed")]
        return max(arrivals, default=0) > max(earlier, default=0)

    def _last_text(self, file: str) -> str:
        return as_text(self._reader.content(self._history[file][-1].digest) or b"")

    def _indexes_since(self, moment: float) -> list[bytes]:
        """Every text that MEMORY.md has had from a moment on, newest first."""
        texts = []
        for event in reversed(self._history.get(MEMORY_INDEX, [])):
            if exists_after(event):
                texts.append(self._reader.content(event.digest) or b"")
            if event.at < moment:
                break
        return texts

    def _take_lines(self, source: bytes, files: Collection[str]) -> None:
        mentions = self._graph.mentions(as_text(source))
        numbers = {link.line for file, link in mentions if file in files}
        index = self._index()
        if numbers and b"\0" not in index + source:
            longer = with_numbered_parts(index, source, numbers)
            self._plan.write(self._index_path, longer)

    def _drop_lines(self, files: Collection[str]) -> None:
        text = decode(self._index())
        shorter = entries.without_entries(text, files, self._graph.directory_for(text))
        if shorter != text:
            self._plan.write(self._index_path, encode(shorter))

    def _remark(self, what: str, files: list[str]) -> None:
        self._plan.remarks.append(f"The MEMORY.md of {self._store.label} {what}: {named(files)}.")
