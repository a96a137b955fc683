"""The `check` command, which lists findings, mends them or dismisses them."""

from enum import StrEnum
from typing import Annotated

import typer

from ccmemd.checks.findings import Severity, any_as_grave_as, standing
from ccmemd.refresh import opening

from .. import options
from ..confirm import carry_out
from ..render import findings_view, masking

_FINDINGS = "NOTE|CODE..."
Dismiss = Annotated[
    list[str] | None,
    typer.Option(metavar=_FINDINGS, help="Silence these findings until their cause changes."),
]
Undismiss = Annotated[
    list[str] | None, typer.Option(metavar=_FINDINGS, help="Take their dismissal back.")
]


class FailOn(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    ADVICE = "advice"
    NEVER = "never"


def check(
    store: options.StoreOrAll = None,
    everything: bool = options.flag("--all", "List every finding: of orphans, and dismissed, too."),
    fail_on: Annotated[
        FailOn,
        typer.Option(case_sensitive=False, help="Exit with 1 on a finding at least this grave."),
    ] = FailOn.ERROR,
    fix: bool = options.flag("--fix", "Mend what can be mended without loss, as one plan."),
    dismiss: Dismiss = None,
    undismiss: Undismiss = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: options.Json = False,
    cached: options.Cached = False,
) -> None:
    """Find notes that are no longer true, that Claude is not seeing, or that hold secrets.

    It gives a line to each kind of finding, the worst store first, and checks orphans only for
    secrets. Name a store to get each finding with its remedy.

    Examples:
      ccmemd check
      ccmemd check my-app --fail-on warning
      ccmemd check --fix my-app --dry-run
      ccmemd check my-app --dismiss unindexed old-plan.md deploy.md:12
    """
    actions = sum(map(bool, (fix, dismiss, undismiss)))
    if actions > 1:
        raise typer.BadParameter("give only one of --fix, --dismiss and --undismiss")
    is_misplaced = (as_json or cached) if actions else (dry_run or yes)
    if is_misplaced:
        raise typer.BadParameter(
            "--fix and --dismiss take --dry-run and --yes, and neither --json nor --cached"
        )
    if fix:
        _fix(store, dry_run=dry_run, yes=yes)
    elif dismiss or undismiss:
        words = dismiss or undismiss or []
        _dismiss(store, words, everything=everything, back=bool(undismiss), dry_run=dry_run)
    else:
        _report(store, fail_on, everything=everything, as_json=as_json, cached=cached)


def _fix(store: str | None, *, dry_run: bool, yes: bool) -> None:
    from ccmemd.checks.fix_plan import plan_fixes

    with opening.open_index(fresh=True) as reader:
        plan = plan_fixes(reader, store, options.here())
    carry_out(plan, dry_run=dry_run, yes=yes)


def _dismiss(
    store: str | None, words: list[str], *, everything: bool, back: bool, dry_run: bool
) -> None:
    from ccmemd.checks import dismissing
    from ccmemd.checks.running import check_named

    with opening.open_index(fresh=True) as reader:
        stores, findings = check_named(
            reader, store, options.here(), with_orphans=everything or back
        )
        chosen = dismissing.chosen_by(reader, findings, words, options.here())
        changing = [finding for finding in chosen if finding.is_dismissed == back]
        if changing and not dry_run:
            record = dismissing.take_back if back else dismissing.dismiss
            record(reader, changing)
    if changing and not dry_run:
        opening.rescan()  # for the counts that `status` shows
    selectors = [stores[0].selector] if store and stores else []
    if back:
        findings_view.show_taken_back(changing, dry_run=dry_run)
    else:
        findings_view.show_dismissed(changing, [*selectors, "--undismiss", *words], dry_run=dry_run)


def _report(
    store: str | None, fail_on: FailOn, *, everything: bool, as_json: bool, cached: bool
) -> None:
    from ccmemd.checks.running import check_named

    with opening.open_index(cached=cached) as reader:
        stores, findings = check_named(reader, store, options.here(), with_orphans=everything)
    if as_json:
        listed = findings if everything else standing(findings)
        masking.print_json([finding.as_json() for finding in listed])
    elif store is None and not everything:
        findings_view.show_folded(findings, stores)
    else:
        findings_view.show_each(findings, stores, with_dismissed=everything)
    if fail_on != FailOn.NEVER and any_as_grave_as(standing(findings), Severity(fail_on)):
        raise typer.Exit(1)
