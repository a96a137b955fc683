"""The second step of a reconcile: gather the facts on each listed store, and give its verdict."""

import contextlib
import functools
import math
import os

from sqlalchemy import Connection, select

from ...classify import trails
from ...classify.decode import Decoder
from ...classify.facts import Declaration, Facts, Known, Witness, look, without_separated
from ...classify.likeness import is_copy_of, is_same_project
from ...classify.rules import judge
from ...classify.verdict import Doubt, Reason, Status, Verdict, unresolved
from ...disk.sighting import Presence, sight
from ...disk.view import Disk
from ...locations import is_within
from ...text.display import short_path
from ..schema import projects, recorded
from . import witnesses
from .listing import StoreLister
from .look import REMOVED, Look, is_owned, recorded_verdict
from .roots import Root
from .sharing import Sharing

_UNOWNED = Verdict(Status.EXISTING, Reason.PRESENT)


class StoreJudge:
    def __init__(
        self, connection: Connection, active: dict[str, Root], disk: Disk, lister: StoreLister
    ) -> None:
        self._connection = connection
        self._disk = disk
        self._lister = lister
        self._decoder = Decoder(disk, trust_home_devices=True)
        self._sharing = Sharing(disk, list(active.values()))

    def judge(self, looks: list[Look], hints: list[str], *, thorough: bool) -> None:
        """Set the verdict of each look. A store with no files stays REMOVED."""
        present = [
            one for one in looks if one.listing.files or one.trouble or _is_link_into_workspace(one)
        ]
        lost = []
        for one, known in zip(present, self._load_known(present), strict=True):
            left = self._judge_in_place(one, known)
            if left:
                lost.append((one, left))
        if lost:
            self._follow(lost, hints, thorough)
        for one in present:
            if self._has_stranger_since_relink(one):
                moved_to = one.row.relinked_to
                one.verdict = one.verdict._replace(reason=Reason.REPLACED, moved_to=moved_to)
            if not one.listing.files and not one.trouble:
                self._lister.list_behind_dead_link(one)
        _protect_shared_folders([one for one in present if one.verdict is not REMOVED])

    def _judge_in_place(self, one: Look, known: Known | None) -> list[Witness]:
        """Judge a store by what stands at its paths, and return the directories that have left."""
        if known is None:
            one.verdict = unresolved(one.trouble) if one.trouble else _UNOWNED
            return []
        facts = self._facts(one, known)
        verdict = judge(facts)
        one.facts = facts
        one.verdict = verdict
        if one.trouble:
            paths = (verdict.path,) if verdict.path else verdict.candidates
            one.verdict = unresolved(one.trouble, paths, verdict.evidence)
        elif verdict.status is not Status.EXISTING and _is_asleep(one, facts):
            one.verdict = recorded_verdict(one.row)
            one.facts = None
        elif verdict.reason is Reason.SYMLINK:
            one.verdict = trails.behind_link(facts, verdict, self._disk)
        else:
            return _lost_witnesses(self._connection, one, facts)
        return []

    def _load_known(self, looks: list[Look]) -> list[Known | None]:
        """What the index knows of each store's workspace, or None for a store that has none."""
        execute = self._connection.execute
        names = [one.place.project or one.place.name for one in looks]
        seen = witnesses.load(self._connection, [one.row.id for one in looks if one.row])
        records: dict[str, list[tuple[int, str]]] = {}
        for name, root_id, path in execute(select(recorded).where(recorded.c.name.in_(names))):
            records.setdefault(name, []).append((root_id, path))
        with_cwd = select(projects.c.root_id, projects.c.name).where(projects.c.has_cwd)
        has_cwd = {tuple(row) for row in execute(with_cwd.where(projects.c.name.in_(names))).all()}
        result: list[Known | None] = []
        for one, name in zip(looks, names, strict=True):
            if not is_owned(one):
                result.append(None)
                continue
            # A remote store's sessions are recorded in whichever root ran them.
            paths = [
                path
                for root_id, path in records.get(name, ())
                if root_id == one.root.id or one.root.remote
            ]
            declared = one.row.declaration if one.row else None
            result.append(
                Known(
                    name=one.place.project,
                    witnesses=seen.get(one.row.id, []) if one.row else [],
                    recorded=list(dict.fromkeys(paths)),
                    declaration=Declaration(**declared) if declared else None,
                    has_transcript_cwd=(one.root.id, name) in has_cwd,
                )
            )
        return result

    def _facts(self, one: Look, known: Known) -> Facts:
        """The facts on a store. Signs of a sync tool are sought only if no claim is alive."""
        facts = look(known, self._disk, self._decoder)
        if one.place.kind.traits.is_named_after_workspace:
            facts = without_separated(facts, one.place.folder, self._disk)
        if any(claim.sighting.presence is Presence.LIVE for claim in facts.claims):
            return facts
        if facts.claims and all(claim.witness for claim in facts.claims) and not known.declaration:
            return facts  # what this machine saw for itself needs no such sign
        return facts._replace(sign_of_sharing=self._sharing.sign(one))

    def _follow(
        self, lost: list[tuple[Look, list[Witness]]], hints: list[str], thorough: bool
    ) -> None:
        """Search for the directories that have left, and note in the verdicts where they are."""
        wanted = [witness for _, left in lost for witness in left]
        namesakes = witnesses.paths_by_inode(self._connection, wanted)
        parents = functools.cache(lambda: witnesses.parents(self._connection))
        traced = trails.trace(wanted, self._disk, trails.Clues(hints, namesakes, parents, thorough))
        for one, left in lost:
            row = one.row
            followable = [traced[w] for w in left if not self._was_copied_back(one, traced[w])]
            if not followable:
                continue
            one.traced = tuple(followable)
            one.deleted = self._deleted_projects(one)
            followed = [w for w in left if w.moved_to == row.moved_to and traced[w].moved_to]
            if followed and traced[followed[0]] in followable and row.reason == Reason.MOVED:
                owner = traced[followed[0]]  # a relink must not change who owns the notes
            else:
                written = (
                    max((mtime_ns for _, _, mtime_ns, _, _ in one.listing.files), default=0) / 1e9
                )
                owner = trails.owner_of_notes(followable, written)
            others = [witness for witness in followable if witness.identity != owner.identity]
            one.verdict = trails.with_trail(one.verdict, owner, others, one.place, self._disk)

    def _deleted_projects(self, one: Look) -> tuple[Witness, ...]:
        """The deleted folders that had a living workspace's path, but for one that it continues."""
        if one.verdict.status is not Status.EXISTING or _is_link_into_workspace(one):
            return ()
        if not one.place.kind.traits.is_left_by_a_move:
            return ()
        latest = one.traced[0]
        deleted = [witness for witness in one.traced if not witness.moved_to]
        if latest in deleted:
            with contextlib.suppress(OSError):
                if self._disk.ask(latest.path, is_same_project, latest, extra_time=2):
                    deleted.remove(latest)
        return tuple(deleted)

    def _was_copied_back(self, one: Look, witness: Witness) -> bool:
        """A copy in the original's place is the workspace, and the original a backup."""
        if one.verdict.status is Status.EXISTING and witness.moved_to:
            with contextlib.suppress(OSError):
                return self._disk.ask(witness.path, is_copy_of, witness.path, witness.moved_to)
        return False

    def _has_stranger_since_relink(self, one: Look) -> bool:
        """Whether another project has the path of one that was relinked to a clone or a copy."""
        row = one.row
        path = one.verdict.path
        if not (row and row.relinked_to and one.facts and one.verdict.reason is Reason.PRESENT):
            return False
        if not one.place.kind.traits.is_named_after_workspace or path in (None, row.relinked_to):
            return False
        if any(one.facts.known.witnesses[-1] == back for back in _returned_folders(one.facts)):
            return False  # the first folder of all is the relinked project itself
        is_back = any(c.witness and c.witness.is_seen_in(c.sighting) for c in one.facts.claims)
        was_absent = row.status == Status.ORPHANED or row.reason in (Reason.OFFLINE, Reason.FOREIGN)
        if row.reason == Reason.REPLACED or (was_absent and not is_back):
            with contextlib.suppress(OSError):
                if sight(self._disk, row.relinked_to).presence is Presence.LIVE:
                    return not self._disk.ask(row.relinked_to, is_copy_of, path, row.relinked_to)
        return False


def _lost_witnesses(connection: Connection, one: Look, facts: Facts) -> list[Witness]:
    if not one.row:
        return []
    written_at = one.row.modified_at or 0
    if _returned_folders(facts) and witnesses.has_newcomers_text(connection, one.row.id):
        written_at = math.inf  # whatever the notes' own times say, the others were no stand-ins
    lost = trails.lost_witnesses(facts, one.verdict, written_at)
    if one.verdict.status is Status.EXISTING and not one.row.file_count:
        # A folder that was replaced while the store was empty has no notes in it.
        return [witness for witness in lost if witness.replaced_at]
    return lost


def _returned_folders(facts: Facts) -> list[Witness]:
    """The witnesses of the folder that is at its path again after another had replaced it."""
    return [
        claim.witness
        for claim in facts.claims
        if claim.witness and claim.witness.replaced_at and claim.witness.is_seen_in(claim.sighting)
    ]


def _is_link_into_workspace(one: Look) -> bool:
    """Whether a project's store was last seen to keep its notes inside its workspace."""
    workspace = one.row.path if one.row else None
    real = one.real_folder
    if not (workspace and real and one.place.project and is_within(real, workspace)):
        return False
    return not is_within(one.root.real_path, workspace)


def _is_asleep(one: Look, facts: Facts) -> bool:
    """An idle automount says nothing new, so the last verdict stands."""
    if one.row is None or one.row.status in (None, Status.REMOVED):
        return False
    return any(claim.sighting.presence is Presence.ASLEEP for claim in facts.claims)


def _protect_shared_folders(looks: list[Look]) -> None:
    """A folder that a living store reaches through a link is in use, whatever its own name says."""
    in_use = {one.real_folder: one for one in looks if one.verdict.status is not Status.ORPHANED}
    for one in looks:
        verdict = one.verdict
        user = in_use.get(one.real_folder)
        if verdict.status is Status.ORPHANED and user and not os.path.islink(one.place.folder):
            other = short_path(user.verdict.path or user.place.name)
            doubt = Doubt(Reason.COLLISION, f"{other} uses these notes through a link")
            paths = tuple(filter(None, (verdict.path, user.verdict.path)))
            one.verdict = unresolved(doubt, paths, verdict.evidence)
