"""Carrying out what `setup` has proposed. A part that fails does not hold up the others."""

import contextlib
import os

from .. import locations
from ..errors import Failure, explain
from ..index.database import Index
from ..index.read import Reader
from ..plans import journal
from ..plans.apply import apply
from ..plans.plan import Plan
from ..refresh import daemon_state, opening
from .setup_parts import PartProposal, SetupPart

Failures = dict[SetupPart, Failure]


def switch_on(proposals: list[PartProposal]) -> Failures:
    """Make the changes, and return why each part failed that did."""
    failures: Failures = {}
    _prepare_index()
    with contextlib.suppress(Failure):  # a daemon in trouble may be about to be replaced
        opening.rescan()  # the plugin's rules name the stores that the index knows
    _edit_files("Set up", proposals, failures)
    # The service goes last, so that it starts with the new config.
    _finish(sorted(proposals, key=lambda one: one.part is SetupPart.SERVICE), failures)
    return failures


def switch_off(proposals: list[PartProposal]) -> Failures:
    """Take the parts away, and return why each part failed that did."""
    failures: Failures = {}
    _edit_files("Switch off", proposals, failures)
    _finish(proposals, failures)
    with contextlib.suppress(OSError):  # it is not empty, or it is a link
        os.rmdir(os.path.dirname(locations.config_file()))
    if daemon_state.read():
        with contextlib.suppress(Failure):
            opening.rescan()  # at which the daemon reads the config again
    return failures


def apply_journalled(plan: Plan) -> None:
    if not plan:
        return
    _prepare_index()
    with Reader() as reader:
        plan = journal.vetted(reader, plan)
    with Index() as index:
        apply(plan, index)


def _prepare_index() -> None:
    """Make or upgrade the index, which holds the journal. An old release's daemon would not."""
    with Index() as index, index.write():
        pass


def _edit_files(verb: str, proposals: list[PartProposal], failures: Failures) -> None:
    """Change the user's files in one operation, of the parts whose steps can be planned."""
    for proposal in proposals:
        try:
            if proposal.add_steps:
                proposal.add_steps(Plan(""))
        except Failure as failure:
            failures[proposal.part] = failure
    edits = {
        one.part: one.add_steps for one in proposals if one.add_steps and one.part not in failures
    }
    plan = Plan(f"{verb} {', '.join(edits)}")
    for add_steps in edits.values():
        add_steps(plan)
    apply_journalled(plan)


def _finish(proposals: list[PartProposal], failures: Failures) -> None:
    for proposal in proposals:
        try:
            if proposal.finish and proposal.part not in failures:
                proposal.finish()
        except Failure as failure:
            failures[proposal.part] = failure
        except OSError as error:
            failures[proposal.part] = Failure(explain(error))
