"""The `check` command, which lists findings or mends them."""

from enum import StrEnum
from typing import Annotated

import typer

from ccmemd.checks.findings import Severity, any_as_grave_as
from ccmemd.refresh import opening

from .. import options
from ..confirm import carry_out
from ..render import findings_view, output


class FailOn(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    ADVICE = "advice"
    NEVER = "never"


def check(
    store: options.StoreOrAll = None,
    fail_on: Annotated[
        FailOn,
        typer.Option(case_sensitive=False, help="Exit with 1 on a finding at least this grave."),
    ] = FailOn.ERROR,
    fix: bool = options.flag("--fix", "Mend what can be mended without loss, as one plan."),
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: options.Json = False,
    cached: options.Cached = False,
) -> None:
    """Say what Claude is silently not seeing, and find secrets in notes.

    Each finding has a file, a line and a remedy.

    Examples:
      ccmemd check
      ccmemd check my-app --fail-on warning
      ccmemd check --fix my-app --dry-run
    """
    is_misplaced = (as_json or cached) if fix else (dry_run or yes)
    if is_misplaced:
        raise typer.BadParameter("--fix takes --dry-run and --yes, and neither --json nor --cached")
    if fix:
        _fix(store, dry_run=dry_run, yes=yes)
    else:
        _report(store, fail_on, as_json=as_json, cached=cached)


def _fix(store: str | None, *, dry_run: bool, yes: bool) -> None:
    from ccmemd.checks.fix_plan import plan_fixes

    with opening.open_index(fresh=True) as reader:
        plan = plan_fixes(reader, store, options.here())
    carry_out(plan, dry_run=dry_run, yes=yes)


def _report(store: str | None, fail_on: FailOn, *, as_json: bool, cached: bool) -> None:
    from ccmemd.checks.running import check_named

    with opening.open_index(cached=cached) as reader:
        stores, findings = check_named(reader, store, options.here())
    if as_json:
        output.print_json([finding.as_json() for finding in findings])
    else:
        findings_view.show(findings, stores)
    if fail_on != FailOn.NEVER and any_as_grave_as(findings, Severity(fail_on)):
        raise typer.Exit(1)
