"""Keeping the plugin's files in step with this release, and with the stores that exist."""

import contextlib
import os
import re

from .. import __version__, locations
from ..disk import atomic, locks
from . import plugin_files
from .plugin_record import RECORD, InstalledPlugin, PluginUpdate, digest

_SERVERS = ".mcp.json"


def keep_current() -> PluginUpdate | None:
    """Update the plugin for the next session, and return what was done.

    What the user edited or deleted stays so. The plugin of another installation, or of a later
    release, is left alone. This is no operation, so `undo` never means it.
    """
    with locks.held(os.path.join(locations.make_data_folder(), "plugin.lock")):
        plugin = InstalledPlugin(locations.default_root())
        wanted = plugin_files.contents()
        is_ours = plugin.written.get(_SERVERS) == digest(wanted[_SERVERS])
        release = plugin.release()
        if not is_ours or not release or _numbers(release) > _numbers(__version__):
            return None
        update = plugin.update_to(wanted)
        for name in plugin.written:
            if not os.path.lexists(plugin.path(name)):
                update.to_write.pop(name, None)
        for name in update.to_remove:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(plugin.path(name))
        for name, content in update.to_write.items():
            os.makedirs(os.path.dirname(plugin.path(name)), exist_ok=True)
            atomic.write(plugin.path(name), content)
        if update.record != plugin.written:
            atomic.write(plugin.path(RECORD), plugin_files.as_file(update.record))
        return update


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
