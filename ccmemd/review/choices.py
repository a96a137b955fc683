"""What can be done about an item, and the one plan that does all that was chosen."""

import functools
from collections import Counter
from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import NamedTuple

from ..claude import stamps
from ..claude.files import MEMORY_INDEX
from ..errors import Failure
from ..index.read import Reader
from ..notes.editing import add_removal
from ..notes.net_changes import NetEvent
from ..notes.promote import add_promotion
from ..plans import journal
from ..plans.plan import Plan
from ..plans.unified_diff import separate_hunks, with_hunks_reverted
from ..projects.loaded import Destination
from ..refresh import authorship
from ..text.display import count
from ..text.remedy import Remedy
from .items import Flag, ReviewItem
from .mirror_conflicts import settle_seen
from .note_lines import NoteLines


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


class ChosenPlan(NamedTuple):
    plan: Plan
    taken: list[ReviewChoice]
    stale: list[ReviewChoice]  # left out, because the note has changed since it was shown


def plan_choices(reader: Reader, choices: Sequence[ReviewChoice]) -> ChosenPlan:
    """The one plan for all that was chosen."""
    plan = Plan("")
    taken = []
    stale = []
    for choice in choices:
        if choice.action is ReviewAction.KEEP or _is_as_shown(plan, choice.item):
            taken.append(choice)
        else:
            stale.append(choice)
            plan.seen.pop(_path(choice.item), None)
    # Whole texts first, since a removal edits MEMORY.md as the plan leaves it.
    for choice in sorted(taken, key=_takes_a_line):
        _add(plan, reader, choice)
        plan.reviewed += choice.item.marks
    _let_lines_follow_notes(plan, reader, taken)
    plan.summary = _summary(taken)
    return ChosenPlan(plan, taken, stale)


def _let_lines_follow_notes(plan: Plan, reader: Reader, choices: list[ReviewChoice]) -> None:
    """Make what was chosen for a note decide its line in MEMORY.md too.

    A MEMORY.md that was edited by hand stays as it was written.
    """
    edited = {_path(one.item) for one in choices if one.action is ReviewAction.EDIT}
    stores = {choice.item.store.id: choice.item.store for choice in choices}
    lines_of = functools.cache(lambda store_id: NoteLines(plan, reader, stores[store_id]))
    for item, action, _ in choices:
        store = item.store
        change = item.change
        if action not in (ReviewAction.REVERT, ReviewAction.HUNKS) or item.conflict:
            continue
        if not store.kind.traits.has_memory_index or f"{store.folder}/{MEMORY_INDEX}" in edited:
            continue
        if change.file == MEMORY_INDEX:
            lines_of(store.id).after_reverting_the_index(change)
        elif change.event in (NetEvent.DELETED, NetEvent.RENAMED):
            lines_of(store.id).after_bringing_back(change)


def _summary(choices: list[ReviewChoice]) -> str:
    tally: Counter[ReviewAction] = Counter()
    for choice in choices:
        if choice.action is ReviewAction.HUNKS:
            tally[ReviewAction.REVERT] += 1
        elif choice.action is not ReviewAction.KEEP:
            tally[choice.action] += 1
    parts = (f"{action} {count(number, 'note')}" for action, number in tally.items())
    return "Review: " + ", ".join(parts)


def require_possible(choice: ReviewChoice) -> None:
    """Refuse a choice that could not be carried out, while another can still be made."""
    with Reader() as reader:
        journal.vetted(reader, plan_choices(reader, [choice]).plan)


def hunks_of(item: ReviewItem, *, masked: bool) -> list[list[str]]:
    """The parts of a change that can be reverted one by one."""
    return separate_hunks(*_sides(item), masked=masked)


def partly_reverted(item: ReviewItem, numbers: Collection[int]) -> bytes:
    """The note with those of `hunks_of` taken back."""
    return with_hunks_reverted(*_sides(item), numbers)


def _sides(item: ReviewItem) -> tuple[bytes, bytes]:
    after = item.change.after or b""
    return stamps.restamped(item.change.before or b"", after), after


def require_as_shown(item: ReviewItem) -> None:
    if not _is_as_shown(Plan(""), item):
        raise Failure(f"{item.change.file} has changed since it was shown", "Skip it for now.")


def mark_seen(items: Sequence[ReviewItem]) -> None:
    """End a review that changes no file."""
    from ..index.database import transaction
    from ..index.write import reviews

    with transaction() as connection:
        reviews.record(connection, [mark for item in items for mark in item.marks])
    authorship.recount_now()
    settle_seen(items)


def _add(plan: Plan, reader: Reader, choice: ReviewChoice) -> None:
    item, action, content = choice
    store = item.store
    change = item.change
    path = _path(item)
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
    is_a_removal = choice.action is ReviewAction.REMOVE or reverts_a_new_note
    return is_a_removal and ReviewAction.REMOVE in actions_for(choice.item)


def _is_as_shown(plan: Plan, item: ReviewItem) -> bool:
    """Whether the note is still as it was shown. `apply` will check that once more."""
    shown = None if item.change.event is NetEvent.DELETED else item.change.after
    found = plan.found(_path(item))
    return (found.content if found else None) == shown


def _path(item: ReviewItem) -> str:
    return f"{item.store.folder}/{item.change.file}"
