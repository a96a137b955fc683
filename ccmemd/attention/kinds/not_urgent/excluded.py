"""Where `exclude` does not do all that one would think: older copies, and folders it misses."""

import os
from collections.abc import Iterator

from ....index.read import Store, excluded
from ....locations import config_file, path_and_parents
from ....text.display import count, named, short_path
from ....text.remedy import Remedy
from ...concern import Concern, ConcernKind, Severity, finds
from ...situation import Situation

EXCLUDED_COPIES = ConcernKind(
    "excluded-copies", Severity.WARNING, "Excluded, but copied", "They are from before."
)
EXCLUDE_MISSES = ConcernKind(
    "exclude-misses", Severity.WARNING, "Not kept out", "`exclude` does not cover these notes."
)


@finds(EXCLUDED_COPIES)
def copies_from_before(situation: Situation) -> Iterator[Concern]:
    reader = situation.reader
    if not excluded.applied(reader).folders:
        return
    from ....refresh.excluded_copies import conversations

    versions, prompts = excluded.withheld_copies(reader)
    kept = {"version": versions, "prompt": prompts, "conversation": len(conversations(reader))}
    held = [count(number, what) for what, number in kept.items() if number]
    if held:
        message = f"ccmemd still holds, hidden, copies of what is excluded: {named(held)}."
        remedy = Remedy("To erase them", ("forget", "--excluded"))
        yield Concern(EXCLUDED_COPIES, None, message, (remedy,))


@finds(EXCLUDE_MISSES)
def misses(situation: Situation) -> Iterator[Concern]:
    applied = excluded.applied(situation.reader)
    if not applied.folders or not situation.is_whole_home:
        return
    from ....claude.repository import checkout_of

    stores = situation.projects.stores
    origins = [trace.origin for trace in applied.traces]
    origins += filter(None, (store.excluded_by for store in stores))
    in_use = {above for origin in origins for above in path_and_parents(origin)}
    included = {store.path: store for store in stores if _is_copied(store)}
    config = short_path(config_file())
    for folder in applied.folders:
        if situation.disk.risky_mount(folder):
            continue
        repository = included.get(checkout_of(os.path.realpath(folder)) or "")
        if folder not in in_use:
            message = f"`exclude` names {short_path(folder)}, where no folder or project is."
            yield Concern(EXCLUDE_MISSES, None, message, (Remedy(f"Check it in {config}."),))
        elif repository:
            message = (
                f"Sessions in {short_path(folder)} are excluded, but they write their notes to "
                f"the store of the repository {repository.label}, which is not."
            )
            remedy = Remedy(f"To keep those out, name the repository in {config}.")
            yield Concern(EXCLUDE_MISSES, None, message, (remedy,))
    for store in stores:
        if store.kind.traits.is_placed_by_a_setting and not store.workspace and _is_copied(store):
            message = (
                f"Every project writes its notes to {short_path(store.folder)}, excluded ones too, "
                "and that store is not excluded."
            )
            remedy = Remedy(f"To keep it out, name that folder in {config}.")
            yield Concern(EXCLUDE_MISSES, None, message, (remedy,))


def _is_copied(store: Store) -> bool:
    return store.exists and store.kind.traits.is_main_memory and not store.is_excluded
