"""The `search` command, which finds words in the notes of every store."""

from typing import Annotated

import typer

from ccmemd.projects.exclusion_refusals import require_included
from ccmemd.projects.naming import find_store
from ccmemd.refresh import opening
from ccmemd.search import hits as searching

from .. import options
from ..render import masking, output, search_view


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
        chosen = None if store is None else find_store(reader, store, options.here())
        if chosen:
            require_included(chosen, "searched")
        hits, has_more = searching.search(
            reader,
            words,
            store=chosen,
            note_type=note_type,
            deleted=deleted,
            limit=limit or None,
        )
    if as_json:
        masking.print_json([hit.as_json() for hit in hits])
    elif hits:
        search_view.print_hits(hits)
    else:
        search_view.print_no_hits(note_type, deleted=deleted)
    if has_more:
        output.warn(f"These are the best {limit}. Pass --limit 0 for all.")
