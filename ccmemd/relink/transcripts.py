"""Moving a workspace's transcripts to where `claude --continue` looks for them."""

import contextlib
import glob
import os
import time

from ..classify.verdict import Reason
from ..claude import jsonl, settings
from ..claude.files import ABSENT, read_regular
from ..disk import system
from ..errors import Failure
from ..index.read import Reader, Store, workspaces
from ..locations import is_within
from ..plans.plan import Plan
from .newcomers import replaced_at

_QUIET_SECONDS = 1.5


def move_transcripts(plan: Plan, reader: Reader, store: Store, destination: str) -> None:
    """They are renamed and never edited, since a copy would break `claude --resume`."""
    moves = {
        f"{old}/{name}": f"{new}/{name}"
        for old, new in _folders(reader, store, destination).items()
        if os.path.realpath(old) != os.path.realpath(new)
        for name in _transcripts(old)
    }
    if not moves:
        plan.remarks.append("There are no transcripts to move.")
    busy = _being_written(store.root, list(moves))
    # Another folder stands at the old path, and sessions since it was made are its own.
    since = store.reason == Reason.REPLACED and replaced_at(store)
    for source, path in moves.items():
        name = os.path.basename(source)
        if source in busy:
            plan.warn(f"{name} is being written, and stays. Relink again when its session ends.")
        elif since and os.lstat(source).st_mtime_ns > since:
            plan.remarks.append(f"{name} stays: it was written after {store.label} was replaced.")
        else:
            try:
                plan.rename(source, path)
                if os.path.isdir(files := source.removesuffix(".jsonl")):
                    name = os.path.basename(files)
                    plan.rename(files, path.removesuffix(".jsonl"))
            except Failure as failure:
                plan.warn(f"{name} stays, since {failure.cause}.")


def _folders(reader: Reader, store: Store, destination: str) -> dict[str, str]:
    """Memory is kept by repository but transcripts by folder, so subfolders have their own."""
    root, old = store.root, store.workspace
    if os.path.dirname(own := os.path.dirname(store.folder)) != f"{root}/projects":
        return {}
    folders = {own: settings.transcript_folder(root, destination)}
    if old is None or store.reason == Reason.PRESENT:
        return folders
    memory = settings.memory_folder(root, destination)
    for project, directory in workspaces.transcript_folders(reader, root).items():
        new = destination + directory[len(old) :]
        is_inner = directory != old and is_within(directory, old) and os.path.isdir(new)
        if is_inner and settings.memory_folder(root, new) == memory:
            folders[f"{root}/projects/{project}"] = settings.transcript_folder(root, new)
    return folders


def _transcripts(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            files = [entry.name for entry in entries if entry.is_file(follow_symlinks=False)]
    except ABSENT:
        return []
    return sorted(name for name in files if name.endswith(".jsonl"))


def _being_written(root: str, transcripts: list[str]) -> set[str]:
    if not transcripts:
        return set()
    before = {path: os.lstat(path) for path in transcripts}
    # The client closes the file after each record, so a recent one has to be watched a moment.
    age = time.time() - max(info.st_mtime for info in before.values())
    time.sleep(min(_QUIET_SECONDS, max(0, _QUIET_SECONDS - age)))
    running, held = _running_sessions(root), system.files_open_for_writing()
    return {
        path
        for path in transcripts
        if os.path.basename(path) in running
        or os.path.realpath(path) in held
        or os.lstat(path).st_mtime_ns != before[path].st_mtime_ns
    }


def _running_sessions(root: str) -> set[str]:
    """The client keeps `sessions/<pid>.json` while it runs, and a crash leaves that behind."""
    running = set()
    for file in glob.glob(f"{glob.escape(root)}/sessions/[1-9]*.json"):
        with contextlib.suppress(OSError, ValueError, OverflowError):
            os.kill(int(os.path.basename(file).removesuffix(".json")), 0)
            running.add(f"{jsonl.parse(read_regular(file)).get('sessionId')}.jsonl")
    return running
