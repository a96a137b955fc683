"""Working out what `forget --excluded` will erase: all that was copied of excluded projects."""

import os

from ..claude.files import MEMORY_INDEX
from ..index.read import Reader, excluded, kept
from ..locations import path_and_parents
from ..plans import journal, unkept
from ..projects.exclusion import Exclusion
from ..projects.reach import is_excluded_copy
from ..refresh.set_aside import session_of
from ..sessions.kept_files import every_copy, facts_in
from ..text.display import count, named, short_path
from .erasure import Erasure, versions_in_words, without_note_names


class ExclusionErasure(Erasure):
    """The erasure of the excluded projects' versions, prompts, conversations and undo data."""

    def __init__(self, reader: Reader) -> None:
        exclusion = Exclusion(reader)
        # By a store's folder. A store that another project has taken over keeps its later versions.
        self.last_events = excluded.last_withheld_events(reader)
        stores = [store for store in reader.every_store() if store.folder in self.last_events]
        self._notes_folders = {store.notes_folder for store in stores}
        paths = {path for path, _ in kept.undo_data(reader)}
        self._step_paths = {
            path for path in paths if exclusion.has_destination(os.path.dirname(path), None)
        }
        self._places = {trace.path for trace in excluded.applied(reader).traces if not trace.until}
        self._places.update(exclusion.configured)
        copies = [
            one
            for one in every_copy()
            if session_of(one) in exclusion.visitors or is_excluded_copy(exclusion, one)
        ]
        self.conversations = set(map(session_of, copies))
        self.sessions = self.conversations | excluded.withheld_sessions(reader)
        versions, prompts = excluded.withheld_copies(reader)
        erased = (
            f"{count(prompts, 'prompt')}, {count(len(self.conversations), 'kept conversation')} "
            f"and {versions_in_words(versions)}"
        )
        super().__init__(reader, "Forget what was copied of excluded projects", erased)
        gone = [
            (holder.folder, holder.file)
            for holder in kept.versions(reader)
            if self.erases_name(holder.folder, holder.file, holder.last_event or 0)
        ]
        self._gone_names = {file for _, file in gone} - {file for _, file in self.living}
        self._gone_paths = {
            f"{folder}/{file}" for folder in self._notes_folders for file in self._gone_names
        }
        if gone:
            self.remarks.append("A note of theirs that is gone loses its name in the log too.")
        if stores:
            self.remarks.append(f"The projects: {named(sorted({one.label for one in stores}))}.")
        self._name_visitors(exclusion, copies)
        deleted = sum(store.is_removed for store in stores)
        if deleted:
            self.warn(f"For {count(deleted, 'removed store')}, these are the last copies.")
        unfinished = journal.interrupted(reader)
        if unfinished and unkept.holds_any(unfinished.id):
            self.warnings.append(journal.settling(unfinished))

    def _name_visitors(self, exclusion: Exclusion, copies: list[str]) -> None:
        """Warn of the conversations that go though they belong to a project that stays."""
        began_in = {}
        for file in copies:
            folder = next((fact.cwd for fact in facts_in(file) if fact.cwd), None)
            if folder and not exclusion.ruling_for(folder):
                began_in[session_of(file)] = short_path(folder)
        if began_in:
            self.warn(
                f"{count(len(began_in), 'conversation')} began in "
                f"{named(sorted(set(began_in.values())))}, and only reached into what is excluded."
            )

    def is_named_in(self, saved: str) -> bool:
        """Whether a saved request of `sync` is about an excluded session or folder."""
        return any(name in saved for name in (*self.sessions, *self._places))

    def has_path(self, path: str) -> bool:
        """Whether a path is an excluded project's, also one that only a backup names."""
        return not self._places.isdisjoint(path_and_parents(path))

    def erases_name(self, folder: str, file: str, event_id: float) -> bool:
        """Whether it is the name of an excluded note that is gone. A scan needs the others."""
        is_excluded = event_id <= self.last_events.get(folder, -1)
        return is_excluded and file != MEMORY_INDEX and (folder, file) not in self.living

    def erases_path(self, path: str) -> bool:
        return path in self._gone_paths

    def without_names(self, summary: str) -> str:
        return without_note_names(summary, self._gone_names)

    def erases_step(self, path: str, digest: str, content: bytes, is_versioned: bool) -> bool:
        """Whether a step of the journal alone holds a text of an excluded project."""
        is_in_a_store = not self._notes_folders.isdisjoint(path_and_parents(path))
        is_excluded = is_in_a_store or path in self._step_paths or self.has_path(path)
        return is_excluded and not is_versioned
