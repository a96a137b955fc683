"""A plan as a person reads it."""

import itertools
import os
from collections import Counter
from collections.abc import Sequence

from ccmemd.plans.plan import Change, LinkStep, Move, Plan, Step
from ccmemd.plans.unified_diff import hunks
from ccmemd.text import display
from ccmemd.text.remedy import Advice

from . import masking, output
from .masking import masked
from .output import Styled

_MOST_LINES = 40  # of one file's change
_MOST_MOVES = 5
_INDENT = " " * 10
_ACTION_STYLES = {"remove": "red", "change": "yellow", "create": "green"}
_LINE_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def print_remarks(remarks: Sequence[Advice], warnings: Sequence[Advice]) -> None:
    output.say()
    for remark in remarks:
        output.advise(remark, mask=masked)
    for warning in warnings:
        output.advise(warning, opening="Warning: ", style="yellow", mask=masked)
    if remarks or warnings:
        output.say()


def print_difference(lines: list[str], indent: str = "") -> None:
    for line in lines:
        text = line.removesuffix("\r").expandtabs()
        output.say(indent, Styled(text, _LINE_STYLES.get(line[:1], "")))


def show_plan(plan: Plan, *, verbose: bool = False) -> None:
    output.say(Styled(masked(plan.summary), "bold"))
    if plan.digest and not verbose:
        actions = Counter(map(_action, plan.steps))
        totals = ", ".join(f"{action} {number:,}" for action, number in actions.items())
        files = f"Files: {totals}. --verbose lists them." if totals else "No file changes."
        print_remarks([*plan.digest, files], plan.warnings)
        return
    for folder, steps in itertools.groupby(plan.steps, lambda step: os.path.dirname(step.path)):
        output.say()
        output.say(f"In {masked(display.short_path(folder))}:")
        moves = []
        for step in steps:
            if isinstance(step, Move):
                moves.append(step)
            elif isinstance(step, LinkStep):
                action = Styled(f"{_action(step):6}", "red" if step.is_removed else "green")
                name = os.path.basename(step.path)
                output.say("  ", action, f"  {name} → {display.short_path(step.target)}")
            else:
                _show_change(step)
        _show_moves(moves)
    print_remarks(plan.remarks, plan.warnings)


def _action(step: Step) -> str:
    if isinstance(step, Change):
        if step.after is None:
            return "remove"
        return "change" if step.before else "create"
    if isinstance(step, Move):
        return "move"
    return "unlink" if step.is_removed else "link"


def _show_moves(moves: list[Move]) -> None:
    """Show the first few from each folder, since a year of sessions would fill the screen."""
    for source, run in itertools.groupby(moves, lambda move: os.path.dirname(move.source)):
        names = [os.path.basename(move.path) for move in run]
        for name in names[:_MOST_MOVES]:
            output.say("  ", Styled("move  ", "cyan"), f"  {masked(name)}")
        rest = f"from {masked(display.short_path(source))}"
        if len(names) > _MOST_MOVES:
            rest = f"and {len(names) - _MOST_MOVES:,} more, {rest}"
        output.say(_INDENT, Styled(rest, "dim"))


def _show_change(step: Change) -> None:
    action = Styled(_action(step), _ACTION_STYLES[_action(step)])
    name = os.path.basename(step.path)
    remark = f"  ({step.remark})" if step.remark else ""
    output.say("  ", action, f"  {masked(name)}", Styled(masked(remark), "dim"))
    if os.path.islink(step.named):
        output.say(_INDENT, f"through the link {masked(display.short_path(step.named))}")
    is_transcript = name.endswith(".jsonl")  # its lines are not for reading
    if step.after and (step.before or step.is_shown) and not is_transcript:
        before = step.before.content if step.before else b""
        lines = hunks(before, step.after.content, context=0, masked=masking.is_on())
        lines = [line for line in lines if line[0] in "+-"]
        shown = lines if step.is_shown else lines[:_MOST_LINES]
        print_difference(shown, _INDENT)
        if len(shown) < len(lines):
            output.say(_INDENT, f"and {display.count(len(lines) - len(shown), 'more line')}")
