"""The remedies that several kinds of concern offer, and what to do about a store with none."""

from ..index.read import Store
from ..projects.project import Project, ProjectState
from ..text.remedy import Remedy


def restoring(store: Store) -> Remedy:
    if store.is_excluded:
        return Remedy("It is excluded in the config, so ccmemd keeps no copy to restore.")
    return Remedy("To bring its notes back", ("restore", store.selector))


def pinning(store: Store) -> Remedy:
    return Remedy("To keep it, and hear no more of it", ("pin", store.selector))


def relinking(store: Store, folder: str) -> Remedy:
    return Remedy("If the project lives on there", ("relink", store.selector, "--to", folder))


def everyday_steps(project: Project) -> list[Remedy]:
    """What `show` suggests after the remedies of a project's concerns."""
    store = project.store
    if project.state is ProjectState.PINNED:
        return [Remedy("To include it in cleanup and notices again", ("unpin", store.selector))]
    if project.state is ProjectState.IN_USE and not store.is_excluded:
        return [
            Remedy("To see what Claude is not loading", ("check", store.selector)),
            Remedy("To list changes and versions", ("log", store.selector)),
        ]
    return []
