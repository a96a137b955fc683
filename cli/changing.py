"""Show a plan, ask, apply it, and bring the index up to date."""

import itertools
import os

from ccmemd import words
from ccmemd.index.reader import Reader
from ccmemd.plans import Plan, journal
from ccmemd.plans.differences import hunks
from ccmemd.plans.plan import Change, Move

from . import asking, opening, output
from .output import Styled

_MOST_LINES = 40  # of one file's change
_LINE_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def carry_out(plan: Plan, *, dry_run: bool, yes: bool) -> bool:
    """Returns whether anything was changed. Plan from `opening.open_index(fresh=True)`."""
    with Reader() as reader:
        plan = journal.resumed(reader, plan)
    _show(plan)
    if not plan:
        output.say("Nothing to do.")
        return False
    if not agreed(dry_run=dry_run, yes=yes):
        return False
    from ccmemd.index.database import Index
    from ccmemd.plans.apply import apply

    with Index() as index:
        apply(plan, index)
    if plan.undoes:
        output.say("Undone.")
    else:
        output.say("Done. ", output.command("ccmemd undo"), " reverses it.")
    opening.rescan()
    return True


def agreed(*, dry_run: bool, yes: bool) -> bool:
    if dry_run:
        output.say("Dry run: nothing was changed.")
        return False
    asking.confirm("Go ahead?", yes=yes)
    return True


def print_remarks(remarks: list[str], warnings: list[str]) -> None:
    output.say()
    for text, style in [(r, "") for r in remarks] + [(f"Warning: {w}", "yellow") for w in warnings]:
        # A command that ends a remark gets a line of its own, so that it can be copied.
        prose, _, step = text.partition("\n")
        output.paragraph(prose, style=style)
        if step:
            output.say("  ", output.command(step))
    if remarks or warnings:
        output.say()


def print_difference(lines: list[str], indent: str = "") -> None:
    for line in lines:
        text = line.removesuffix("\r").expandtabs()
        output.say(indent, Styled(text, _LINE_STYLES.get(line[:1], "")))


def _show(plan: Plan) -> None:
    output.say(Styled(plan.summary, "bold"))
    for folder, steps in itertools.groupby(plan.steps, lambda step: os.path.dirname(step.path)):
        output.say()
        output.say(f"In {words.short_path(folder)}:")
        for step in steps:
            _show_step(step)
    print_remarks(plan.remarks, plan.warnings)


def _show_step(step: Change | Move) -> None:
    remark = step.remark
    if isinstance(step, Move):
        action = Styled("move  ", "cyan")
        remark = remark or f"from {words.short_path(os.path.dirname(step.source))}"
    elif step.after is None:
        action = Styled("remove", "red")
    else:
        action = Styled("change", "yellow") if step.before else Styled("create", "green")
    name = os.path.basename(step.path)
    output.say("  ", action, f"  {name}", Styled(f"  ({remark})" if remark else "", "dim"))
    if isinstance(step, Move):
        return
    if os.path.islink(step.named):
        output.say(f"          through the link {words.short_path(step.named)}")
    if step.before and step.after:
        lines = hunks(step.before.content, step.after.content, context=0)
        lines = [line for line in lines if line[0] in "+-"]
        print_difference(lines[:_MOST_LINES], " " * 10)
        if len(lines) > _MOST_LINES:
            output.say(f"          and {words.count(len(lines) - _MOST_LINES, 'more line')}")
