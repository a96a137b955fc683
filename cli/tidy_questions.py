"""Asking what to do about each group of `tidy`. Nothing is changed here."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import questionary
from questionary import Choice

from ccmemd.errors import Failure
from ccmemd.index.read import Store
from ccmemd.text.display import printable
from ccmemd.tidy import accepting
from ccmemd.tidy.agenda import Agenda
from ccmemd.tidy.decision import Action, Decision, Group, Offer

from . import options
from .render import output, tidy_view

_VERBS = {
    Action.RELINK: "relink",
    Action.RESOLVE_AT: "resolve",
    Action.PIN: "pin",
    Action.FIX: "mend",
}


@dataclass
class Answers:
    accepted: list[Offer] = field(default_factory=list)
    to_remove: list[Store] = field(default_factory=list)
    script_file: str = ""

    def with_action(self, *actions: Action) -> list[Offer]:
        return [offer for offer in self.accepted if offer.action in actions]


def go_through(agenda: Agenda) -> Answers:
    """Show each group in turn, and collect what the person says to it."""
    answers = Answers()
    for group in Group:
        decisions = agenda.of(group)
        if not decisions:
            continue
        tidy_view.show_group(group, decisions, is_asking=True)
        if any(decision.offers for decision in decisions):
            _ask_about(group, decisions, answers)
            output.say()
    return answers


def _ask_about(group: Group, decisions: list[Decision], answers: Answers) -> None:
    proposed = [decision.proposed for decision in decisions if decision.proposed]
    # Enter alone takes nothing that is not proved.
    default = "accept" if group is Group.MOVED else "skip"
    menu = questionary.select("What now?", _menu(group, proposed), default, use_shortcuts=True)
    answer = _answer(menu)
    if answer == "accept":
        answers.accepted += proposed
    elif answer == "pick":
        offers = [offer for decision in decisions for offer in decision.offers]
        boxes = [Choice(tidy_view.in_words(offer), offer) for offer in offers]
        answers.accepted += _answer(questionary.checkbox("Which?", boxes, validate=_one_each))
    elif answer == "script":
        _ask_for_script(decisions, answers)


def _menu(group: Group, proposed: list[Offer]) -> list[Choice]:
    choices = []
    if proposed:
        totals = Counter(_VERBS[offer.action] for offer in proposed)
        summary = ", ".join(f"{verb} {number:,}" for verb, number in totals.items())
        choices.append(Choice(f"Accept: {summary}", "accept", shortcut_key="a"))
    choices.append(Choice("Pick from them", "pick", shortcut_key="p"))
    if group is Group.GONE:
        choices.append(Choice("Write a cleanup script for some", "script", shortcut_key="c"))
    choices.append(Choice("Skip", "skip", shortcut_key="s"))
    return choices


def _ask_for_script(decisions: list[Decision], answers: Answers) -> None:
    boxes = [Choice(printable(f"{one.store.label}: {one.why}"), one.store) for one in decisions]
    answers.to_remove = _answer(questionary.checkbox("Which should it remove?", boxes))
    if answers.to_remove:
        name = questionary.text("Write it to", "~/ccmemd-cleanup.sh", validate=_is_free)
        answers.script_file = accepting.script_file(_answer(name), options.here())


def _answer(question: questionary.Question) -> Any:
    try:
        return question.unsafe_ask()
    except (KeyboardInterrupt, EOFError):
        raise Failure("nothing was done") from None


def _one_each(picked: list[Any]) -> bool | str:
    is_one_each = len({offer.store.id for offer in picked}) == len(picked)
    return is_one_each or "Pick only one line for each store."


def _is_free(name: str) -> bool | str:
    try:
        accepting.script_file(name, options.here())
    except Failure as failure:
        return printable(failure.cause)
    return True
