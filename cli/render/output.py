"""Everything a command prints goes through here, so that other people's text stays text.

A rich table costs a millisecond a row, so rich does only the measuring, styling and progress.
"""

import contextlib
import functools
import json
import os
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ccmemd.classify.verdict import Status
from ccmemd.errors import Failure, explain, is_from_below
from ccmemd.text.display import printable
from ccmemd.text.remedy import Advice, Remedy

STATUS_STYLES: dict[str, str] = {
    Status.EXISTING: "green",
    Status.ORPHANED: "red",
    Status.UNRESOLVED: "yellow",
    Status.REMOVED: "dim",
}
_GAP = 2
_WHOLE_WORDS: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}
_PROGRESS_AFTER = 1.0


class Styled(NamedTuple):
    text: str
    style: str  # in rich's words: "bold red", "dim"


Part = str | Styled


def command(text: Advice) -> Styled:
    """A command, styled as something to type."""
    return Styled(text if isinstance(text, str) else text.typed, "cyan")


def status_word(status: str) -> Styled:
    return Styled(status, STATUS_STYLES.get(status, ""))


def say(*parts: Part) -> None:
    """Print one line, never broken, so that a path or a command in it can be copied."""
    print_document("".join(map(_render, parts)) + "\n")


def paragraph(text: str, indent: str = "", style: str = "") -> None:
    """Print prose, broken between words at the terminal's width."""
    import textwrap

    room = max(20, min(width(), 100) - len(indent))
    for line in textwrap.wrap(printable(text), room, **_WHOLE_WORDS):
        say(indent, Styled(line, style))


def advise(
    advice: Advice,
    indent: str = "",
    *,
    opening: str = "",
    style: str = "",
    mask: Callable[[str], str] = str,
) -> None:
    """Print a remedy's sentence, then its command on a line of its own, to be copied."""
    remedy = Remedy.of(advice)
    paragraph(mask(opening + remedy.introduction), indent, style)
    if remedy.command:
        say(indent or "  ", command(mask(remedy.typed)))


def table(
    header: Sequence[str],
    rows: Iterable[Sequence[Part]],
    *,
    right: Collection[int] = (),
    indent: str = "",
    shorten: Mapping[int, Callable[[str, int], str]] | None = None,
    page: int | None = None,
    narrowest: int = 12,
) -> None:
    """Print aligned columns. A cell that does not fit moves to the next line.

    Only the columns in `shorten` are cut, to fit the `page` (by default the terminal's width).
    """
    body = [list(row) for row in rows]
    if header:
        body.insert(0, [Styled(name, "bold") for name in header])
    if shorten and body:
        _share_room(body, shorten, (page or width()) - len(indent), narrowest)
    sizes = [[_cells(cell) for cell in row] for row in body]
    room = width() - len(indent)
    widths = [max(column) for column in zip(*sizes, strict=True)]
    if sum(widths) + _GAP * (len(widths) - 1) > room:
        widths = [min(one, room // 2) for one in widths]
    lines = []
    for row, row_sizes in zip(body, sizes, strict=True):
        line = indent
        used = 0
        start = 0
        wrapped = False
        for column, (cell, size) in enumerate(zip(row, row_sizes, strict=True)):
            at = start + (max(0, widths[column] - size) if column in right else 0)
            start += widths[column] + _GAP
            if not size:
                continue
            at = used + _GAP if wrapped else at
            if used and (at <= used or at + size > room):
                lines.append(line)
                wrapped = at + size > room
                line = indent
                used = 0
                at = _GAP if wrapped else at
            line = line + " " * (at - used) + _render(cell)
            used = at + size
        lines.append(line)
    print_document("".join(line + "\n" for line in lines))


def fits(rows: Sequence[Sequence[Part]]) -> bool:
    """Whether a table of them has room for each row on one line, uncut."""
    return width() == sys.maxsize or sum(w + _GAP for w in _widths(rows)) - _GAP <= width()


def _share_room(
    rows: list[list[Part]], shorten: Mapping[int, Callable[[str, int], str]], page: int, least: int
) -> None:
    """Cut the columns in `shorten` to the room that the others leave.

    Each of them gets a larger share than the one before it, and passes on what it does not need.
    """
    widths = _widths(rows)
    room = page + _GAP - sum(_GAP + (0 if n in shorten else w) for n, w in enumerate(widths))
    shares = {column: 2 + place for place, column in enumerate(shorten)}
    for column in sorted(shorten, key=lambda n: widths[n] / shares[n]):
        fair = room * shares[column] // sum(shares.values())
        given = min(widths[column], max(least, fair))
        room -= given
        del shares[column]
        for row in rows:
            text = row[column]
            if isinstance(text, str):
                row[column] = shorten[column](text, given)


def _widths(rows: Sequence[Sequence[Part]]) -> list[int]:
    return [max(map(_cells, column)) for column in zip(*rows, strict=True)]


def cut_end(text: str, room: int) -> str:
    text = printable(text)
    if _cells(text) <= room:
        return text
    text = text[:room]
    while text and _cells(text) >= room:
        text = text[:-1]
    return f"{text.rstrip()}…"


def cut_middle(text: str, room: int, *, start: int | None = None) -> str:
    """A text cut to fit. The end of a path says most, so its start gets only a quarter."""
    text = printable(text)
    if _cells(text) <= room:
        return text
    head = text[: room // 4 if start is None else start]
    tail = text[-room:]
    while _cells(head) > room // 4:
        head = head[:-1]
    while tail and _cells(f"{head}…{tail}") > room:
        tail = tail[1:]
    return f"{head}…{tail if head else tail.lstrip('/')}"


cut_start: Callable[[str, int], str] = functools.partial(cut_middle, start=0)


def print_json(value: object) -> None:
    """Print JSON in ASCII, so that any byte of a file name survives. A terminal gets indents."""
    print_document(json.dumps(value, indent=2 if sys.stdout.isatty() else None) + "\n")


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


def complain(cause: str, *advice: Advice) -> None:
    """Print an error and its advice. An indented line is one to copy, and is never broken."""
    import textwrap

    lines = [f"ccmemd: {cause}"]
    for remedy in map(Remedy.of, advice):
        lines += [remedy.introduction, f"  {remedy.typed}" if remedy.command else ""]
    for line in filter(None, lines):
        if sys.stderr.isatty() and not line.startswith(" "):
            for part in textwrap.wrap(printable(line), width(), **_WHOLE_WORDS):
                warn(part)
        else:
            warn(line)


def complain_of(error: Exception) -> None:
    if isinstance(error, Failure):
        complain(error.cause, *error.advice)
    elif is_from_below(error):
        complain(explain(error))
    else:
        remedy = "This is a bug. Run it again with CCMEMD_DEBUG=1 to see where."
        complain(f"{type(error).__name__}: {explain(error)}", remedy)


@contextlib.contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function of done and total. A bar appears on a terminal once the work is long."""
    began = time.monotonic()
    with contextlib.ExitStack() as stack:

        @functools.cache
        def bar() -> Callable[..., None]:
            from rich.console import Console
            from rich.progress import Progress

            shown = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
            return functools.partial(shown.update, shown.add_task(description))

        def report(done: int, total: int) -> None:
            if time.monotonic() - began > _PROGRESS_AFTER and sys.stderr.isatty():
                bar()(completed=done, total=total or None)

        yield report


@functools.cache
def width() -> int:
    """The width of the terminal. It is unbounded for a pipe, where a row must stay one line."""
    columns = os.environ.get("COLUMNS", "")
    if columns.isdecimal() and int(columns):
        return int(columns)
    return (os.get_terminal_size().columns or 80) if sys.stdout.isatty() else sys.maxsize


@functools.cache
def _in_colour() -> bool:
    wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return wanted and (sys.stdout.isatty() or bool(os.environ.get("FORCE_COLOR")))


def _render(part: Part) -> str:
    if isinstance(part, str):
        return printable(part)
    if not part.style or not _in_colour():
        return printable(part.text)
    from rich.style import Style

    return Style.parse(part.style).render(printable(part.text))


def _cells(part: Part) -> int:
    text = printable(part if isinstance(part, str) else part.text)
    # Measuring takes an import that `status` would feel, and our own signs are one cell wide.
    if text.isascii() or text.replace("≥", "").replace("…", "").isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def print_document(text: str) -> None:
    """Print text that the caller has already made safe for its own format."""
    sys.stdout.buffer.write(text.encode("utf-8", "surrogateescape"))
    if sys.stdout.line_buffering:
        sys.stdout.flush()
