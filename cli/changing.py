"""Show a plan, ask, apply it, and bring the index up to date."""

import itertools
import os
import re

from ccmemd import words
from ccmemd.index.reader import Reader
from ccmemd.plans import Plan, journal
from ccmemd.plans.differences import hunks
from ccmemd.plans.plan import Change, Link, Move

from . import asking, masking, opening, output
from .masking import masked
from .output import Styled

_MOST_LINES = 40  # of one file's change
_MOST_MOVES = 5
_INDENT = " " * 10
# Any other newline in a remark is part of a name, and is shown as an escape.
_ENDS_IN_A_COMMAND = re.compile(r"(.*:)\n((?:ccmemd|--map) [^\n]*)", re.DOTALL)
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
        prose, step = m.groups() if (m := _ENDS_IN_A_COMMAND.fullmatch(text)) else (text, "")
        output.paragraph(masked(prose), style=style)
        if step:
            output.say("  ", output.command(masked(step)))
    if remarks or warnings:
        output.say()


def print_difference(lines: list[str], indent: str = "") -> None:
    for line in lines:
        text = line.removesuffix("\r").expandtabs()
        output.say(indent, Styled(text, _LINE_STYLES.get(line[:1], "")))


def _show(plan: Plan) -> None:
    output.say(Styled(masked(plan.summary), "bold"))
    for folder, steps in itertools.groupby(plan.steps, lambda step: os.path.dirname(step.path)):
        output.say()
        output.say(f"In {masked(words.short_path(folder))}:")
        moves = []
        for step in steps:
            if isinstance(step, Move):
                moves.append(step)
            elif isinstance(step, Link):
                action = Styled("unlink", "red") if step.is_removed else Styled("link  ", "green")
                name = os.path.basename(step.path)
                output.say("  ", action, f"  {name} → {words.short_path(step.target)}")
            else:
                _show_change(step)
        _show_moves(moves)
    print_remarks(plan.remarks, plan.warnings)


def _show_moves(moves: list[Move]) -> None:
    """A year of sessions would push the notes and the warnings off the screen."""
    for source, run in itertools.groupby(moves, lambda move: os.path.dirname(move.source)):
        names = [os.path.basename(move.path) for move in run]
        for name in names[:_MOST_MOVES]:
            output.say("  ", Styled("move  ", "cyan"), f"  {masked(name)}")
        more = f"and {len(names) - _MOST_MOVES:,} more, " * (len(names) > _MOST_MOVES)
        output.say(_INDENT, Styled(f"{more}from {masked(words.short_path(source))}", "dim"))


def _show_change(step: Change) -> None:
    if step.after is None:
        action = Styled("remove", "red")
    else:
        action = Styled("change", "yellow") if step.before else Styled("create", "green")
    name, remark = os.path.basename(step.path), f"  ({step.remark})" if step.remark else ""
    output.say("  ", action, f"  {masked(name)}", Styled(masked(remark), "dim"))
    if os.path.islink(step.named):
        output.say(_INDENT, f"through the link {masked(words.short_path(step.named))}")
    if step.after and (step.before or step.is_shown):
        before = step.before.content if step.before else b""
        lines = hunks(before, step.after.content, context=0, masked=masking.is_on())
        lines = [line for line in lines if line[0] in "+-"]
        shown = lines if step.is_shown else lines[:_MOST_LINES]
        print_difference(shown, _INDENT)
        if len(shown) < len(lines):
            output.say(_INDENT, f"and {words.count(len(lines) - len(shown), 'more line')}")
