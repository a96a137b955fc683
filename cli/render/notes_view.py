"""Notes as a person reads them."""

import itertools

from ccmemd.claude.notes import TYPES
from ccmemd.claude.text_file import without_mark
from ccmemd.notes.reading import DescribedNote, ShownNote
from ccmemd.text import display, times

from . import output
from .masking import masked
from .output import Styled


def show_list(notes: list[DescribedNote]) -> None:
    for store, own in itertools.groupby(notes, lambda note: note.store):
        output.say(Styled(masked(store.label), "bold"))
        rows = [
            (masked(n.file), _type(n), times.ago(n.modified_at), masked(n.description or n.title))
            for n in own
        ]
        header = ("NOTE", "TYPE", "WRITTEN", "ABOUT")
        output.table(header, rows, indent="  ", shorten={3: output.cut_end}, narrowest=20)
        output.say()
    output.say(display.count(len(notes), "note"))


def show_text(shown: ShownNote) -> None:
    """Print a note. Only its text goes to stdout, so that it can be piped."""
    if not shown.is_current:
        note = shown.note
        when = times.local(note.modified_at)
        output.warn(masked(f"{note.file} as it was on {when} ({note.version}), not as it is now:"))
    for line in without_mark(masked(shown.text)).removesuffix("\n").split("\n"):
        cells = line.removesuffix("\r").split("\t")
        output.print_document("\t".join(map(display.printable, cells)) + "\n")


def _type(note: DescribedNote) -> str:
    """The type to show. An unknown one is hidden: its lower case could disguise a secret."""
    if not note.type:
        return ""
    return note.type if note.type in TYPES else "other"
