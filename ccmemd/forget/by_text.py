"""Working out what `forget --text` will erase, in every store."""

import os
from typing import NamedTuple

from ..errors import Failure
from ..index.read.reader import Reader
from ..notes.editing import name_for, slug
from ..notes.references import decode
from ..text.display import count, named, printable, short_path
from .by_note import consequences, living_files

_SHORTEST = 4  # characters
_SHORTEST_SLUG = 8  # without its punctuation, a shorter text may be a common word


class TextErasure(NamedTuple):
    summary: str
    spellings: set[str]
    living: set[tuple[str, str]]
    remarks: list[str]
    warnings: list[str]

    def is_in(self, text: str) -> bool:
        plain = _plain(text)
        return any(spelling in plain for spelling in self.spellings)

    def erases_name(self, folder: str, file: str, event_id: float) -> bool:
        return self.is_in(file) and (folder, file) not in self.living

    def erases_path(self, path: str) -> bool:
        return self.is_in(path)


def plan_text_erasure(reader: Reader, texts: list[str]) -> TextErasure:
    if any(len(_plain(text)) < _SHORTEST for text in texts):
        cause = f"a text to forget needs at least {_SHORTEST} characters"
        raise Failure(cause, "Nothing was erased.")
    # `note add` spells a note's first words in its file name.
    slugs = {spell(text) for text in texts for spell in (slug, name_for)}
    spellings = {*map(_plain, texts), *(one for one in slugs if len(one) >= _SHORTEST_SLUG)}
    summary = f"Forget {count(len(texts), 'text')} in every store"
    erasure = TextErasure(summary, spellings, living_files(reader), [], [])
    digests = {
        digest
        for (digest,) in reader.rows("SELECT digest FROM contents")
        if erasure.is_in(decode(reader.content(digest) or b""))
    }
    erasure.remarks.extend(consequences(len(digests)))
    _name_the_holders(reader, erasure, digests)
    return erasure


def _name_the_holders(reader: Reader, erasure: TextErasure, digests: set[str]) -> None:
    labels = {store.folder: store.label for store in reader.every_store()}

    def holders(table: str, column: str) -> list[tuple[str, str]]:
        found: dict[str, set[str]] = {}
        query = f"SELECT folder, t.{column}, digest FROM {table} t JOIN stores s ON s.id = store_id"
        for folder, file, digest in reader.rows(query):
            if file and (digest in digests or erasure.is_in(file)):
                label = labels.get(folder) or printable(short_path(folder))
                found.setdefault(label, set()).add(file)
        return [(label, _listed(erasure, files)) for label, files in sorted(found.items())]

    erasure.remarks.extend(f"In {at}: {files}" for at, files in holders("file_events", "file"))
    steps = reader.rows('SELECT path, "before", "after" FROM steps')
    held = (path for path, *sides in steps if digests & set(sides) or erasure.is_in(path))
    if paths := set(map(os.path.basename, held)):
        erasure.remarks.append(f"In undo data: {_listed(erasure, paths)}")
    for at, files in holders("files", "path"):
        erasure.warnings.append(
            f"{files} in {at}: still on disk with that text, and would be kept again by the next "
            "scan. Edit or delete it, then forget the text again."
        )
    paths = {
        path for (path,) in reader.rows("SELECT folder FROM stores UNION SELECT path FROM recorded")
    }
    if any(map(erasure.is_in, paths)):
        erasure.warnings.append("It is part of a store's or a workspace's path, and stays there.")


def _listed(erasure: TextErasure, files: set[str]) -> str:
    """The text is not printed, even where it is in a name."""
    hidden = sum(map(erasure.is_in, files))
    shown = [f"{count(hidden, 'file')} named after it"] * bool(hidden)
    return named(shown + sorted(file for file in files if not erasure.is_in(file)))


def _plain(text: str) -> str:
    """Letter case, line ends and indentation make no difference."""
    return " ".join(text.lower().split())
