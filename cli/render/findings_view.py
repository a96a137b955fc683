"""Findings as a person reads them."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence

from ccmemd.checks.findings import Finding, Severity, fix_command, standing
from ccmemd.index.read import Store
from ccmemd.text import display
from ccmemd.text.remedy import Remedy

from . import output
from .masking import masked
from .output import Styled

_STYLES = {Severity.ERROR: "bold red", Severity.WARNING: "yellow", Severity.ADVICE: "dim"}
_LEAST_ROOM = 24
_MOST_NAMED = 3


def show_folded(findings: list[Finding], stores: list[Store]) -> None:
    """Print a line for each kind of finding in each store, and how to see the rest."""
    groups = _worst_first(standing(findings))
    _print_folded(groups)
    _print_totals(findings, stores)
    worst = groups[0][0].store if groups else None
    if groups:
        arguments = ("check", worst.selector if worst else "--all")
        output.advise(Remedy("To see each finding with its remedy", arguments))
    _print_fix(findings, stores)
    left_out = []
    orphans = sum(store.is_orphaned for store in stores)
    if orphans:
        left_out.append(f"{display.count(orphans, 'orphan')} checked only for secrets")
    dismissed = sum(finding.is_dismissed for finding in findings)
    if dismissed:
        left_out.append(f"{dismissed:,} dismissed")
    if left_out:
        output.advise(Remedy(f"{', '.join(left_out)}. To see everything", ("check", "--all")))


def show_each(findings: list[Finding], stores: list[Store], *, with_dismissed: bool) -> None:
    """Print every finding with its remedy."""
    for group in _worst_first(findings if with_dismissed else standing(findings)):
        store = group[0].store
        _print_heading(store)
        if store:
            output.say(Styled(display.short_path(store.folder), "dim"))
        for _, alike in itertools.groupby(group, lambda f: (f.code, f.is_dismissed, f.remedies)):
            _print_alike(list(alike))
        output.say()
    _print_totals(findings, stores)
    _print_fix(findings, stores)
    dismissed = sum(finding.is_dismissed for finding in findings)
    if dismissed and not with_dismissed:
        arguments = ("check", *(store.selector for store in stores), "--all")
        output.advise(Remedy(f"{dismissed:,} dismissed. To see everything", arguments))


def show_dismissed(findings: list[Finding], way_back: Sequence[str], *, dry_run: bool) -> None:
    if not findings:
        output.say("That is dismissed already.")
        return
    _print_folded(_worst_first(findings))
    total = display.count(len(findings), "finding")
    if dry_run:
        output.say(f"Dry run: {total} would be dismissed.")
        return
    output.say(f"Dismissed {total}, each until its cause changes.")
    if any(finding.code == "secret" for finding in findings):
        output.paragraph(
            "This only silences the finding. mirror, export and promote still hold back a note "
            "with a secret, and sync still redacts it."
        )
    output.advise(Remedy("To take it back", ("check", *way_back)), mask=masked)


def show_taken_back(findings: list[Finding], *, dry_run: bool) -> None:
    if not findings:
        output.say("That is not dismissed.")
        return
    _print_folded(_worst_first(findings))
    total = display.count(len(findings), "dismissal")
    output.say(f"Dry run: {total} would be taken back." if dry_run else f"Took back {total}.")


def _worst_first(findings: Iterable[Finding]) -> list[list[Finding]]:
    """The findings by store. Of two stores whose worst are as bad, the one with more goes first."""
    by_store = itertools.groupby(findings, lambda finding: finding.store)
    groups = [sorted(group, key=lambda f: (f.is_dismissed, f.rank)) for _, group in by_store]

    def order(group: list[Finding]) -> list[tuple[tuple[int, bool], int]]:
        counts = Counter(finding.rank for finding in standing(group))
        nothing = ((len(Severity), True), 0)  # so that a list which ends is the milder one
        return [*((rank, -counts[rank]) for rank in sorted(counts)), nothing]

    return sorted(groups, key=order)


def _print_heading(store: Store | None) -> None:
    label = Styled(store.label if store else "Outside the stores", "bold")
    output.say(label, Styled("  orphaned" if store and store.is_orphaned else "", "red"))


def _print_folded(groups: list[list[Finding]]) -> None:
    """Print a line for each store's findings of one kind."""
    for group in groups:
        _print_heading(group[0].store)
        for (severity, code), same in itertools.groupby(group, lambda f: (f.severity, f.code)):
            alike = list(same)
            lead = f"  {severity:7} {len(alike):3,} {code}  "
            gist = output.cut_end(_gist(alike), max(_LEAST_ROOM, output.width() - len(lead)))
            output.say(Styled(lead, _STYLES[severity]), gist)
    if groups:
        output.say()


def _gist(alike: list[Finding]) -> str:
    """The one finding, or else the files that have most of them."""
    if len(alike) == 1:
        return f"{_place(alike[0])}  {masked(alike[0].message)}"
    counts = Counter(finding.file for finding in alike)
    files = [display.short_path(file) for file, _ in counts.most_common()]
    where = f"{len(files):,} files: " if len(files) > 1 else ""
    return masked(f"in {where}{display.named(files, _MOST_NAMED)}")


def _print_alike(findings: list[Finding]) -> None:
    """Print the findings' places, each run with its message, and then the remedy they share."""
    indent = " " * 4
    for message, same in itertools.groupby(findings, lambda f: f.message):
        for finding in same:
            severity = Styled(f"{finding.severity:7}", _STYLES[finding.severity])
            mark = Styled("  dismissed" if finding.is_dismissed else "", "dim")
            output.say("  ", severity, f"  {_place(finding)}  [{finding.code}]", mark)
        output.paragraph(masked(message), indent)
    for remedy in findings[0].remedies:
        output.advise(remedy, indent, mask=masked)


def _place(finding: Finding) -> str:
    return f"{masked(display.short_path(finding.file))}:{finding.line}"


def _print_totals(findings: list[Finding], stores: list[Store]) -> None:
    counts = Counter(finding.severity for finding in standing(findings))
    summary = [display.count(counts[s], s.value) for s in (Severity.ERROR, Severity.WARNING)]
    summary.append(f"{counts[Severity.ADVICE]:,} advice")
    result = " · ".join(summary) if counts else "nothing to mend"
    excluded = sum(store.is_excluded for store in stores)
    unread = f" ({excluded:,} excluded, and not read)" if excluded else ""
    output.say(f"{display.count(len(stores) - excluded, 'store')} checked{unread}: {result}")


def _print_fix(findings: list[Finding], stores: list[Store]) -> None:
    fixable = sum(finding.is_fixable for finding in findings)
    if fixable:
        fix = fix_command(stores[0] if len(stores) == 1 else None)
        output.advise(fix._replace(sentence=f"{fixable:,} can be mended with no text lost"))
