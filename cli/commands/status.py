"""The `status` command, which says what is wrong, and then the command that mends it."""

from enum import StrEnum
from typing import Annotated

import typer

from ccmemd.refresh import opening
from ccmemd.report.status import StoreFilter, overview_of

from .. import options
from ..render import output, status_view


class StatusChoice(StrEnum):
    EXISTING = "existing"
    ORPHANED = "orphaned"
    UNRESOLVED = "unresolved"
    REMOVED = "removed"


def status(
    everything: bool = options.flag("--all", "List every store."),
    wanted: Annotated[
        list[StatusChoice] | None,
        typer.Option("--status", case_sensitive=False, help="Only stores with this status."),
    ] = None,
    orphaned_for: float | None = options.duration(
        "--orphaned-for", "Only stores orphaned for at least this long."
    ),
    stale_for: float | None = options.duration(
        "--stale-for", "Only stores with no note changed for this long."
    ),
    at: float | None = options.moment("--at", "The verdicts as they stood then.", end=True),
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
        facts = overview_of(
            reader, chosen, at, with_sizes=everything, with_routine=everything or as_json
        )
        if as_json:
            output.print_json(facts.as_json())
        else:
            status_view.print_overview(facts, everything=everything)
