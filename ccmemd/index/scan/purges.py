"""Recording which projects `claude purge` was run on, while its traces can still be read."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection

from ...claude.purge import was_purged
from .. import database
from ..read.deletions import PURGES_MARK
from .roots import Root

_FOLDERS_MARK = "folders in history"


class PurgeRecorder:
    def __init__(self, connection: Connection, root: Root) -> None:
        self._connection = connection
        self._root = root
        self._folders_mark = f"{_FOLDERS_MARK} {root.id}"

    def knows_history(self) -> bool:
        """Whether history.jsonl has once been read from its start."""
        return database.get_mark(self._connection, self._folders_mark) is not None

    def history_grew(self, folders: Collection[str]) -> None:
        known = self._folders_in_history()
        if not known.issuperset(folders):
            self._save_folders(known.union(folders))

    def history_was_rewritten(self, first_prompts: Mapping[str, float], last_seen: float) -> None:
        """A folder was purged if every prompt that it had by `last_seen` has gone.

        A history of nothing but later prompts was lost and begun anew, perhaps with the whole root.
        """
        kept = {folder for folder, at in first_prompts.items() if at <= last_seen}
        if kept or not first_prompts:
            self._record(self._folders_in_history() - kept)
        self._save_folders(first_prompts)

    def transcripts_went(self, launch_folders: Mapping[str, str | None]) -> None:
        """`launch_folders` is by the transcript's file name."""
        purged = {
            folder
            for file, folder in launch_folders.items()
            if folder and was_purged(self._root.path, file)
        }
        self._record(purged)

    def _folders_in_history(self) -> set[str]:
        saved = database.get_mark(self._connection, self._folders_mark)
        return set(saved["folders"]) if saved else set()

    def _save_folders(self, folders: Collection[str]) -> None:
        database.set_mark(self._connection, self._folders_mark, {"folders": sorted(folders)})

    def _record(self, folders: Collection[str]) -> None:
        if not folders:
            return
        purges = database.get_mark(self._connection, PURGES_MARK) or {}
        now = database.now(self._connection)
        purges.setdefault(self._root.path, {}).update(dict.fromkeys(folders, now))
        database.set_mark(self._connection, PURGES_MARK, purges)
