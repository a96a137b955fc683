"""Extending the plugin's patterns to a store that a session is the first to load."""

import json
import os
from collections.abc import Iterator

from ...locations import default_root
from ...text.display import short_path
from .. import store_paths
from .answers import Answer
from .events import Start


def answer(start: Start) -> Iterator[Answer]:
    store = start.store
    spellings = dict.fromkeys([store, os.path.realpath(store)])
    folders = [folder for folder in spellings if store_paths.needs_listing(folder)]
    if not folders:
        return
    from ..plugin_files import HOOKS
    from ..plugin_record import InstalledPlugin
    from ..plugin_upkeep import keep_current

    plugin = InstalledPlugin(default_root())

    def has_pattern(folder: str) -> bool:
        rule = json.dumps(f"Write({store_paths.pattern_of(folder)})")
        return rule.encode() in (plugin.read(HOOKS) or b"")

    missing = [folder for folder in folders if not has_pattern(folder)]
    if not missing or not plugin.read(HOOKS):
        return
    store_paths.remember(folders)
    keep_current()
    # The client has read its hooks by now, and a hook cannot make it read them again.
    if store in missing and has_pattern(store):
        yield Answer(
            f"writes to {short_path(store)} are guarded from the next session on. "
            "For this one too, run: /reload-plugins"
        )
