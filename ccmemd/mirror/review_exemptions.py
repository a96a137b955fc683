"""Which arriving changes are no news to the user, and so do not wait in `review`."""

from ..claude import entries, notes
from ..claude.files import decode, encode
from ..notes.overflow import is_overflow_name
from ..notes.references import is_index
from ..notes.store_merge import StoreMerge
from .layout import Mark
from .store_exchange import StoreExchange


def exempt_files(store: StoreExchange, merged: StoreMerge, *, is_first: bool) -> set[str]:
    """The files that a first exchange brings, here or there, or that `note remove` changed."""
    files = merged.writes.keys() - {conflict.file for conflict in merged.conflicts}
    if is_first:
        return files
    lists = {file for file in files if is_index(file) or is_overflow_name(file)}
    added = (files - store.ours.keys()) | lists
    exempt = {file for file in added if store.remote.is_marked(file, Mark.FIRST)}
    deleted = {file for file in files if merged.writes[file].content is None}
    retired = {file for file in deleted if store.remote.is_marked(file, Mark.RETIRED)}
    if not retired:
        return exempt
    for file in lists:
        if merged.writes[file].content == _without(store, file, retired):
            exempt.add(file)
    return exempt | retired


def _without(store: StoreExchange, index: str, retired: set[str]) -> bytes:
    """A list of notes as it is here, with the entries of the retired notes taken out."""
    text = decode(store.local.texts.get(index, b""))
    directory = entries.Directory(store.ours.keys(), (store.pairing.folder,))
    for file in sorted(retired):
        directory.learn_name(file, notes.parse(decode(store.local.texts.get(file, b""))).name)
    return encode(entries.without_entries(text, retired, directory))
