"""Findings as a person reads them."""

import itertools
from collections import Counter

from ccmemd.checks.findings import Finding, Severity, fix_command
from ccmemd.index.read import Store
from ccmemd.text import display

from . import output
from .masking import masked

_STYLES = {Severity.ERROR: "bold red", Severity.WARNING: "yellow", Severity.ADVICE: "dim"}


def show(findings: list[Finding], stores: list[Store]) -> None:
    groups = [list(group) for _, group in itertools.groupby(findings, lambda f: f.store)]
    # The gravest store comes last, so that it is still on screen after a long report.
    for group in sorted(groups, key=lambda group: -group[0].severity.rank):
        store = group[0].store
        output.say(output.Styled(store.label if store else "Outside the stores", "bold"))
        if store:
            output.say(output.Styled(display.short_path(store.folder), "dim"))
        for _, alike in itertools.groupby(group, lambda f: (f.code, f.remedies)):
            _show_alike(list(alike))
        output.say()
    counts = Counter(finding.severity for finding in findings)
    summary = [display.count(counts[s], s.value) for s in (Severity.ERROR, Severity.WARNING)]
    summary.append(f"{counts[Severity.ADVICE]:,} advice")
    result = " · ".join(summary) if findings else "nothing to mend"
    output.say(f"{display.count(len(stores), 'store')} checked: {result}")
    fixable = sum(finding.is_fixable for finding in findings)
    if fixable:
        fix = fix_command(stores[0] if len(stores) == 1 else None)
        output.advise(fix._replace(sentence=f"{fixable:,} can be mended with no text lost"))


def _show_alike(findings: list[Finding]) -> None:
    """Print the findings' places, each run with its message, and then the remedy they share."""
    indent = " " * 4
    for message, same in itertools.groupby(findings, lambda f: f.message):
        for finding in same:
            severity = output.Styled(f"{finding.severity:7}", _STYLES[finding.severity])
            place = f"{masked(display.short_path(finding.file))}:{finding.line}"
            output.say("  ", severity, f"  {place}  ", f"[{finding.code}]")
        output.paragraph(masked(message), indent)
    for remedy in findings[0].remedies:
        output.advise(remedy, indent, mask=masked)
