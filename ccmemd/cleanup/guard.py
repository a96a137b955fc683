"""The check that stands before each `rm` of a cleanup script.

A full scan for each of 100 lines would take minutes. So the first guard that a shell runs makes
one, and each guard then looks at its own store's files and workspace, and at every link.
"""

import os
import time

from .. import config
from ..disk import system
from ..disk.digests import digest_of
from ..errors import Failure, explain
from ..index.read import Reader, Store
from ..index.read.reader import NotReady
from ..refresh import opening
from ..text.display import short_path
from .proposal import objection
from .survey import Survey

_MARK = "cleanup_scan"
_SCAN_SERVES_FOR = 60


def look_again() -> Reader:
    """A snapshot after a full scan that has searched afresh for every orphan's workspace."""
    from ..index.database import transaction
    from ..index.write.decisions import search_again_for_orphans

    config.load()  # a mistake in it is reported before anything is written
    with transaction() as connection:
        search_again_for_orphans(connection)
    return opening.open_index(fresh=True)


def allow_removal(path: str, seal: str, last_used: float | None) -> Store:
    """Raise unless the store at `path` may be removed. It scans first, once for each script."""
    run = digest_of(ascii((os.getppid(), system.mount_table())).encode())
    if not _has_just_scanned(run):
        from ..index.database import set_mark, transaction

        look_again().close()
        with transaction() as connection:
            set_mark(connection, _MARK, {"run": run, "at": time.time()})
    with Reader() as reader:
        return verify(reader, path, seal, last_used)


def verify(reader: Reader, path: str, seal: str, last_used: float | None = None) -> Store:
    """Returns only if the store at `path` may still be removed, and is unused since `last_used`."""
    survey = Survey(reader)
    store = next((s for s in survey.stores if s.folder in (path, f"{path}/memory")), None)
    if store is None:
        raise Failure(f"skipped {short_path(path)}: no store is there any more")
    held = objection(store, survey)
    if held:
        raise Failure(f"kept {store.label}: {held.detail}")
    try:
        target = survey.target(path)
        why = survey.obstacle(store, target)
    except OSError as error:
        raise Failure(f"kept {store.label}: {explain(error)}") from None
    if last_used is not None and survey.activity.last(store) > last_used:
        why = why or "it has been used since the script was written"
    if not why and survey.seal(store, target) != seal:
        why = "it has changed since the script was written"
    if why:
        raise Failure(f"kept {store.label}: {why}", "Run `ccmemd cleanup` again for a new script.")
    return store


def _has_just_scanned(run: str) -> bool:
    """Whether this run of a script has just made a scan, with the same drives mounted."""
    try:
        with Reader() as reader:
            mark = reader.mark(_MARK)
    except NotReady:
        return False
    is_mine = mark and mark["run"] == run
    return bool(is_mine) and 0 <= time.time() - mark["at"] < _SCAN_SERVES_FOR
