"""What a command says when it is asked for something of an excluded store."""

from ..errors import Failure
from ..index.read import Reader, Store, excluded
from ..text.display import short_path


def why_excluded(store: Store) -> str:
    """That a store is excluded, as the start of a sentence."""
    if store.excluded_by in (store.workspace, store.folder, None):
        return f"{store.label} is excluded in the config"
    return f"{store.label} is excluded in the config (as {short_path(store.excluded_by or '')})"


def require_copies(reader: Reader, store: Store) -> None:
    """Refuse what needs the kept versions of an excluded store."""
    if not store.is_excluded:
        return
    if excluded.has_withheld_versions(reader, store.id):
        cause = f"{why_excluded(store)}, so its versions from before are hidden, and none is newer"
        raise Failure(cause, "To use them, take the folder out of `exclude`.")
    raise Failure(f"{why_excluded(store)}, so ccmemd holds no copy of its notes")


def require_included(store: Store, refused: str) -> None:
    """Refuse to do something with an excluded store. `refused` is a verb, such as "exported"."""
    if store.is_excluded:
        raise Failure(f"{why_excluded(store)}, so its notes are not {refused}")
