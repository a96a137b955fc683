"""Which findings of `check` each change made, and which it answered."""

from collections.abc import Collection, Iterator, Sequence

from ..checks import running
from ..checks.checked_store import CheckedStore
from ..checks.draft_store import DraftStore
from ..checks.findings import Aspect, Check, Finding, standing
from ..checks.lookups import Lookups
from ..claude.files import MEMORY_INDEX
from ..index.read import Store
from ..notes.net_changes import NetChange, NetEvent
from ..plans.plan import Plan
from .items import Flag, ReviewItem

MOST_CHECKED = 25  # stores in one review, since each is read whole
# A note has these for what MEMORY.md says, whether or not the note changed.
_OF_ENTRIES = ("unindexed", "lost-entry")


def with_findings(lookups: Lookups, items: list[ReviewItem]) -> list[ReviewItem]:
    """A store's changes, each with the findings that came or went with it.

    The store is checked twice, as it is and without all these changes. Checking it once for each
    change would cost the square of its size.
    """
    store = items[0].store
    changes = {item.change.file: item.change for item in items if item.diff is not None}
    if not changes or store.is_removed:
        return [item._replace(makes=(), answers=()) for item in items]
    new_names = {one.old_file: one.file for one in changes.values() if one.old_file}
    present = CheckedStore(store, lookups)
    past = _without(lookups, store, changes.values())
    files = {*changes, *new_names}
    present.differences = {file: past.text(file) or "" for file in files}
    past.differences = {file: present.text(file) or "" for file in files}
    checks = running.every_check()
    if store.is_orphaned:
        checks = tuple(running.for_orphans(checks))
    now = _findings(present, checks)
    if _has_stopped_early(now):  # a second look would wait for git again, and in vain
        checks = tuple(check for check in checks if not check.code.startswith("stale-"))
    before = _findings(past, checks)
    if _has_stopped_early(now) or _has_stopped_early(before):
        # The two looks have read different stretches of the history, so they cannot be compared.
        now = [finding for finding in now if not finding.code.startswith("stale-")]
        before = [finding for finding in before if not finding.code.startswith("stale-")]
    made = _by_change(present, _only_in(now, before, new_names), changes, new_names)
    answered = _by_change(past, _only_in(before, now, new_names), changes, new_names)
    told = []
    for item in items:
        own = made.get(item.change.file, [])
        secrets = [finding for finding in own if finding.code == "secret"]
        flags = item.flags
        if secrets and not standing(secrets):
            flags = [flag for flag in flags if flag is not Flag.SECRET]
        gone = standing(answered.get(item.change.file, []))
        told.append(item._replace(flags=flags, makes=standing(own), answers=gone))
    return told


def _without(lookups: Lookups, store: Store, changes: Collection[NetChange]) -> DraftStore:
    """The store as it would be if these changes were taken back."""
    draft = DraftStore(store, lookups, Plan(""))
    for change in changes:
        if change.event is NetEvent.CREATED or change.old_file:
            draft.put(change.file, None, "")
    for change in changes:
        if change.event is not NetEvent.CREATED:
            draft.put(change.old_file or change.file, change.before, "", change.old_mtime_ns)
    return draft


def _has_stopped_early(findings: list[Finding]) -> bool:
    return any(finding.code == "stale-incomplete" for finding in findings)


def _findings(checked: CheckedStore, checks: Sequence[Check]) -> list[Finding]:
    steps = running.check_notes(checked, checks)
    return running.as_findings(checked, (result for step in steps for result in step))


def _only_in(
    findings: list[Finding], others: list[Finding], new_names: dict[str, str]
) -> Iterator[Finding]:
    def identity(finding: Finding) -> tuple[str, frozenset[str], str]:
        names = frozenset(new_names.get(name, name) for name in finding.names)
        code = _OF_ENTRIES[0] if finding.code in _OF_ENTRIES else finding.code
        # An overflow that has grown or shrunk is neither made nor answered.
        is_one_of_many = finding.check.aspect is Aspect.NOTE or finding.check.of_pairs
        return code, names, finding.cause if is_one_of_many else ""

    known = set(map(identity, others))
    return (finding for finding in findings if identity(finding) not in known)


def _by_change(
    checked: CheckedStore,
    findings: Iterator[Finding],
    changed: Collection[str],
    new_names: dict[str, str],
) -> dict[str, list[Finding]]:
    """Each finding under the changed note that accounts for it best, if any does."""
    by_file: dict[str, list[Finding]] = {}
    for finding in findings:
        suspects = [new_names.get(name, name) for name in _suspects(checked, finding)]
        file = next((name for name in suspects if name in changed), None)
        if file:
            by_file.setdefault(file, []).append(finding)
    return by_file


def _suspects(checked: CheckedStore, finding: Finding) -> Sequence[str]:
    if finding.code == "dead-link":  # the note that went or came, before the list that names it
        return finding.names[::-1]
    if finding.check.of_pairs and _is_on_an_unchanged_line(checked, finding):
        return finding.names[::-1]
    if finding.code == "lost-entry":
        return (MEMORY_INDEX,)
    return (*finding.names, MEMORY_INDEX) if finding.code in _OF_ENTRIES else finding.names


def _is_on_an_unchanged_line(checked: CheckedStore, finding: Finding) -> bool:
    lines = (checked.text(finding.file) or "").split("\n")
    other_text = (checked.differences or {}).get(finding.file, "")
    return lines[finding.line - 1] in other_text.split("\n")
