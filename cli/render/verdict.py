"""A verdict in plain words."""

import time

from ccmemd.classify.verdict import Status
from ccmemd.index.read import Store, StoredClaim
from ccmemd.text import times
from ccmemd.text.display import short_path

_NEVER_WITNESSED = (
    "ccmemd never saw it alive. It would look the same on an unlisted drive that is not mounted, "
    "or on another machine that shares this folder."
)


def verdict(store: Store, claims: list[StoredClaim]) -> list[str]:
    if store.is_removed:
        return [f"The store itself was removed or emptied {times.ago(store.since)}."]
    if store.exists and store.path is None:
        return ["It belongs to no workspace, so it is never an orphan."]
    sentences = [f"{_state(store)} {_evidence(store, claims)}"]
    if store.is_orphaned and store.evidence in ("name", "recorded"):
        sentences.append(_NEVER_WITNESSED)
    if store.relinked_to:
        sentences.append(f"Its notes were relinked to {short_path(store.relinked_to)}.")
    return sentences


def _state(store: Store) -> str:
    moved_to = store.moved_to and short_path(store.moved_to)
    if store.status == Status.UNRESOLVED:
        behind = f" The link leads to {moved_to}." if moved_to else ""
        return f"There is doubt, so do not delete it: {store.detail}.{behind}"
    if store.exists:
        if moved_to:
            return f"Another directory stands at its path now. The original moved to {moved_to}."
        return "Its workspace is there."
    length = store.orphan_age(time.time())
    if moved_to:
        return f"Its workspace moved to {moved_to}, and has been without these notes for {length}."
    return f"Its workspace is gone, and the store has been an orphan for {length}."


def _evidence(store: Store, claims: list[StoredClaim]) -> str:
    match store.evidence:
        case "declared":
            return "That is your word, given with `ccmemd resolve`."
        case "witnessed":
            seen = next((claim for claim in claims if claim.seen_at), None)
            if seen and seen.seen_at:
                first = times.local(seen.seen_at, "%Y-%m-%d")
                return f"ccmemd saw it alive at {short_path(seen.path)}, first on {first}."
            return "ccmemd saw it alive."
        case "recorded":
            return "The path comes from a transcript or the prompt history."
    return "The only evidence is the store's name."
