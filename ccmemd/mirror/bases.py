"""The state that both sides last had, when what was remembered of it no longer fits."""

from ..notes.references import is_index
from .clone import Clone
from .layout import notes_path
from .state import Blobs, Pairing


def after_rewrite(clone: Clone, key: str, pairing: Pairing, head: str, theirs: Blobs) -> Blobs:
    """The bases once the repository was rolled back or replaced: what it lacks was not deleted.

    A note's base is the latest of its texts there that this machine has already taken in.
    """
    base = {file: blob for file, blob in theirs.items() if pairing.base.get(file) == blob}
    if len(base) == len(theirs) or not pairing.commit:
        return base
    before = clone.versions(pairing.commit, notes_path(key))
    now = clone.versions(head, notes_path(key))
    for file in theirs.keys() - base.keys():
        past = before.get(file, [])
        ours = pairing.base.get(file)
        taken_in = {ours, *past[: len(past) - len(_after(past, ours))]}
        shared = [blob for blob in _after(now.get(file, []), None) if blob in taken_in]
        if shared:
            base[file] = shared[-1] or ""
    return base


def after_standstill(base: Blobs, ours: Blobs, theirs: Blobs) -> Blobs:
    """The bases once a project is exchanged again. Edits merge, and no deletion travels.

    If a note comes back, the lists are merged without a base, so that its entry does too.
    """
    on_one_side = base.keys() & (ours.keys() ^ theirs.keys())
    return {
        file: blob
        for file, blob in base.items()
        if file not in on_one_side and not (on_one_side and is_index(file))
    }


def caught_up(
    clone: Clone, key: str, pairing: Pairing, head: str, ours: Blobs, theirs: Blobs
) -> Blobs:
    """Texts here that the repository has had since their base, and that are therefore no edits.

    That is so after an import, a new `mirror init`, or a restore of ccmemd's own data.
    """
    base = pairing.base
    both_changed = [
        file
        for file, blob in ours.items()
        if len({blob, base.get(file), theirs.get(file)}) == 3 and file in theirs
    ]
    if not both_changed:
        return {}
    since = clone.versions(f"{pairing.commit}..{head}" if pairing.commit else head, notes_path(key))
    return {f: ours[f] for f in both_changed if ours[f] in _after(since.get(f, []), base.get(f))}


def _after(versions: list[str | None], blob: str | None) -> list[str | None]:
    """The versions that follow the last appearance of a text, or all if it has none."""
    if blob not in versions:
        return versions
    following = versions[::-1].index(blob)
    return versions[len(versions) - following :]
