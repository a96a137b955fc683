"""`check`."""

import itertools
import os
from collections import Counter
from enum import StrEnum
from typing import Annotated

import typer

from ccmemd.checks.findings import Finding, Severity
from ccmemd.errors import Failure
from ccmemd.index.read.reader import Reader
from ccmemd.index.read.rows import Store
from ccmemd.locations import absolute
from ccmemd.projects.naming import NoStore, find_store
from ccmemd.refresh import opening
from ccmemd.text import display

from .. import options
from ..render import output

_STYLES = {Severity.ERROR: "bold red", Severity.WARNING: "yellow", Severity.ADVICE: "dim"}


class Line(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    ADVICE = "advice"
    NEVER = "never"


def check(
    store: options.StoreOrAll = None,
    fail_on: Annotated[
        Line,
        typer.Option(case_sensitive=False, help="Exit with 1 on a finding at least this grave."),
    ] = Line.ERROR,
    as_json: options.Json = False,
    cached: options.Cached = False,
) -> None:
    """Say what Claude is silently not seeing, and find secrets in notes.

    Each finding has a file, a line and a remedy.

    Examples:
      ccmemd check
      ccmemd check my-app --fail-on warning
    """
    with opening.open_index(cached=cached) as reader:
        stores, findings = _run(reader, store)
    if as_json:
        output.print_json([finding.as_json() for finding in findings])
    else:
        _show(findings, stores)
    if fail_on != Line.NEVER and any(f.severity.rank <= Severity(fail_on).rank for f in findings):
        raise typer.Exit(1)


def _run(reader: Reader, wanted: str | None) -> tuple[list[Store], list[Finding]]:
    from ccmemd.checks.running import findings_of

    if wanted is None:
        stores = reader.stores()
        return stores, findings_of(reader, stores, start=_current_folder())
    try:
        store = find_store(reader, wanted, options.here())
    except NoStore:
        # Its settings may be the reason why a workspace has no store.
        folder = os.path.realpath(absolute(wanted))
        if os.path.isdir(folder) and (
            findings := findings_of(reader, [], everywhere=False, start=folder)
        ):
            return [], findings
        raise
    if store.is_removed:
        remedy = f"`ccmemd restore {store.argument}` brings its notes back."
        raise Failure(f"the store of {store.label} is gone", remedy)
    return [store], findings_of(reader, [store], everywhere=False)


def _current_folder() -> str | None:
    try:
        return os.getcwd()
    except OSError:
        return None


def _show(findings: list[Finding], stores: list[Store]) -> None:
    groups = [list(group) for _, group in itertools.groupby(findings, lambda f: f.store)]
    # The gravest store comes last, where a long report leaves the eye.
    for group in sorted(groups, key=lambda group: -group[0].severity.rank):
        store = group[0].store
        output.say(output.Styled(store.label if store else "Outside the stores", "bold"))
        if store:
            output.say(output.Styled(display.short_path(store.folder), "dim"))
        for _, alike in itertools.groupby(group, lambda f: (f.code, f.remedy)):
            _show_alike(list(alike))
        output.say()
    counts = Counter(finding.severity for finding in findings)
    summary = [display.count(counts[s], s.value) for s in (Severity.ERROR, Severity.WARNING)]
    summary.append(f"{counts[Severity.ADVICE]:,} advice")
    result = " · ".join(summary) if findings else "nothing to mend"
    output.say(f"{display.count(len(stores), 'store')} checked: {result}")


def _show_alike(findings: list[Finding]) -> None:
    """Their places, each run of them with its message, then the remedy that they share."""
    indent = " " * 4
    for message, same in itertools.groupby(findings, lambda f: f.message):
        for finding in same:
            severity = output.Styled(f"{finding.severity:7}", _STYLES[finding.severity])
            place = f"{display.short_path(finding.file)}:{finding.line}"
            output.say("  ", severity, f"  {place}  ", f"[{finding.code}]")
        output.paragraph(message, indent)
    # A command gets a line of its own, unbroken, so that it can be copied.
    advice, _, command = findings[0].remedy.partition(": `ccmemd ")
    if advice.startswith("ccmemd "):
        output.say(indent, output.command(advice))
    else:
        output.paragraph(advice + ":" * bool(command), indent)
    if command:
        output.say(indent, output.command(f"ccmemd {command.removesuffix('`')}"))
