"""The plan of `setup`: for each part what happens, and below that where."""

from ccmemd.agents.setup_parts import PartProposal, SetupState

from . import output
from .output import Styled

_STYLES = {"add": "green", "update": "yellow", "remove": "red", "skip": "dim"}
_INDENT = " " * 8


def show(proposals: list[PartProposal], *, is_removal: bool = False) -> None:
    for proposal in proposals:
        action = _action(proposal, is_removal)
        heading = Styled(action.ljust(len(_INDENT)), _STYLES.get(action, ""))
        output.say(heading, Styled(proposal.part, "bold"))
        output.paragraph(proposal.sentence, _INDENT)
        for place in proposal.places:
            output.say(_INDENT, Styled(place, "dim"))
        for warning in proposal.warnings:
            output.advise(warning, _INDENT, opening="Warning: ", style="yellow")
    output.say()


def _action(proposal: PartProposal, is_removal: bool) -> str:
    if not proposal.is_change:
        return "keep" if proposal.state is SetupState.ON else "skip"
    if is_removal:
        return "remove"
    return "add" if proposal.state is SetupState.OFF else "update"
