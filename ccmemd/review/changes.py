"""The changes to show, each with its diff and what is worrying about it."""

from collections.abc import Iterator

from ..checks.lookups import Lookups
from ..claude import stamps
from ..claude.files import MEMORY_INDEX
from ..index.read import Reader, Store, reviews
from ..notes.clobbers import dropped_on_purpose, earlier_versions, is_clobber
from ..notes.gutting import has_shrunk
from ..notes.net_changes import NetChange, NetChanges, NetEvent
from ..plans.unified_diff import hunks
from ..secrets.gate import credentials_in
from .findings import MOST_CHECKED, with_findings
from .items import Flag, LostText, ReviewItem
from .lost_text import Interim, interim_versions, overwritten_version


def changes_in(
    reader: Reader, stores: list[Store], since: float | None, *, masked: bool
) -> Iterator[ReviewItem]:
    """The changes that wait in these stores or, with `since`, all from that time on."""
    net = NetChanges(reader, since)
    lookups = Lookups(reader)
    changed = reviews.stores_that_may_wait(reader) if since is None else None
    if changed is None:
        changed = reviews.stores_changed(reader, since or 0)
    shown_under = (net.standing_for(store) for store in stores if store.id in changed)
    by_store = [
        [_described(reader, store, change, masked) for change in net.of(store)]
        for store in {store.id: store for store in shown_under}.values()
    ]
    latest_first = sorted(filter(None, by_store), key=lambda own: -max(i.change.at for i in own))
    for place, items in enumerate(latest_first):
        yield from with_findings(lookups, items) if place < MOST_CHECKED else items


def _described(reader: Reader, store: Store, change: NetChange, masked: bool) -> ReviewItem:
    before = change.before
    after = change.after
    new_secrets = credentials_in(change.file, after or b"")
    old_secrets: set[str] = set()
    if change.event is not NetEvent.CREATED and (new_secrets or masked):
        old_secrets = credentials_in(change.old_file or change.file, before or b"")
    flags = {Flag.SECRET} if new_secrets - old_secrets else set()
    if before is None or after is None:
        return ReviewItem(store, change, None, list(flags))
    flags |= _losses(reader, store, change, before)
    lost = None
    version = _overwritten(reader, store, change)
    if version:
        flags |= {Flag.OVERWRITTEN, *_losses(reader, store, change, version.content)}
        lines = hunks(stamps.restamped(version.content, after), after, 0, masked=masked)
        lost = LostText(f"v{version.event.id}", [line for line in lines if line[0] == "-"])
    needs_masking = masked and bool(old_secrets or new_secrets)
    diff = hunks(stamps.restamped(before, after), after, masked=needs_masking)
    return ReviewItem(store, change, diff, [flag for flag in Flag if flag in flags], lost=lost)


def _losses(reader: Reader, store: Store, change: NetChange, earlier: bytes) -> set[Flag]:
    """The flags for what the note has lost since it held an earlier text."""
    now = change.after or b""
    flags = set()
    if change.file == MEMORY_INDEX and _is_clobbered(reader, store, earlier, now):
        flags.add(Flag.CLOBBERED)
    if change.event is not NetEvent.DELETED and has_shrunk(earlier, now):
        flags.add(Flag.SHRUNK)
    return flags


def _overwritten(reader: Reader, store: Store, change: NetChange) -> Interim | None:
    """The version whose text a later write replaced, unseen. For MEMORY.md, that is a clobber."""
    if change.event is NetEvent.DELETED:
        return None
    versions = interim_versions(reader, change)
    if change.file != MEMORY_INDEX:
        return overwritten_version(change, versions)
    now = change.after or b""
    in_the_diff = {*(change.before or b"").splitlines(), *now.splitlines()}
    for version in versions:
        has_more = not in_the_diff.issuperset(version.content.splitlines())
        if has_more and _is_clobbered(reader, store, version.content, now):
            return version
    return None


def _is_clobbered(reader: Reader, store: Store, before: bytes, after: bytes) -> bool:
    if set(before.splitlines()) <= set(after.splitlines()):
        return False
    digests = {file.file: file.digest for file in reader.files(store.id) if file.is_note}
    earlier = earlier_versions(reader, store)
    meant = dropped_on_purpose(reader, store, digests)
    return is_clobber(
        before, after, digests, lambda file: reader.content(digests.get(file)), earlier, meant
    )
