"""The part of the hook that finishes an upgrade, for those who have not run `setup` again."""

import os
from collections.abc import Iterator

from ... import __version__
from ...locations import default_root, index_file
from ...text.display import short_path
from ..plugin_files import HOOKS
from ..plugin_record import InstalledPlugin
from .answers import Answer
from .events import Start
from .saying_once import mark_as_told
from .time_limits import need_time

_MIGRATION_SECONDS = 15.0


def answer(_: Start) -> Iterator[Answer]:
    plugin = InstalledPlugin(default_root())
    if plugin.release() in ("", __version__):
        return
    from ...refresh import daemon_state
    from ..plugin_upkeep import keep_current

    update = keep_current()
    if update is None or not mark_as_told("upgrade", plugin.folder, __version__):
        return
    news = []
    if HOOKS in update.edited:
        news.append(f"{short_path(plugin.path(HOOKS))} was edited, so it may lack some guards.")
    elif HOOKS in update.to_write:
        news.append("Writes to memory are guarded from the next session on.")
    running = daemon_state.read()
    if running and running.needs_restart:
        news.append("The daemon still runs the earlier release. Run: ccmemd setup service")
    if news:
        yield Answer(" ".join([f"upgraded to {__version__}.", *news]))
    if not running:
        _migrate_the_index()


def _migrate_the_index() -> None:
    """The other parts only read the index. An earlier release's daemon would not survive this."""
    if os.path.exists(index_file()):
        need_time(_MIGRATION_SECONDS)
        from ...index.database import transaction

        with transaction():
            pass
