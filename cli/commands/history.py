"""The `history` and `log` commands, which list stores' statuses and notes' changes over time."""

import json
import sys
from typing import Annotated

import typer

from ccmemd.projects.history import spans_of
from ccmemd.projects.naming import find_store
from ccmemd.refresh import change_log, opening
from ccmemd.refresh.opening_with_authors import open_with_authors

from .. import options
from ..render import log_view, output
from ..render.store_view import span_row


def history(
    store: options.StoreOrAll = None, as_json: options.Json = False, cached: options.Cached = False
) -> None:
    """List each unbroken run of one status, oldest first.

    Examples:
      ccmemd history
      ccmemd history ~/src/my-app --json
    """
    with opening.open_index(cached=cached) as reader:
        chosen = None if store is None else find_store(reader, store, options.here())
        spans = spans_of(reader, chosen) if chosen else reader.spans()
        labels = change_log.store_labels(reader)
    if as_json:
        output.print_json([span.as_json() for span in spans])
    elif spans:
        rows = [[*span_row(span), labels[span.store_id]] for span in spans]
        output.table(["Since", "For", "Status", "Reason", "Store"], rows)
    else:
        output.say("No store has been seen yet.")


def log(
    store: options.StoreOrAll = None,
    since: float | None = options.moment("--since", "Only changes since then: 7d, or a date."),
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Keep printing; with --json, an object a line.")
    ] = False,
    as_json: options.Json = False,
    cached: options.Cached = False,
) -> None:
    """List the changes to notes, oldest first, each with its version.

    A change marked "by scan" or * was not seen as it happened: its time is when it was found.
    A narrow terminal shortens names, and a pipe never does.

    Examples:
      ccmemd log --since 7d
      ccmemd log my-app --follow
    """
    with open_with_authors(cached=cached) as reader:
        chosen = None if store is None else find_store(reader, store, options.here())
        changes = [] if follow else change_log.read(reader, chosen, since or 0)
    if follow:
        for latest in change_log.follow(chosen, since or 0, may_scan=not cached):
            _print_latest(latest, as_json=as_json)
    elif as_json:
        output.print_json([change.as_json() for change in changes])
    elif changes:
        log_view.print_changes(changes)
    else:
        output.say("No changes.")


def _print_latest(changes: list[change_log.LoggedChange], *, as_json: bool) -> None:
    if as_json:
        output.print_document("".join(f"{json.dumps(one.as_json())}\n" for one in changes))
    else:
        log_view.print_changes(changes, bare=True)
    sys.stdout.flush()
