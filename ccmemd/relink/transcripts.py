"""Moving a workspace's transcripts to where `claude --continue` looks for them."""

import os
import time

from ..classify.verdict import Reason
from ..claude import settings
from ..claude.files import ABSENT
from ..claude.running_sessions import of_running_sessions
from ..disk import system
from ..errors import Failure
from ..index.read import Reader, Store, workspaces
from ..index.read.journal import files_moved_in
from ..index.read.relinks import past_relinks
from ..locations import in_real_folder, is_within
from ..plans.plan import Plan
from ..projects.occupancy import Occupancy
from ..text.display import count

_QUIET_SECONDS = 1.5


def move_transcripts(
    plan: Plan, reader: Reader, store: Store, destination: str, occupancy: Occupancy | None = None
) -> None:
    """Rename the transcripts, since a copy would break `claude --resume`.

    With `occupancy`, only those go that were written while that folder had the store's path.
    """
    has_left = occupancy is not None or store.reason != Reason.PRESENT
    moves = transcript_moves(reader, store, destination, has_left=has_left)
    if occupancy:
        moves = _of_one_folder(plan, reader, moves, occupancy, destination)
    if not moves:
        plan.remarks.append("There are no transcripts to move.")
    move_idle(plan, store.root, moves)


def transcript_moves(
    reader: Reader, store: Store, destination: str, *, has_left: bool
) -> dict[str, str]:
    """Where each transcript of a store's workspace would go, by where it is."""
    return {
        f"{old}/{name}": f"{new}/{name}"
        for old, new in _folders(reader, store, destination, has_left).items()
        if os.path.realpath(old) != os.path.realpath(new)
        for name in transcripts_in(old)
    }


def move_idle(plan: Plan, root: str, moves: dict[str, str]) -> set[str]:
    """Add the moves of the transcripts that no session is writing, and return the others."""
    busy = _being_written(root, list(moves))
    for source, path in moves.items():
        if source in busy:
            name = os.path.basename(source)
            plan.warn(f"{name} is being written, and stays. Relink again when its session ends.")
        else:
            _move_session(plan, source, path)
    return busy


def _of_one_folder(
    plan: Plan, reader: Reader, moves: dict[str, str], occupancy: Occupancy, destination: str
) -> dict[str, str]:
    moved_in = files_moved_in(reader)
    own = {}
    for source, path in moves.items():
        # One that a relink brought is the newcomer's, however old it is.
        written_at = max(
            os.lstat(source).st_mtime_ns / 1e9, moved_in.get(in_real_folder(source), 0)
        )
        if occupancy.owner_at(written_at) == destination:
            own[source] = path
    if len(own) < len(moves):
        others = count(len(moves) - len(own), "transcript")
        plan.remarks.append(f"Left {others} of the time when another folder had the path.")
    return own


def _move_session(plan: Plan, source: str, path: str) -> None:
    """Move a transcript, and then the folder of its session's other files."""
    moves = {source: path}
    if os.path.isdir(source.removesuffix(".jsonl")):
        moves[source.removesuffix(".jsonl")] = path.removesuffix(".jsonl")
    for old, new in moves.items():
        try:
            plan.rename(old, new)
        except Failure as failure:
            plan.warn(f"{os.path.basename(old)} stays, since {failure.cause}.")
            return


def _folders(reader: Reader, store: Store, destination: str, has_left: bool) -> dict[str, str]:
    """Each project folder that has transcripts of the workspace, and the one that they go to.

    Memory is kept by repository but transcripts by folder, so subfolders have their own.
    """
    root = store.root
    old = store.workspace
    own = os.path.dirname(store.folder)
    if os.path.dirname(own) != f"{root}/projects":
        return {}
    folders = {own: settings.transcript_folder(root, destination)}
    if old is None or not has_left:
        return folders
    memory = settings.memory_folder(root, destination)
    directories = _brought_earlier(reader, root, old) | workspaces.transcript_folders(reader, root)
    for project, directory in directories.items():
        new = destination + directory[len(old) :]
        is_inner = directory != old and is_within(directory, old) and os.path.isdir(new)
        if is_inner and settings.memory_folder(root, new) == memory:
            folders[f"{root}/projects/{project}"] = settings.transcript_folder(root, new)
    return folders


def _brought_earlier(reader: Reader, root: str, workspace: str) -> dict[str, str]:
    """The subfolders that earlier relinks may have brought transcripts for, by project folder.

    Such a transcript names only the path that its session had then.
    """
    places = {workspace}
    former = set()
    for relink in reversed(past_relinks(reader)):
        source = reader.store(relink.store_id) if relink.workspace in places else None
        if source and source.workspace and not relink.is_undone:
            places.add(source.workspace)
            former.add(source.workspace)
    if not former:
        return {}
    subfolders = {
        workspace + launch.directory[len(path) :]
        for launch in workspaces.launches(reader)
        for path in former
        if launch.root == root and is_within(launch.directory, path)
    }
    return {os.path.basename(settings.transcript_folder(root, one)): one for one in subfolders}


def transcripts_in(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            files = [entry.name for entry in entries if entry.is_file(follow_symlinks=False)]
    except ABSENT:
        return []
    return sorted(name for name in files if name.endswith(".jsonl"))


def _being_written(root: str, transcripts: list[str]) -> set[str]:
    busy = of_running_sessions(root, transcripts)
    before = {path: os.lstat(path) for path in transcripts if path not in busy}
    if not before:
        return busy
    # The client closes the file after each record, so a recent one has to be watched a moment.
    age = time.time() - max(info.st_mtime for info in before.values())
    time.sleep(min(_QUIET_SECONDS, max(0, _QUIET_SECONDS - age)))
    held = system.files_open_for_writing()
    return of_running_sessions(root, transcripts) | {
        path
        for path, info in before.items()
        if os.path.realpath(path) in held or os.lstat(path).st_mtime_ns != info.st_mtime_ns
    }
