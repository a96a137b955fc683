"""`status`: what is wrong, then the command that mends it."""

import time
from enum import StrEnum
from typing import Annotated

import typer

from ccmemd.index.read.rows import Store
from ccmemd.plans import journal
from ccmemd.refresh import opening
from ccmemd.refresh.troubles import troubles
from ccmemd.text import times

from .. import options
from ..render import health, output, overview, summary


class StatusChoice(StrEnum):
    EXISTING = "existing"
    ORPHANED = "orphaned"
    UNRESOLVED = "unresolved"
    REMOVED = "removed"


def status(
    everything: Annotated[bool, typer.Option("--all", help="List every store.")] = False,
    wanted: Annotated[
        list[StatusChoice] | None,
        typer.Option("--status", case_sensitive=False, help="Only stores with this status."),
    ] = None,
    orphaned_for: Annotated[
        float | None,
        options.duration_option("--orphaned-for", "Only stores orphaned for at least this long."),
    ] = None,
    stale_for: Annotated[
        float | None,
        options.duration_option("--stale-for", "Only stores with no note changed for this long."),
    ] = None,
    at: Annotated[
        float | None, options.moment_option("--at", "The verdicts as they stood then.", end=True)
    ] = None,
    as_json: options.Json = False,
    cached: options.Cached = False,
) -> None:
    """Show which stores need attention, and what to do about each.

    Examples:
      ccmemd status
      ccmemd status --orphaned-for 30d
      ccmemd status --status unresolved --json
      ccmemd status --at 2026-11-01
    """
    statuses = {one.name for one in wanted or ()}
    with opening.open_index(cached=cached) as reader:
        if at is not None:  # nothing is known of the future
            at = min(at, max(time.time(), reader.scanned_at() or 0))
        now = time.time() if at is None else at
        if at is None:
            stores, scanned_at = reader.every_store(), reader.scanned_at()
        else:
            from ccmemd.index.read.past import stores_at

            stores, scanned_at = stores_at(reader, at)
        present = [store for store in stores if not store.is_removed]
        chosen = [
            store
            for store in (stores if statuses else present)
            if (not statuses or store.status in statuses)
            and (orphaned_for is None or store.is_orphaned_for(orphaned_for, now))
            and (stale_for is None or _is_stale(store, now - stale_for))
        ]
        warnings = troubles(reader) if at is None else []
        if as_json:
            head = summary.as_json(scanned_at, present) | {"warnings": list(map(str, warnings))}
            extras = health.as_json(reader, weights=everything) if at is None else {}
            output.print_json(head | extras | {"stores": [store.as_json() for store in chosen]})
            return
        unsettled = journal.interrupted(reader) if at is None else None
        when = summary.freshness(scanned_at) if at is None else f"as of {times.local(at)}"
        overview.print_head(summary.count_line(present), when)
        if statuses or orphaned_for is not None or stale_for is not None:
            overview.print_stores(chosen, now, unsettled, complete=True, empty="No store matches.")
        elif present:
            overview.print_stores(chosen, now, unsettled, complete=everything)
        elif at is None:
            overview.print_where_we_looked(reader)
        if at is None:
            health.print_footer(reader, warnings, weights=everything)


def _is_stale(store: Store, cutoff: float) -> bool:
    return store.modified_at is not None and store.modified_at <= cutoff
