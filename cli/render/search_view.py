"""The hits of `search`: a line about each note, and its snippet with the words highlighted."""

from ccmemd.claude.notes import TYPES
from ccmemd.search.hits import Hit
from ccmemd.search.snippets import Snippet
from ccmemd.text import times
from ccmemd.text.display import shell_word

from . import output
from .masking import masked
from .output import Styled

_INDENT = "  "
_LONGEST_WORD = 20  # a longer one is broken where the line ends


def print_hits(hits: list[Hit]) -> None:
    for number, hit in enumerate(hits):
        if number:
            output.say()
        _print_heading(hit)
        _print_snippet(hit.snippet)
        if hit.store and hit.deleted_at is not None:
            restore = f"ccmemd restore {hit.store.argument} {shell_word(hit.file)}"
            output.say(_INDENT, output.command(masked(restore)))


def print_no_hits(note_type: str | None, *, deleted: bool) -> None:
    if note_type and note_type.lower() not in TYPES:
        output.paragraph(f"No note of that type matches. The usual types are {', '.join(TYPES)}.")
        return
    message = "No note of that type matches." if note_type else "No note matches."
    output.say(message if deleted else f"{message} Add --deleted to look in deleted notes too.")


def _print_heading(hit: Hit) -> None:
    age = times.ago(hit.modified_at)
    facts = f"{hit.type} · {age}" if hit.type in TYPES else age
    place = hit.store.label if hit.store else "Codex"
    name = masked(hit.file)
    parts: list[output.Part] = [place, "  ", Styled(name, "bold"), Styled(f"  {facts}", "dim")]
    if hit.deleted_at is not None:
        parts.append(Styled(f"  deleted {times.ago(hit.deleted_at)}", "red"))
    elif hit.store and not hit.store.exists:
        parts += ["  ", output.status_word(hit.store.status)]
    output.say(*parts)


def _print_snippet(snippet: Snippet) -> None:
    """Print it broken between words at the terminal's width, with the highlights kept."""
    room = max(20, min(output.width(), 1000) - len(_INDENT))
    start = 0
    while start < len(snippet.text):
        end = _end_of_line(snippet.text, start, room)
        pieces = snippet.part(start, end).pieces()
        styled = [Styled(piece, "bold yellow" if is_match else "") for piece, is_match in pieces]
        output.say(_INDENT, *styled)
        start = end + 1 if snippet.text.startswith(" ", end) else end


def _end_of_line(text: str, start: int, room: int) -> int:
    from rich.cells import chop_cells

    # Measured in cells, since a Chinese character takes two.
    end = start + len(chop_cells(text[start:], room)[0])
    space = text.rfind(" ", max(start + 1, end - _LONGEST_WORD), end + 1)
    return space if end < len(text) and space > 0 else end
