"""What became of the agents' notes that a workspace kept in its own `.claude` folder."""

import os
import re
from collections.abc import Iterator

from ..claude.places import workspace_places
from ..disk.view import Disk
from ..index.read import Reader, Store
from ..text.display import named
from ..text.remedy import Remedy
from .clues import Clue

_FOLDER = re.compile(r"\.claude/agent-memory(?:-local)?/([^/]+)/")


class AgentNotes:
    def __init__(self, reader: Reader, disk: Disk) -> None:
        self._disk = disk
        in_workspaces = (one for one in reader.every_store() if one.kind.traits.is_in_workspace)
        self._removed = [
            store for store in in_workspaces if store.is_removed and not store.is_excluded
        ]

    def fate(self, store: Store, now_at: str | None, clues: list[Clue]) -> Iterator[str]:
        """Sentences on the agents' notes of a workspace that has gone, or has moved to `now_at`."""
        moved = self._agents_in(store.root, now_at) if now_at else set()
        if moved:
            yield f"Agent notes moved with it ({named(sorted(moved))})."
        own = (one for one in self._removed if one.path == store.workspace)
        kept = {os.path.basename(one.folder): one for one in own}
        for agent in sorted(kept.keys() - moved):
            listing = Remedy(f"Notes of the agent {agent} went with it", ("log", kept[agent].name))
            yield f"{listing} lists the copies kept."
        mentions = (_FOLDER.match(clue.text) for clue in clues)
        unseen = {mention[1] for mention in mentions if mention} - moved - kept.keys()
        if unseen:
            yield f"Agent notes went with it ({named(sorted(unseen))}), and ccmemd has no copy."

    def _agents_in(self, root: str, workspace: str) -> set[str]:
        if self._disk.risky_mount(workspace):
            return set()
        places = workspace_places(root, workspace)
        return {os.path.basename(one.folder) for one in places if one.kind.traits.is_in_workspace}
