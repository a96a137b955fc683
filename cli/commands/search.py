"""`search`."""

from typing import Annotated

import typer

from ccmemd.claude.notes import TYPES
from ccmemd.projects.naming import find_store
from ccmemd.refresh import opening
from ccmemd.search import hits as searching
from ccmemd.search.hits import Hit
from ccmemd.search.snippets import Snippet
from ccmemd.text import times
from ccmemd.text.display import shell_word

from .. import options
from ..render import output

_INDENT = "  "


def search(
    words: Annotated[list[str], typer.Argument(metavar="WORDS", help="All of them must occur.")],
    store: Annotated[str | None, options.store_option("Only this store.")] = None,
    note_type: str | None = options.text(
        "--type", "TYPE", "Only user, feedback, project or reference."
    ),
    deleted: bool = options.flag("--deleted", "Deleted notes too."),
    limit: Annotated[
        int, typer.Option("--limit", "-n", min=0, metavar="N", help="At most this many; 0 for all.")
    ] = 20,
    as_json: options.Json = False,
    cached: options.Cached = False,
) -> None:
    """Search the notes of every store, orphaned ones and Codex's too, best first.

    Quotes, hyphens and AND are plain text. Put -- before a word that looks like an option.
    Secrets are redacted from what is shown.

    Examples:
      ccmemd search staging database
      ccmemd search pnpm --type feedback --store my-app
      ccmemd search 部署 --deleted
      ccmemd search -- --no-verify
    """
    if not "".join(words).strip():
        raise typer.BadParameter("give at least one word to look for", param_hint="WORDS")
    with opening.open_index(cached=cached) as reader:
        hits, has_more = searching.search(
            reader,
            words,
            store=None if store is None else find_store(reader, store, options.here()),
            note_type=note_type,
            deleted=deleted,
            limit=limit or None,
        )
    if as_json:
        output.print_json([hit.as_json() for hit in hits])
    elif hits:
        for number, hit in enumerate(hits):
            if number:
                output.say()
            _show(hit)
    elif note_type and note_type.lower() not in TYPES:
        output.paragraph(f"No note of that type matches. The usual types are {', '.join(TYPES)}.")
    else:
        wider = "" if deleted else " Add --deleted to look in deleted notes too."
        output.say(f"No note{' of that type' if note_type else ''} matches.{wider}")
    if has_more:
        output.warn(f"These are the best {limit}. Pass --limit 0 for all.")


def _show(hit: "Hit") -> None:
    facts = [hit.type] if hit.type in TYPES else []
    facts.append(times.ago(hit.modified_at))
    about: list[output.Part] = [output.Styled("  " + " · ".join(map(str, facts)), "dim")]
    if hit.deleted_at is not None:
        about.append(output.Styled(f"  deleted {times.ago(hit.deleted_at)}", "red"))
    elif hit.store and not hit.store.exists:
        about += ["  ", output.status_word(hit.store.status)]
    output.say(
        hit.store.label if hit.store else "Codex", "  ", output.Styled(hit.file, "bold"), *about
    )
    _show_snippet(hit.snippet)
    if hit.store and hit.deleted_at is not None:
        restore = f"ccmemd restore {hit.store.argument} {shell_word(hit.file)}"
        output.say(_INDENT, output.command(restore))


def _show_snippet(snippet: "Snippet") -> None:
    """Broken between words at the terminal's width, with the highlights kept."""
    from rich.cells import chop_cells

    text, start = snippet.text, 0
    room = max(20, min(output.width(), 1000) - len(_INDENT))
    while start < len(text):
        # Measured in cells, since a Chinese character takes two.
        end = start + len(chop_cells(text[start:], room)[0])
        if end < len(text) and (space := text.rfind(" ", max(start + 1, end - 20), end + 1)) > 0:
            end = space
        pieces = snippet.part(start, end).pieces()
        output.say(_INDENT, *(output.Styled(piece, "bold yellow" * hit) for piece, hit in pieces))
        start = end + text.startswith(" ", end)
