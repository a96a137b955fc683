"""The dialogue of `sync`: what is shown and asked between its steps."""

import contextlib
import os
import sys
from typing import NamedTuple

import typer

from ccmemd import config as configuration
from ccmemd.config import Config
from ccmemd.errors import Failure
from ccmemd.refresh import opening
from ccmemd.sessions import catalog, notes, roots
from ccmemd.sessions.catalog import Found
from ccmemd.sessions.manifest import Manifest
from ccmemd.sessions.quality import qualities
from ccmemd.sessions.scope import Scope
from ccmemd.sessions.sync import intents, titan
from ccmemd.sessions.sync.delivery import Courier
from ccmemd.sessions.sync.report import Report
from ccmemd.sessions.sync.run import Sync, widened
from ccmemd.text.display import count
from ccmemd.text.progress import progress

from . import confirm
from .render import output, sync_view


class Request(NamedTuple):
    scope: Scope
    everything: bool
    include_unknown: bool
    dry_run: bool
    yes: bool
    as_json: bool


def carry_out(request: Request) -> bool:
    """Returns whether every packet that was sent could be retrieved."""
    config = configuration.load()
    if request.dry_run:
        sync, report = _prepare(request, config, Manifest())
        with progress("Distilling") as tell:
            report.parcels = sync.parcels(sync.clusters, tell)
        if not request.as_json:
            sync_view.show_packets(report.parcels)
        _conclude(request, report)
        return True
    # Titan comes first: without it, nothing is read, asked or handed to a model.
    with titan.connect(config.sync_titan_command) as server, intents.only_sync():
        courier = Courier(server, manifest := Manifest())
        courier.settle()
        sync, report = _prepare(request, config, manifest)
        report.receipts = courier.receipts
        try:
            _import(request, sync, courier, report)
        except (Failure, typer.Abort, KeyboardInterrupt):
            if report.receipts:
                _conclude(request, report)
            raise
    _conclude(request, report)
    return not report.failed


def _prepare(request: Request, config: Config, manifest: Manifest) -> tuple[Sync, Report]:
    here = os.getcwd()
    scope = widened(request.scope, here, everything=request.everything)
    with contextlib.ExitStack() as stack:
        reader = None if request.dry_run else stack.enter_context(opening.open_index())
        known = roots.known(config)
        with progress("Reading sessions") as tell:
            every = catalog.load(known.roots, tell, keep=not request.dry_run)
        chosen, unplaced = scope.select(every.found)
        unplaced = [found for found in unplaced if not manifest.is_synced(*found.session.key)]
        if unplaced and _wants_unplaced(request, unplaced):
            chosen, unplaced = [*chosen, *unplaced], []
        directories = {path for found in every.found for path in found.session.directories}
        all_notes = (
            notes.from_index(reader) if reader else notes.from_disk(known, directories, here)
        )
        wanted = list(filter(scope.includes_note, all_notes))
        command = () if request.dry_run else config.sync_distill_command
        with progress("Distilling") as tell:
            sync = Sync(manifest, chosen, wanted, tell, command)
    report = Report(
        dry_run=request.dry_run,
        sources=qualities(every, scope),
        triage=sync.triage,
        redactions=sync.redactions(),
        unknown_cwd=len(unplaced),
        problems=[*every.problems, *sync.triage.problems],
        distill_command=config.sync_distill_command,
    )
    if not request.as_json:
        sync_view.show_plan(scope, len(chosen), report)
    return sync, report


def _wants_unplaced(request: Request, unplaced: list[Found]) -> bool:
    """--yes agrees to the plan, and does not widen it."""
    can_ask = not (request.dry_run or request.yes) and sys.stdin and sys.stdin.isatty()
    if request.include_unknown or not can_ask:
        return request.include_unknown
    sync_view.show_unplaced(unplaced)
    sys.stdout.flush()
    return typer.confirm("Include them?", err=True)


def _import(request: Request, sync: Sync, courier: Courier, report: Report) -> None:
    if report.distill_command and (handed := sum(not i.is_note for i in sync.triage.kept)):
        question = f"Hand {count(handed, 'redacted session')} to that command?"
        confirm.agreed(question, yes=request.yes)
    batches = sync.batches(in_tens=request.everything)
    for number, batch in enumerate(batches, 1):
        with progress("Distilling") as tell:
            parcels = sync.parcels(batch, tell)
        if not request.as_json:
            heading = f"Batch {number} of {len(batches)}" if len(batches) > 1 else ""
            sync_view.show_packets(parcels, heading)
        if parcels:
            _agree(f"Store {count(len(parcels), 'packet')} in Titan?", request, report)
        report.parcels += parcels
        sys.stdout.flush()
        with progress("Storing") as tell:
            for done, parcel in enumerate(parcels):
                tell(done, len(parcels))
                courier.deliver(*parcel)
    if not report.parcels and (lines := sync.skipped_lines()):
        question = f"Nothing to store. Record {len(lines):,} as skipped in Titan's manifest?"
        _agree(question, request, report)
    sync.record_skipped()


def _agree(question: str, request: Request, report: Report) -> None:
    try:
        confirm.agreed(question, yes=request.yes)
    except Failure:
        if report.parcels:  # so "nothing was done" would be false
            raise Failure("the rest was not sent", "The same command carries on.") from None
        raise


def _conclude(request: Request, report: Report) -> None:
    if request.as_json:
        output.print_json(report.as_json())
    else:
        sync_view.show_report(report)
