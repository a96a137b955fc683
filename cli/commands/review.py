"""The `review` command, which goes through the changes that nobody has looked at."""

import sys

from ccmemd.index.read import Reader
from ccmemd.plans.unified_diff import hunks
from ccmemd.projects.naming import find_store
from ccmemd.refresh import opening
from ccmemd.refresh.opening_with_authors import open_with_authors
from ccmemd.review.items import ReviewItem
from ccmemd.review.listing import items_to_review
from ccmemd.review.mirror_conflicts import settle_seen
from ccmemd.text.display import count

from .. import confirm, options
from ..render import masking, output, plan_view, review_view


def review(
    store: options.StoreOrAll = None,
    since: float | None = options.moment(
        "--since", "From then on, reviewed or not: 7d, or a date."
    ),
    with_diffs: bool = options.flag("--diff", "Print each change in full below the overview."),
    done: bool = options.flag("--done", "Ask nothing, and mark all that is shown as seen."),
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: options.Json = False,
    cached: options.Cached = False,
) -> None:
    """Show what changed in memory since the last review, and which session changed it.

    It opens with a line for each change. On a terminal it then shows the diffs and asks: keep,
    revert, edit, remove, promote or skip. What is chosen is one plan, which `undo` reverses.

    Examples:
      ccmemd review
      ccmemd review my-app --since 30d --diff | less
      ccmemd review --done
    """
    with open_with_authors(cached=cached) as reader:
        chosen = None if store is None else find_store(reader, store, options.here())
        items = items_to_review(reader, chosen, since, masked=masking.is_on() and not as_json)
    if as_json:
        output.print_json([item.as_json() for item in items])
    elif not items:
        output.say("Nothing to review.")
    elif not done and not with_diffs and confirm.is_interactive():
        _go_through(items, dry_run=dry_run, yes=yes)
    else:
        review_view.print_overview(items)
        if with_diffs:
            review_view.print_diffs(items)
        elif done:  # a conflict that is marked as seen is settled, so its losing text is shown
            review_view.print_diffs([item for item in items if item.conflict])
        else:
            output.say()
            output.say("Add ", output.command("--diff"), " to see each change and who made it.")
    if done and items:
        sys.stdout.flush()  # if nobody reads the output, nothing has been seen
        _mark(items, dry_run=dry_run, is_quiet=as_json)


def _go_through(items: list[ReviewItem], *, dry_run: bool, yes: bool) -> None:
    from ccmemd.review.choices import ReviewAction, plan_choices

    from ..review_dialogue import ask_about

    chosen = ask_about(items)
    if any(choice.action is not ReviewAction.KEEP for choice in chosen):
        opening.rescan()  # so that what was written meanwhile is kept before the plan runs
    with Reader() as reader:
        plan, taken, stale = plan_choices(reader, chosen)
    for item, action, content in stale:
        output.say()
        name = masking.masked(f"{item.change.file} in {item.store.label}")
        output.paragraph(f"{name} has changed since it was shown, so it still waits.", "", "yellow")
        if action is ReviewAction.EDIT:
            output.say("Your edit, which was not saved:")
            edit = hunks(item.change.after or b"", content, masked=masking.is_on())
            plan_view.print_difference(edit, "  ")
    if plan:
        output.say()
        if confirm.carry_out(plan, dry_run=dry_run, yes=yes):
            settle_seen(choice.item for choice in taken)
    else:
        if plan.remarks:
            plan_view.print_remarks(plan.remarks, [])
        _mark([choice.item for choice in taken], dry_run=dry_run, is_quiet=False)


def _mark(items: list[ReviewItem], *, dry_run: bool, is_quiet: bool) -> None:
    from ccmemd.review.choices import mark_seen

    whole = [item for item in items if item.marks or item.conflict]
    if not dry_run:
        mark_seen(whole)
    if is_quiet:
        return
    output.say()
    marked = f"Marked {count(len(whole), 'note')} as seen."
    output.say("Dry run: nothing was marked." if dry_run else marked)
    partly = len(items) - len(whole)
    if partly:
        earlier = f"Left waiting for changes from before --since: {count(partly, 'note')}. See "
        output.say(earlier, output.command("ccmemd review"))
