"""Finding each MEMORY.md that lies just outside a store."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from ..claude import instructions
from ..claude.files import MEMORY_INDEX
from .surroundings import Surroundings

_LEADS_THERE = """
    SELECT 1 FROM v_stores WHERE real_folder = ? AND status != 'REMOVED'
    AND kind NOT IN ('daily-log', 'session')"""


class Stray(NamedTuple):
    root: str
    file: str
    store: str | None  # the folder in which it belongs, if its place tells


def strays(around: Surroundings) -> Iterator[Stray]:
    for root in around.reader.roots():
        found = [
            Stray(root.path, f"{folder}/{MEMORY_INDEX}", f"{folder}/memory")
            for folder in _project_folders(around, f"{root.path}/projects")
        ]
        for folder in () if root.remote else (f"{root.path}/memory", root.path):
            found.append(Stray(root.path, f"{folder}/{MEMORY_INDEX}", None))
        yield from (stray for stray in found if _is_unloaded(around, stray))


def _project_folders(around: Surroundings, projects: str) -> list[str]:
    real = around.resolve(projects)
    names = real and around.ask(real, _names_to_look_at, real)
    return [f"{projects}/{name}" for name in sorted(names or ())]


def _names_to_look_at(projects: str) -> list[str]:
    """One system call for each project. A link is not followed here, since it could hang."""
    with os.scandir(projects) as entries:
        return [
            entry.name
            for entry in entries
            if entry.is_symlink() or os.access(f"{entry.path}/{MEMORY_INDEX}", os.F_OK)
        ]


def _is_unloaded(around: Surroundings, stray: Stray) -> bool:
    """A setting, a link or an import can make any folder's MEMORY.md a loaded one."""
    real = around.resolve(stray.file)
    if real is None or not around.ask(real, os.path.isfile, real):
        return False
    folder = around.resolve(os.path.dirname(stray.file))
    if folder in around.custom_folders or around.reader.value(_LEADS_THERE, folder):
        return False
    if stray.store and around.resolve(f"{stray.store}/{MEMORY_INDEX}") == real:
        return False
    users_file = around.resolve(f"{stray.root}/CLAUDE.md")
    imported = users_file and around.ask(users_file, instructions.imports_of, users_file)
    return real not in (imported or ())
