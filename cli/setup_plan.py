"""What `setup` proposes for the parts that were asked for, or for all of them."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from ccmemd.agents import codex_server, meaning_setup, plugin, setup_keys
from ccmemd.agents.setup_parts import PartProposal, SetupPart, SetupState
from ccmemd.errors import Failure
from ccmemd.refresh import daemon_state, on_demand

from .daemon_link import daemon

_NO_DAEMON = "No daemon runs, so later ones are copied only by `ccmemd scan`."


class PartChoice(NamedTuple):
    named: Collection[SetupPart] = ()  # none means every part
    left_out: Collection[SetupPart] = ()

    def has(self, part: SetupPart) -> bool:
        return (not self.named or part in self.named) and part not in self.left_out

    @property
    def is_plugin_alone(self) -> bool:
        """Whether the plugin was asked for, and nothing was said of the daemon."""
        mentioned = {*self.named, *self.left_out}
        return SetupPart.CLAUDE in self.named and SetupPart.SERVICE not in mentioned


def to_switch_on(choice: PartChoice, model: str | None = None) -> list[PartProposal]:
    """`model` is for the part `meaning`, which without one is only offered."""
    is_named = bool(choice.named)
    has_plugin = choice.has(SetupPart.CLAUDE) or plugin.is_installed()
    proposals = _of_chosen(
        choice,
        {
            SetupPart.SERVICE: lambda: daemon.service_setup.propose(has_plugin=has_plugin),
            SetupPart.CLAUDE: plugin.propose,
            SetupPart.CODEX: lambda: codex_server.propose(is_named=is_named),
            SetupPart.RELINK: lambda: setup_keys.propose_relink(is_named=is_named),
            SetupPart.CONVERSATIONS: lambda: _conversations(choice),
            SetupPart.MEANING: lambda: (
                meaning_setup.propose(model) if model else meaning_setup.offer()
            ),
        },
    )
    if choice.is_plugin_alone and not proposals[0].failure:
        proposals += filter(None, [daemon.service_setup.propose_with_plugin()])
    return proposals


def to_switch_off(choice: PartChoice) -> list[PartProposal]:
    proposals = _of_chosen(
        choice,
        {
            SetupPart.SERVICE: daemon.service_setup.propose_removal,
            SetupPart.CLAUDE: plugin.propose_removal,
            SetupPart.CODEX: codex_server.propose_removal,
            SetupPart.RELINK: setup_keys.propose_relink_removal,
            SetupPart.CONVERSATIONS: setup_keys.propose_conversations_removal,
            SetupPart.MEANING: lambda: meaning_setup.propose_removal(is_named=bool(choice.named)),
        },
    )
    if choice.is_plugin_alone:
        proposals += filter(None, [daemon.service_setup.propose_removal_with_plugin()])
    return proposals


def _conversations(choice: PartChoice) -> PartProposal:
    proposal = setup_keys.propose_conversations(is_named=bool(choice.named))
    has_daemon = choice.has(SetupPart.SERVICE) or daemon_state.read() or on_demand.is_allowed()
    if proposal.is_change and not has_daemon and not choice.is_plugin_alone:
        return proposal._replace(warnings=[_NO_DAEMON])
    return proposal


def _of_chosen(
    choice: PartChoice, proposers: dict[SetupPart, Callable[[], PartProposal]]
) -> list[PartProposal]:
    proposals = []
    for part in filter(choice.has, proposers):
        try:
            proposals.append(proposers[part]())
        except Failure as failure:
            proposals.append(
                PartProposal(part, SetupState.UNAVAILABLE, failure.cause, failure=failure)
            )
    return proposals
