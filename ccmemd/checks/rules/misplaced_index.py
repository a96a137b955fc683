"""A MEMORY.md that lies near a store, where Claude Code never looks for one."""

import os
from collections.abc import Iterator

from ... import secrets
from ...claude import instructions, notes
from ...claude.files import MEMORY_INDEX
from ...index.read import Store, StoredRoot
from ...index.read.checkups import locations
from ...text.display import short_path
from .. import fixes
from ..checked_store import is_editable
from ..findings import Aspect, Fix, Problem, SetupProblem, Severity, check
from ..lookups import Lookups


@check("misplaced-index", Severity.WARNING, Aspect.SETUP)
def misplaced_index(lookups: Lookups) -> Iterator[SetupProblem]:
    for root in lookups.reader.roots():
        for folder, store in _folders_to_look_in(lookups, root).items():
            file = f"{folder}/{MEMORY_INDEX}"
            if not _is_unloaded(lookups, root.path, file, store):
                continue
            where = "beside memory/, not inside it" if store else "in no workspace's store"
            message = f"Claude Code does not load {short_path(file)}: it lies {where}."
            remedy = _remedy(lookups, root.path, store)
            fix = _fix(lookups, root.path, file, store)
            yield SetupProblem(root.path, store, Problem(message, remedy, file, fix=fix))


def _folders_to_look_in(lookups: Lookups, root: StoredRoot) -> dict[str, str | None]:
    """Each folder, with the store in which a MEMORY.md there belongs if that can be told."""
    projects = f"{root.path}/projects"
    real = lookups.resolve(projects)
    names = lookups.ask(real, _names_to_look_at, real) if real else None
    folders: dict[str, str | None] = {
        f"{projects}/{name}": f"{projects}/{name}/memory" for name in sorted(names or ())
    }
    if not root.remote:
        folders |= {f"{root.path}/memory": None, root.path: None}
    return folders


def _fix(lookups: Lookups, root: str, file: str, folder: str | None) -> Fix | None:
    """The fix for a misplaced MEMORY.md. `folder` is the store that it lies beside, if any."""
    text = lookups.text(file)
    if text is None or not is_editable(text) or secrets.find(text):
        return None
    owner = None
    if folder is None:
        owner = _only_store_with_its_notes(lookups, root, file, text)
        if owner is None:
            return None
        folder = owner.folder
    index = f"{folder}/{MEMORY_INDEX}"
    own = lookups.text(index)
    is_safe = lookups.is_missing(index) if own is None else is_editable(own)
    return Fix(fixes.take_in_index, (file,), owner) if is_safe else None


def _only_store_with_its_notes(lookups: Lookups, root: str, file: str, text: str) -> Store | None:
    listed = {link.target for link in notes.links(text)}
    folder = os.path.dirname(file)
    if not listed or not all(lookups.is_missing(f"{folder}/{note}") for note in listed):
        return None
    stores = [
        store
        for store in lookups.reader.stores()
        if store.root == root
        and store.note_count >= len(listed)
        and listed <= {one.file for one in lookups.reader.files(store.id)}
        and lookups.may_mend(store)
    ]
    return stores[0] if len(stores) == 1 else None


def _names_to_look_at(projects: str) -> list[str]:
    """The project folders that hold a MEMORY.md or are links, at one system call each.

    A link is not followed here, since it could hang.
    """
    with os.scandir(projects) as entries:
        return [
            entry.name
            for entry in entries
            if entry.is_symlink() or os.access(f"{entry.path}/{MEMORY_INDEX}", os.F_OK)
        ]


def _is_unloaded(lookups: Lookups, root: str, file: str, store: str | None) -> bool:
    """Whether a MEMORY.md is there, and no setting, link or import has sessions load it."""
    real = lookups.resolve(file)
    if real is None or not lookups.ask(real, os.path.isfile, real):
        return False
    folder = lookups.resolve(os.path.dirname(file)) or ""
    is_a_store = any(one.kind.traits.has_memory_index for one in locations(lookups.reader, folder))
    if is_a_store or folder in lookups.custom_folders:
        return False
    if store and lookups.resolve(f"{store}/{MEMORY_INDEX}") == real:
        return False
    users_file = lookups.resolve(f"{root}/CLAUDE.md")
    imported = users_file and lookups.ask(users_file, instructions.imports_of, users_file)
    return real not in (imported or ())


def _remedy(lookups: Lookups, root: str, store: str | None) -> str:
    if store is None:
        return (
            "Move its lines and notes into the store of the workspace that they are about, or "
            f"what holds everywhere into {short_path(root)}/CLAUDE.md."
        )
    index = f"{store}/{MEMORY_INDEX}"
    if lookups.is_missing(index):
        return f"Move it to {short_path(index)}, with any notes that lie beside it."
    return f"Add its lines to {short_path(index)}, then delete it."
