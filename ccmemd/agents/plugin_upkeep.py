"""Keeping the plugin's rules for which files start the hook in step with the stores that exist."""

import os

from .. import locations
from ..disk import atomic, locks
from . import plugin_files
from .plugin_files import HOOKS
from .plugin_record import RECORD, InstalledPlugin, digest

_SERVERS = ".mcp.json"


def keep_hooks_current() -> None:
    """Rewrite hooks.json if it is outdated. It holds from the next session on.

    It is left alone if the user edited it, if it belongs to another installation, or if it has no
    guards, since only `setup` switches those on. It is no operation, so `undo` never means it.
    """
    with locks.held(os.path.join(locations.make_data_folder(), "plugin.lock")):
        plugin = InstalledPlugin(locations.default_root())
        present = plugin.read(HOOKS) or b""
        if b'"PreToolUse"' not in present or plugin.is_edited(HOOKS):
            return
        wanted = plugin_files.contents()
        is_ours = plugin.written.get(_SERVERS) == digest(wanted[_SERVERS])
        if is_ours and digest(present) != digest(wanted[HOOKS]):
            record = plugin.written | {HOOKS: digest(wanted[HOOKS])}
            atomic.write(plugin.path(HOOKS), wanted[HOOKS])
            atomic.write(plugin.path(RECORD), plugin_files.as_file(record))
