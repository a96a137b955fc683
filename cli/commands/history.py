"""`history` and `log`."""

import json
import sys
import time
from typing import Annotated

import typer

from ccmemd.index.read import Event, Reader, Store
from ccmemd.index.read.authors import WritingSession, sessions_of
from ccmemd.projects.history import log_of, spans_of
from ccmemd.projects.lineage import Lineage
from ccmemd.projects.naming import find_store
from ccmemd.refresh import authorship, daemon_state, opening
from ccmemd.refresh.attributed import open_with_authors

from .. import options
from ..render import log_view, output
from ..render.store_view import span_row

_FOLLOW_EVERY = 0.2
_FOLLOW_SCAN_EVERY = 5.0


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
        labels = _labels(reader)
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
        events, labels = log_of(reader, chosen, since or 0), _labels(reader)
        sessions = sessions_of(reader, (event.id for event in events))
    if follow:
        _follow(chosen, since or 0, events, as_json=as_json, cached=cached)
    elif as_json:
        output.print_json([_event_json(event, sessions) for event in events])
    elif events:
        log_view.print_events(events, labels, sessions)
    else:
        output.say("No changes.")


def _follow(
    store: Store | None, since: float, events: list[Event], *, as_json: bool, cached: bool
) -> None:
    last, scanned = 0, time.monotonic()
    while True:
        if events:
            _print_latest(events, as_json=as_json)
        sys.stdout.flush()
        last = events[-1].id if events else last
        time.sleep(_FOLLOW_EVERY)
        is_due = time.monotonic() - scanned > _FOLLOW_SCAN_EVERY
        if is_due and not cached and not daemon_state.read():
            opening.rescan()
            scanned = time.monotonic()
        with Reader() as reader:
            events = log_of(reader, store and Lineage(reader).live(store), since, last)


def _print_latest(events: list[Event], *, as_json: bool) -> None:
    authorship.catch_up_now()
    with Reader() as reader:
        labels, sessions = _labels(reader), sessions_of(reader, (event.id for event in events))
    if as_json:
        output.print_document("".join(json.dumps(_event_json(e, sessions)) + "\n" for e in events))
    else:
        log_view.print_events(events, labels, sessions, bare=True)


def _event_json(event: Event, sessions: dict[int, WritingSession]) -> dict[str, object]:
    return event.as_json() | {"session": sessions[event.id].id if event.id in sessions else None}


def _labels(reader: Reader) -> dict[int, str]:
    return {store.id: store.label for store in reader.every_store()}
