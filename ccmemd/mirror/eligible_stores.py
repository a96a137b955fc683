"""Which stores `mirror add --all` takes."""

import os

from ..index.read import Reader, Store
from ..locations import home, is_within
from ..projects.project import Projects


def taken_by_all(reader: Reader) -> list[Store]:
    """The stores of projects and user-level agents that are in use."""
    return [
        store
        for store in Projects(reader).counted
        if store.exists and not store.needs_relink and not is_temporary(store.workspace)
        # An agent's store inside a workspace is often in that project's own git.
        if store.kind.traits.is_portable and not store.kind.traits.is_in_workspace
    ]


def is_temporary(workspace: str | None) -> bool:
    """Whether it lies in the temporary folder, other than by lying in a home that is there."""
    if not workspace:
        return False
    folders = filter(os.path.isabs, (os.environ.get("TMPDIR", ""), "/tmp", "/var/tmp"))
    return any(
        is_within(workspace, folder)
        and not (is_within(home(), folder) and is_within(workspace, home()))
        for folder in map(os.path.realpath, folders)
    )
