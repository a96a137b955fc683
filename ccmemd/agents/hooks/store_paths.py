"""Which paths lie in a store: as patterns for the client, and as a test for the hook itself."""

import os
import re
from typing import NamedTuple

from ...claude.files import MEMORY_INDEX
from ...claude.kinds import INNER_FOLDER
from ...claude.settings import memory_folder_in_this_shell
from ...locations import default_root, is_within

_BY_ITS_SHAPE = re.compile(r".*?/(projects/[^/]+/memory|agent-memory(-local)?/[^/]+)(?=/)")


class NoteInStore(NamedTuple):
    store: str
    note: str


def patterns() -> list[str]:
    """The patterns of the files for which the client runs the hook."""
    return [f"/{default_root()}/projects/*/memory/**", "//**/agent-memory*/**"]


def store_holding(path: str, directory: str) -> NoteInStore | None:
    """The store that a file lies in, for a session that was started in `directory`."""
    shaped = _BY_ITS_SHAPE.match(path)
    store = shaped[0] if shaped else memory_folder_in_this_shell(default_root(), directory)
    if not is_within(path, store):
        return None
    inner = os.path.join(store, INNER_FOLDER)
    if is_within(path, inner) and os.path.exists(os.path.join(inner, MEMORY_INDEX)):
        store = inner
    return NoteInStore(store, os.path.relpath(path, store))
