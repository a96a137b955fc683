"""What forgetting a note and forgetting a text have in common."""

from ..index import backups
from ..index.read import Reader, kept
from ..locations import index_file
from ..text.display import count
from ..text.remedy import Advice, Remedy


class Erasure:
    """What `forget` will erase, and what it cannot. Making one changes nothing."""

    def __init__(self, reader: Reader, summary: str, erased: int | str) -> None:
        """`erased` is a number of kept versions, or else says what goes."""
        if isinstance(erased, int):
            places = "the index, its backups, search tables and undo data"
            erased = f"{count(erased, 'kept version')} from {places}"
        self.summary = summary
        self.living = {(holder.folder, holder.file) for holder in kept.on_disk(reader)}
        self.warnings: list[Remedy] = []
        self.remarks: list[Advice] = [
            f"This erases {erased}. It cannot be undone, and no file of Claude Code's is touched."
        ]
        if backups.set_aside(index_file()):
            self.remarks.append("Damaged indexes that were set aside are deleted whole.")

    def warn(self, sentence: str, *command: str) -> None:
        self.warnings.append(Remedy(sentence, command))
