"""Telling that a store's sessions ran in a container, and which folder that container shows."""

import os
import re

from ..classify.verdict import Reason
from ..claude.files import as_text, read_or_none
from ..claude.names import flatten
from ..index.read import Store
from ..locations import home

# The entries of a folder that can be opened in a dev container, and the settings file of each.
SETTINGS = {
    ".devcontainer": ".devcontainer/devcontainer.json",
    ".devcontainer.json": ".devcontainer.json",
}
_BASE_NAME = "${localWorkspaceFolderBasename}"
_USUAL_FOLDER = f"/workspaces/{_BASE_NAME}"
_LARGEST_SETTINGS = 1 << 20
# The file may have comments and trailing commas, which no JSON parser accepts.
_FOLDER_SETTING = re.compile(r'(?m)^(?:(?!//).)*?"workspaceFolder"\s*:\s*"([^"]*)"')


def may_be_in_container(store: Store) -> bool:
    """Whether a store's workspace is in doubt, and lies outside every home folder."""
    homes = (flatten(home()) + "-", "-home-", "-Users-")
    return store.reason in (Reason.FOREIGN, Reason.AMBIGUOUS) and not store.name.startswith(homes)


def usual_name_of(store: Store) -> str | None:
    """For a workspace such as `/workspaces/shop`, the name of the folder that it usually shows."""
    found = re.fullmatch(r"-workspaces?-(.+)", store.name)
    return found[1] if found and may_be_in_container(store) else None


def path_inside(folder: str) -> str | None:
    """Where a folder appears in its dev container, or None if it has no settings for one."""
    for file in SETTINGS.values():
        content = read_or_none(f"{folder}/{file}", follow=True, limit=_LARGEST_SETTINGS)
        if content is not None:
            setting = _FOLDER_SETTING.search(as_text(content))
            path = setting[1] if setting else _USUAL_FOLDER
            return path.replace(_BASE_NAME, os.path.basename(folder)).rstrip("/")
    return None
