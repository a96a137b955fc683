"""Working out what `forget --text` will erase, in every store."""

import os

from ..claude.files import decode
from ..errors import Failure
from ..index.read import Reader, kept
from ..index.read.authors import prompt_texts
from ..notes.editing import name_for, slug
from ..text.display import count, named, printable, short_path
from .erasure import Erasure, versions_in_words

_SHORTEST = 4  # characters
_SHORTEST_SLUG = 8  # without its punctuation, a shorter text may be a common word


class TextErasure(Erasure):
    """The erasure of every version, prompt and name that holds one of some texts."""

    def __init__(self, reader: Reader, texts: list[str]) -> None:
        if any(len(_plain(text)) < _SHORTEST for text in texts):
            cause = f"a text to forget needs at least {_SHORTEST} characters"
            raise Failure(cause, "Nothing was erased.")
        self.spellings = set(map(_plain, texts))
        for text in texts:
            # `note add` spells a note's first words in its file name.
            slugs = (slug(text), name_for(text))
            self.spellings.update(one for one in slugs if len(one) >= _SHORTEST_SLUG)
        digests = set()
        for digest in kept.digests(reader):
            if self.is_in(decode(reader.content(digest) or b"")):
                digests.add(digest)
        summary = f"Forget {count(len(texts), 'text')} in every store"
        super().__init__(reader, summary, versions_in_words(len(digests)))
        _name_the_holders(reader, self, digests)

    def is_in(self, text: str) -> bool:
        plain = _plain(text)
        return any(spelling in plain for spelling in self.spellings)

    def erases_name(self, folder: str, file: str, event_id: float) -> bool:
        return self.is_in(file) and (folder, file) not in self.living

    def erases_path(self, path: str) -> bool:
        return self.is_in(path)

    def without_names(self, summary: str) -> str:
        return f"{summary.split()[0]} (the rest is forgotten)" if self.is_in(summary) else summary


def _name_the_holders(reader: Reader, erasure: TextErasure, digests: set[str]) -> None:
    labels = {store.folder: store.label for store in reader.every_store()}

    def holders(among: list[kept.Holder]) -> list[tuple[str, str]]:
        found: dict[str, set[str]] = {}
        for folder, _, file, digest, _ in among:
            if digest in digests or erasure.is_in(file):
                label = labels.get(folder) or printable(short_path(folder))
                found.setdefault(label, set()).add(file)
        return [(label, _listed(erasure, files)) for label, files in sorted(found.items())]

    for label, files in holders(kept.versions(reader)):
        erasure.remarks.append(f"In {label}: {files}")
    prompts = sum(map(erasure.is_in, prompt_texts(reader)))
    if prompts:
        erasure.remarks.append(f"In {count(prompts, 'kept prompt')}, or its session's title")
    in_undo_data = {
        os.path.basename(path)
        for path, digest in kept.undo_data(reader)
        if digest in digests or erasure.is_in(path)
    }
    if in_undo_data:
        erasure.remarks.append(f"In undo data: {_listed(erasure, in_undo_data)}")
    for label, files in holders(kept.on_disk(reader)):
        erasure.warn(
            f"{files} in {label}: still on disk with that text, and would be kept again by the "
            "next scan. Edit or delete it, then forget the text again."
        )
    if any(map(erasure.is_in, kept.folder_paths(reader))):
        erasure.warn("It is part of a store's or a workspace's path, and stays there.")


def _listed(erasure: TextErasure, files: set[str]) -> str:
    """The files' names in words, with those that hold the text only counted."""
    hidden = sum(map(erasure.is_in, files))
    shown = sorted(file for file in files if not erasure.is_in(file))
    if hidden:
        shown.insert(0, f"{count(hidden, 'file')} named after it")
    return named(shown)


def _plain(text: str) -> str:
    """The text in a form in which case, line ends and indentation make no difference."""
    return " ".join(text.lower().split())
