"""What forgetting a note, a text and a session have in common."""

import re
from collections.abc import Iterable

from ..index import backups
from ..index.read import Reader, kept
from ..locations import index_file
from ..text.display import count
from ..text.remedy import Advice, Remedy


class Erasure:
    """What `forget` will erase, and what it cannot. Making one changes nothing."""

    def __init__(self, reader: Reader, summary: str, erased: str) -> None:
        """`erased` says in words what goes."""
        self.summary = summary
        # The folder and the name of each note that the last scan found.
        self.living = {(holder.folder, holder.file) for holder in kept.on_disk(reader)}
        self.turn_keys: set[str] = set()  # of the turns of conversations that go too
        self.warnings: list[Remedy] = []
        self.remarks: list[Advice] = [
            f"This erases {erased}. It cannot be undone, and no file of Claude Code's is touched."
        ]
        if backups.set_aside(index_file()):
            self.remarks.append("Damaged indexes that were set aside are deleted whole.")

    def warn(self, sentence: str, command: tuple[str, ...] = ()) -> None:
        self.warnings.append(Remedy(sentence, command))


def versions_in_words(number: int) -> str:
    places = "the index, its backups, search tables and undo data"
    return f"{count(number, 'kept version')} from {places}"


def without_note_names(summary: str, names: Iterable[str]) -> str:
    """An operation's title without these notes' names."""
    for name in names:
        if name in summary:
            summary = re.sub(rf"(?<= ){re.escape(name)}(?= |$)", "a forgotten note", summary)
    return summary
