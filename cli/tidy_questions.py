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


def go_through(agenda: Agenda) -> Answers:
    answers = Answers()
    for group in Group:
        if decisions := agenda.of(group):
            tidy_view.show_group(group, decisions, with_commands=False)
            _ask_about(group, decisions, answers)
            output.say()
    return answers


def _ask_about(group: Group, decisions: list[Decision], answers: Answers) -> None:
    proposed = [one.proposed for one in decisions if one.proposed]
    totals = Counter(_VERBS[offer.action] for offer in proposed)
    summary = ", ".join(f"{verb} {number:,}" for verb, number in totals.items())
    choices = [Choice(f"Accept: {summary}", "accept", shortcut_key="a")] * bool(proposed)
    choices.append(Choice("Pick from them", "pick", shortcut_key="p"))
    if group is Group.GONE:
        choices.append(Choice("Write a cleanup script for some", "script", shortcut_key="c"))
    choices.append(Choice("Skip", "skip", shortcut_key="s"))
    # Enter alone takes nothing that is not proved.
    default = "accept" if group is Group.MOVED else "skip"
    answer = _answer(questionary.select("What now?", choices, default, use_shortcuts=True))
    if answer == "accept":
        answers.accepted += proposed
    elif answer == "pick":
        offers = [offer for one in decisions for offer in one.offers]
        boxes = [Choice(tidy_view.in_words(offer), offer) for offer in offers]
        answers.accepted += _answer(questionary.checkbox("Which?", boxes, validate=_one_each))
    elif answer == "script":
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
