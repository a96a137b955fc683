"""What a surface asks about, and the facts that several kinds of concern share."""

import functools
import os
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..index.read import Reader, Store, deletions, dismissals
from ..locations import mirror_folder
from ..projects.project import Project, Projects, ProjectState
from ..text.display import count
from ..text.times import DAY

if TYPE_CHECKING:
    from ..checks.findings import Check, Finding
    from ..disk.view import Disk
    from ..notes.losses import Loss
    from ..notes.mirror_outcome import MirrorOutcome
    from ..whereabouts.guesses import Whereabouts


class Situation:
    """One question about one snapshot of the index. By default it is about the whole home.

    `stores` narrows it to their projects. If a session asks, `folder` is where it starts and
    `memory` is the folder of the notes that it loads.
    `whereabouts` lets it search the disk for missing workspaces, which can take seconds.
    `with_fixes` lets it read every store's notes, to find what `check --fix` would mend.
    What happened longer ago than `news_for` is no longer a concern.
    """

    def __init__(
        self,
        reader: Reader,
        stores: Sequence[Store] | None = None,
        *,
        folder: str | None = None,
        memory: str | None = None,
        whereabouts: "Whereabouts | None" = None,
        with_fixes: bool = False,
        news_for: float = 7 * DAY,
    ) -> None:
        self.reader = reader
        self.projects = Projects(reader)
        self.now = time.time()
        self.folder = folder
        self.memory = memory
        self.whereabouts = whereabouts
        self.with_fixes = with_fixes
        self.news_for = news_for
        self.is_whole_home = stores is None
        self._stores = stores

    @classmethod
    def in_folder(cls, reader: Reader, folder: str, memory: str) -> "Situation":
        """The situation of a session that starts in `folder` and loads the notes in `memory`."""
        found = reader.stores_in(memory)
        stores = [found[0], *reader.team_of(found[0])] if found else []
        return cls(reader, stores, folder=folder, memory=memory)

    @functools.cached_property
    def disk(self) -> "Disk":
        from ..disk.view import Disk

        return Disk()

    @functools.cached_property
    def asked_about(self) -> list[Project]:
        """The projects in question. A removed one is among them only if it was named."""
        if self._stores is None:
            return list(self.projects)
        return [self.projects.of(store) for store in self._stores]

    def in_state(self, *states: ProjectState) -> list[Project]:
        """The projects in question that are in one of these states."""
        if self.is_whole_home:
            return self.projects.in_state(*states)
        return [project for project in self.asked_about if project.state in states]

    def stores_in(self, state: ProjectState) -> list[Store]:
        """The stores of the projects in question that are in a state, without making projects."""
        if self.is_whole_home:
            return self.projects.stores_in(state)
        return [project.store for project in self.in_state(state)]

    def covers(self, project: Project) -> bool:
        """Whether a project is one of those in question."""
        return self.is_whole_home or any(
            project.store.id == one.store.id for one in self.asked_about
        )

    def is_news(self, moment: float) -> bool:
        return self.now - moment < self.news_for

    def has_dismissed(self, store: Store, code: str) -> bool:
        """Whether all of a store's findings of this code are dismissed, and so their concern."""
        if not dismissals.has_any_of(self.reader, code):
            return False  # the hook and `status` are spared the checks
        from ..checks.running import is_silenced

        return is_silenced(self.reader, store, code)

    def notes_in_words(self, *stores: Store) -> str:
        """What some stores hold, such as "3 notes"."""
        notes = sum(map(self.projects.notes_in, stores))
        if not notes and any(store.note_count for store in stores):
            return "MEMORY.md"
        return count(notes, "note")

    @functools.cached_property
    def losses(self) -> "list[Loss]":
        """The stores that have lately lost many notes, the latest first."""
        among = None
        if not self.is_whole_home:
            among = {store.id for project in self.asked_about for store in project.stores}
        deleted = deletions.not_by_a_command(self.reader, self.now - self.news_for)
        holders = map(self.projects.lineage.holder_of, deleted)
        if not any(among is None or (store and store.id in among) for store in holders):
            return []  # the hook and `status` are spared the imports
        from ..notes.losses import recent_losses

        return sorted(recent_losses(self.reader, self.news_for, among), key=lambda loss: -loss.at)

    @functools.cached_property
    def mirror_outcome(self) -> "MirrorOutcome | None":
        """How the mirror stood after its last run, or None without a mirror."""
        if not os.path.exists(mirror_folder()):
            return None
        from ..notes.mirror_outcome import read_outcome

        return read_outcome()

    @functools.cached_property
    def findings(self) -> "list[Finding]":
        """What `check` finds for the projects in question. This reads their notes."""
        return self._findings(None)

    @functools.cached_property
    def errors_and_warnings(self) -> "list[Finding]":
        """The same without the advice, which may have to wait for git."""
        from ..checks.running import counted_checks

        return self._findings(counted_checks())

    def _findings(self, checks: "list[Check] | None") -> "list[Finding]":
        from ..checks.running import findings_of

        stores = [one.store for one in self.asked_about if not one.store.is_removed]
        return findings_of(self.reader, stores, everywhere=False, start=self.folder, checks=checks)
