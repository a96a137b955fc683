"""`check`."""

import itertools
from collections import Counter
from enum import StrEnum
from typing import Annotated

import typer

from ccmemd import words
from ccmemd.checks.findings import Finding, Severity
from ccmemd.errors import Failure
from ccmemd.index.records import Store
from ccmemd.index.selection import find_store

from .. import opening, options, output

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
    from ccmemd.checks.running import findings_of

    with opening.open_index(cached=cached) as reader:
        stores = reader.stores() if store is None else [find_store(reader, store)]
        if stores and stores[0].status == "REMOVED":
            remedy = f"`ccmemd restore {stores[0].argument}` brings its notes back."
            raise Failure(f"the store of {stores[0].label} is gone", remedy)
        findings = findings_of(reader, stores)
    if as_json:
        output.print_json([finding.as_json() for finding in findings])
    else:
        _show(findings, stores)
    if fail_on != Line.NEVER and any(f.severity.rank <= Severity(fail_on).rank for f in findings):
        raise typer.Exit(1)


def _show(findings: list[Finding], stores: list[Store]) -> None:
    groups = [list(group) for _, group in itertools.groupby(findings, lambda f: f.store.id)]
    # The gravest store comes last, where a long report leaves the eye.
    for group in sorted(groups, key=lambda group: -group[0].severity.rank):
        output.say(output.Styled(group[0].store.label, "bold"))
        output.say(output.Styled(words.short_path(group[0].store.folder), "dim"))
        for _, alike in itertools.groupby(group, lambda f: (f.code, f.remedy)):
            _show_alike(list(alike))
        output.say()
    counts = Counter(finding.severity for finding in findings)
    summary = [words.count(counts[s], s.value) for s in (Severity.ERROR, Severity.WARNING)]
    summary.append(f"{counts[Severity.ADVICE]:,} advice")
    result = " · ".join(summary) if findings else "nothing to mend"
    output.say(f"{words.count(len(stores), 'store')} checked: {result}")


def _show_alike(findings: list[Finding]) -> None:
    """Their places, each run of them with its message, then the remedy that they share."""
    indent = " " * 4
    for message, same in itertools.groupby(findings, lambda f: f.message):
        for finding in same:
            severity = output.Styled(f"{finding.severity:7}", _STYLES[finding.severity])
            output.say("  ", severity, f"  {finding.file}:{finding.line}  ", f"[{finding.code}]")
        output.paragraph(message, indent)
    # A command gets a line of its own, unbroken, so that it can be copied.
    advice, _, command = findings[0].remedy.partition(": `ccmemd ")
    if advice.startswith("ccmemd "):
        output.say(indent, output.command(advice))
    else:
        output.paragraph(advice + ":" * bool(command), indent)
    if command:
        output.say(indent, output.command(f"ccmemd {command.removesuffix('`')}"))
