"""What a person can do about a store. `show` and the report offer the same."""

from ..classify.verdict import Status
from ..index.read import Store
from ..text.remedy import Remedy


def next_steps(store: Store) -> list[Remedy]:
    def step(why: str, command: str, *rest: str) -> Remedy:
        return Remedy(why, (command, store.selector, *rest))

    if store.is_removed:
        return [restoring(store)]
    if store.needs_relink:
        steps = [step("bring the notes along", "relink")]
        stay = step("if the new folder is the project", "resolve", "--at", store.path or "")
        return steps + [stay] * store.exists
    if store.pinned:
        return [step("include it in cleanup and notices again", "unpin")]
    if store.exists:
        return [
            step("see what Claude is not loading", "check"),
            step("list changes and versions", "log"),
        ]
    place = store.candidates[0] if len(store.candidates) == 1 else "PATH"
    if store.status == Status.UNRESOLVED:
        return [
            step("if it belongs there", "resolve", "--at", place),
            step("if its workspace is gone for good", "resolve", "--gone"),
        ]
    return [
        step("if the project lives on there", "relink", "--to", place),
        step("keep it, and hear no more of it", "pin"),
        Remedy("print a script that removes old orphans", ("cleanup",)),
    ][bool(store.relinked_to) :]


def restoring(store: Store) -> Remedy:
    return Remedy("bring its notes back", ("restore", store.selector))
