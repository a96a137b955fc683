"""Everything that a review brings up, in the order it is shown."""

from ..index.read import Reader, Store, reviews
from ..notes.net_changes import NetEvent
from ..projects.lineage import Lineage
from .changes import changes_in
from .items import Flag, ReviewItem
from .mirror_conflicts import unseen_conflicts
from .old_notes import old_notes_still_loaded

_WORRIES = [*Flag, NetEvent.DELETED]


def items_to_review(
    reader: Reader, store: Store | None, since: float | None, *, masked: bool
) -> list[ReviewItem]:
    """The items of one project, or of all. With `since`, only the changes from then on."""
    stores = reader.every_store()
    projects = Lineage(reader).keys(stores)
    if store:
        shared = reviews.second_names(reader).get(store.id, store.id)
        wanted = {projects.get(store.id), projects.get(shared)}
        stores = [one for one in stores if projects[one.id] in wanted]
    changes = list(changes_in(reader, stores, since, masked=masked))
    if since is not None:
        return _by_project(changes, projects)
    shown = {(item.store.id, item.change.file) for item in changes}
    old_notes = old_notes_still_loaded(reader, stores)
    others = [item for item in old_notes if (item.store.id, item.change.file) not in shown]
    others += unseen_conflicts(stores, masked=masked)
    return _by_project(changes, projects) + _by_project(others, projects)


def _by_project(items: list[ReviewItem], projects: dict[int, str]) -> list[ReviewItem]:
    """The items grouped by project, each of which stands where its most worrying item would."""
    groups: dict[str, dict[int, list[ReviewItem]]] = {}
    for item in sorted(items, key=_rank):
        project = groups.setdefault(projects.get(item.store.id, ""), {})
        project.setdefault(item.store.id, []).append(item)
    return [item for project in groups.values() for own in project.values() for item in own]


def _rank(item: ReviewItem) -> tuple[int, float, str, str]:
    """The most worrying comes first, and then the newest."""
    marks = (*item.flags, item.change.event)
    worry = min((_WORRIES.index(one) for one in marks if one in _WORRIES), default=len(_WORRIES))
    return worry, -item.change.at, item.store.name, item.change.file
