"""`status`: what is wrong, then the command that mends it."""

from enum import StrEnum
from typing import Annotated

import typer

from ccmemd.claude.weights import beside_the_stores
from ccmemd.refresh import opening
from ccmemd.report.status import StoreFilter, overview_of

from .. import options
from ..render import output, overview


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
    chosen = StoreFilter(tuple(one.name for one in wanted or ()), orphaned_for, stale_for)
    with opening.open_index(cached=cached) as reader:
        facts, roots = overview_of(reader, chosen, at), reader.roots()
    sizes = beside_the_stores([root.path for root in roots]) if everything and facts.health else {}
    if as_json:
        output.print_json(facts.as_json() | sizes)
    else:
        is_filtered = chosen != StoreFilter()
        overview.print_overview(facts, roots, sizes, complete=everything, is_filtered=is_filtered)
