"""What can be done about an item, and the one plan that does all that was chosen."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from ..claude.files import MEMORY_INDEX
from ..errors import Failure
from ..index.read import Reader
from ..index.read.reviews import Reviewed
from ..notes.editing import add_removal
from ..notes.net_changes import NetEvent
from ..notes.promote import add_promotion
from ..plans.plan import Plan
from ..projects.loaded import Destination
from ..refresh import authorship
from ..text.display import count
from ..text.remedy import Remedy
from .items import Flag, ReviewItem


class ReviewAction(StrEnum):
    KEEP = "keep"
    REVERT = "revert"
    HUNKS = "hunks"
    EDIT = "edit"
    REMOVE = "remove"
    PROMOTE = "promote"
    SKIP = "skip"


class ReviewChoice(NamedTuple):
    item: ReviewItem
    action: ReviewAction
    content: bytes = b""  # the note's new text, after HUNKS or EDIT


def actions_for(item: ReviewItem) -> list[ReviewAction]:
    change = item.change
    is_there = change.event is not NetEvent.DELETED and change.after is not None
    is_a_note = is_there and change.file != MEMORY_INDEX and item.store.folder != item.store.root
    has_two_texts = change.event is not NetEvent.UNCHANGED or item.conflict is not None
    can_revert = has_two_texts and item.diff is not None
    possible = {
        ReviewAction.REVERT: can_revert,
        ReviewAction.HUNKS: can_revert and change.event is NetEvent.MODIFIED,
        ReviewAction.EDIT: is_there,
        ReviewAction.REMOVE: is_a_note,
        ReviewAction.PROMOTE: is_a_note,
    }
    return [action for action in ReviewAction if possible.get(action, True)]


def plan_choices(
    reader: Reader, choices: Sequence[ReviewChoice]
) -> tuple[Plan, list[ReviewChoice]]:
    """Also returns those left out because their note has changed since it was shown."""
    plan = Plan("")
    stale = [
        c for c in choices if c.action is not ReviewAction.KEEP and not _is_as_shown(plan, c.item)
    ]
    chosen = [choice for choice in choices if choice not in stale]
    for choice in stale:
        plan.seen.pop(_path(choice.item), None)
    # Whole texts first, since a removal edits MEMORY.md as the plan leaves it.
    for choice in sorted(chosen, key=_takes_a_line):
        _add(plan, reader, choice)
        plan.reviewed += choice.item.marks
    actions = (ReviewAction.REVERT if c.action is ReviewAction.HUNKS else c.action for c in chosen)
    tally = Counter(action for action in actions if action is not ReviewAction.KEEP)
    plan.summary = "Review: " + ", ".join(f"{a} {count(n, 'note')}" for a, n in tally.items())
    return plan, stale


def require_as_shown(item: ReviewItem) -> None:
    if not _is_as_shown(Plan(""), item):
        raise Failure(f"{item.change.file} has changed since it was shown", "Skip it for now.")


def mark_reviewed(marks: Sequence[Reviewed]) -> None:
    """For a review that changes no file."""
    from ..index.database import transaction
    from ..index.write import reviews

    with transaction() as connection:
        reviews.record(connection, marks)
    authorship.recount_now()


def _add(plan: Plan, reader: Reader, choice: ReviewChoice) -> None:
    item, action, content = choice
    store, change, path = item.store, item.change, _path(item)
    if action is ReviewAction.PROMOTE:
        add_promotion(plan, reader, store, change.file)
    elif _takes_a_line(choice):
        add_removal(plan, reader, Destination.of(store), change.file)
    elif action in (ReviewAction.HUNKS, ReviewAction.EDIT):
        plan.write(path, content)
    elif action is ReviewAction.REVERT and change.event is NetEvent.CREATED:
        plan.remove(path)
    elif action is ReviewAction.REVERT:
        old_path = f"{store.folder}/{change.old_file or change.file}"
        if old_path != path and plan.read(old_path) is not None:
            raise Failure(f"there is another {change.old_file} now", "Nothing was done.")
        # The client tells a note's age from its mtime.
        plan.write(old_path, change.before or b"", change.old_mtime_ns)
        if old_path != path:
            plan.remove(path)
    if Flag.SECRET in item.flags and action not in (ReviewAction.KEEP, ReviewAction.PROMOTE):
        kept = "ccmemd still keeps the version that held the secret. To erase it afterwards"
        plan.warn(Remedy(kept, ("forget", store.selector, change.file)))


def _takes_a_line(choice: ReviewChoice) -> bool:
    """Whether it removes a note together with its line in MEMORY.md."""
    is_new = choice.item.change.event is NetEvent.CREATED
    reverts_a_new_note = choice.action is ReviewAction.REVERT and is_new
    return (choice.action is ReviewAction.REMOVE or reverts_a_new_note) and (
        ReviewAction.REMOVE in actions_for(choice.item)
    )


def _is_as_shown(plan: Plan, item: ReviewItem) -> bool:
    """The plan remembers what it found, and `apply` checks that again."""
    shown = None if item.change.event is NetEvent.DELETED else item.change.after
    found = plan.found(_path(item))
    return (found.content if found else None) == shown


def _path(item: ReviewItem) -> str:
    return f"{item.store.folder}/{item.change.file}"
