"""What became of the agents' notes that a workspace kept in its own `.claude` folder."""

import re
from collections.abc import Iterator

from ..claude.places import workspace_places
from ..disk.view import Disk
from ..index.read import Reader
from ..text.display import named
from ..text.remedy import Remedy
from ..whereabouts.clues import Clue
from .decision import Action, Decision, Group

_FOLDER = re.compile(r"\.claude/agent-memory(?:-local)?/([^/]+)/")


class AgentNotes:
    def __init__(self, reader: Reader, disk: Disk) -> None:
        self._disk = disk
        self._lost = [
            s for s in reader.every_store() if s.kind.traits.is_in_workspace and s.is_removed
        ]

    def fate(self, decision: Decision, clues: list[Clue] | None) -> Iterator[str]:
        """Sentences to add to the decision's evidence."""
        store, offer = decision.store, decision.proposed
        if store.exists:
            return
        there: set[str] = set()
        to = offer and offer.action is Action.RELINK and offer.to
        if to and decision.group is not Group.WORKTREE and not self._disk.risky_mount(to):
            places = workspace_places(store.root, to)
            there = {
                place.folder.rpartition("/")[2]
                for place in places
                if place.kind.traits.is_in_workspace
            }
        if there:
            yield f"Agent notes moved with it ({named(sorted(there))})."
        kept = {s.folder.rpartition("/")[2]: s for s in self._lost if s.path == store.workspace}
        for agent in sorted(kept.keys() - there):
            listing = Remedy(f"Notes of the agent {agent} went with it", ("log", kept[agent].name))
            yield f"{listing} lists the copies kept."
        mentioned = {found[1] for clue in clues or () if (found := _FOLDER.match(clue.text))}
        if unseen := sorted(mentioned - there - kept.keys()):
            yield f"Agent notes went with it ({named(unseen)}), and ccmemd has no copy."
