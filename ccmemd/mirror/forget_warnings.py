"""Warning `forget` of what the repository and our clone of it still hold."""

import os
from collections.abc import Callable, Collection

from ..claude.files import LARGEST_KEPT, decode, read_or_none, read_regular
from ..errors import Failure
from ..text.display import count, short_path
from ..text.remedy import Remedy
from . import state as states
from .clone import Clone, blob_id, clone_folder
from .layout import notes_path
from .state import MirrorState, Pairing
from .transport import shown_url

_CountVersions = Callable[[MirrorState, Clone], int]
_IsForgotten = Callable[[str, str, bytes], bool]  # given a store's folder, a note and its text


def of_text(is_in: Callable[[str], bool]) -> list[Remedy]:
    """Warnings of the places in the mirror that still hold a text."""

    def count_versions(state: MirrorState, clone: Clone) -> int:
        return sum(is_in(decode(content)) for content in clone.blobs(2 * LARGEST_KEPT))

    return _warnings(count_versions, lambda folder, file, text: is_in(decode(text)))


def of_notes(folders: Collection[str], files: Collection[str] | None) -> list[Remedy]:
    """Warnings of what the mirror still holds of these notes, or of all notes of the stores."""

    def is_meant(file: str) -> bool:
        return files is None or file in files

    def text_that_stays(pairing: Pairing, file: str) -> str | None:
        """A named note's present text. If a secret was taken out, only that may have been sent."""
        content = read_or_none(f"{pairing.folder}/{file}") if files else None
        return None if content is None else blob_id(content)

    def count_versions(state: MirrorState, clone: Clone) -> int:
        versions: set[str | None] = set()
        for key, pairing in state.pairings.items():
            if pairing.folder not in folders or not state.fetched:
                continue
            for path in map(notes_path, (key, *pairing.joined)):
                for file, blobs in clone.versions(state.fetched, path).items():
                    if is_meant(file):
                        versions.update(set(blobs) - {text_that_stays(pairing, file)})
            for name, conflict in pairing.conflicts.items():
                if is_meant(conflict.file):
                    versions.add(name)
        return len(versions - {None})

    return _warnings(count_versions, lambda folder, file, _: folder in folders and is_meant(file))


def _warnings(count_versions: _CountVersions, is_forgotten: _IsForgotten) -> list[Remedy]:
    if not states.exists():
        return []
    try:
        state = states.load()
        with Clone() as clone:
            versions = count_versions(state, clone) if os.path.isdir(clone.folder) else 0
    except Failure as failure:
        return [Remedy(f"The mirror's repository may still hold it ({failure.cause}).")]
    found = []
    if versions:
        sentence = (
            f"The mirror's repository, {short_path(shown_url(state.url))}, still holds "
            f"{count(versions, 'version')} in its files or its history. So do its clones: "
            f"{short_path(clone_folder())} here, and one on each other machine. Replace the "
            "repository, or rewrite its history if you have not yet. To delete a machine's clone"
        )
        found.append(Remedy(sentence, ("mirror", "stop")))
    for pairing in state.pairings.values():
        for name in pairing.unsent:
            file = pairing.conflicts[name].file
            other = states.other_text_file(name)
            if os.path.exists(other) and is_forgotten(pairing.folder, file, read_regular(other)):
                sentence = f"The other text of a conflict in {pairing.label} holds it. To drop that"
                found.append(Remedy(sentence, ("mirror", "settle", pairing.folder, name)))
    return found
