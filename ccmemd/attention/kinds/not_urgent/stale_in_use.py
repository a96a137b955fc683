"""Stores whose notes are all old, and which sessions still load."""

from collections.abc import Iterator

from ....projects.project import ProjectState
from ....text.remedy import Remedy
from ....text.times import ago
from ...concern import Concern, ConcernKind, Severity, finds
from ...situation import Situation

STALE_IN_USE = ConcernKind(
    "stale-in-use",
    Severity.ADVICE,
    "Stale but in use",
    "Old notes still steer sessions.",
    is_routine=True,
)


@finds(STALE_IN_USE)
def stale_in_use(situation: Situation) -> Iterator[Concern]:
    from ....projects.usage import IN_USE_WITHIN, Freshness, freshness_of, last_used

    now = situation.now
    # These would be stale but in use if a session had just loaded them, which is cheap to tell.
    old = [
        situation.projects.of(store)
        for store in situation.stores_in(ProjectState.IN_USE)
        if freshness_of(store, now, now) is Freshness.STALE_IN_USE
    ]
    if not old:
        return
    used = last_used(situation.reader, situation.projects.stores, since=now - IN_USE_WITHIN)
    for project in sorted(old, key=lambda one: one.store.modified_at or 0):
        store = project.store
        uses = [used[one.id] for one in project.stores if one.id in used]
        if not uses:
            continue
        ages = f"written {ago(store.modified_at)}, used {ago(max(uses))}"
        yield Concern(
            STALE_IN_USE,
            project,
            f"The old notes of {project.label} still steer sessions: last {ages}.",
            (Remedy("To see whether they still hold", ("note", "list", store.selector)),),
            since=store.modified_at,
            brief=f"{situation.notes_in_words(store)}, {ages}",
        )
