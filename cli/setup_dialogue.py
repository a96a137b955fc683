"""What `setup` shows, asks, and says when it is done."""

import os
import sys

from ccmemd import locations
from ccmemd.agents import meaning_setup, setup_run
from ccmemd.agents.setup_parts import PartProposal, SetupPart
from ccmemd.errors import Failure
from ccmemd.recall import meaning
from ccmemd.refresh import daemon_state, opening
from ccmemd.report.status import StoreFilter, overview_of
from ccmemd.text.display import count, short_path
from ccmemd.text.remedy import Remedy

from . import confirm, conversation_copies, options, setup_plan
from .render import output, setup_view, status_view
from .setup_plan import PartChoice


def switch_on(choice: PartChoice, model: str | None, *, dry_run: bool, yes: bool) -> None:
    """Show the plan, ask once, carry it out, and show that the daemon watches."""
    if SetupPart.MEANING in choice.named:
        model = meaning_setup.choose_model(model, options.here())
    proposals = setup_plan.to_switch_on(choice, model)
    if not (choice.named or dry_run or yes or confirm.has_terminal()):
        setup_view.show(proposals)
        if any(one.is_change for one in proposals):
            output.say("Nothing was changed. To go ahead, add ", output.command("--yes"), ".")
        return
    failures = _failures_of(proposals)
    if _is_agreed(proposals, dry_run=dry_run, yes=yes):
        failures |= setup_run.switch_on(proposals)
        changed = [one.part for one in proposals if one.is_change and one.part not in failures]
        if model and SetupPart.MEANING in changed:
            _embed(model)
        if SetupPart.CONVERSATIONS in changed and not daemon_state.read():
            with opening.open_index(cached=True) as reader:
                conversation_copies.catch_up(reader)
        _say_what_is_set_up(changed, choice)
    elif dry_run:
        _raise_if_any(failures, "not set up")
        return
    if choice.has(SetupPart.SERVICE) and SetupPart.SERVICE not in failures:
        _prove_and_show_status()
    elif daemon_state.read():
        opening.rescan()  # at which the daemon reads the config again
    _raise_if_any(failures, "not set up")


def switch_off(choice: PartChoice, *, dry_run: bool, yes: bool) -> None:
    proposals = setup_plan.to_switch_off(choice)
    failures = _failures_of(proposals)
    if _is_agreed(proposals, dry_run=dry_run, yes=yes, is_removal=True):
        failures |= setup_run.switch_off(proposals)
        changed = [one.part for one in proposals if one.is_change and one.part not in failures]
        if changed:
            output.say(f"Removed: {', '.join(changed)}.")
    if not (choice.named or choice.left_out or dry_run):
        _say_where_the_data_is()
    _raise_if_any(failures, "not removed")


def _is_agreed(
    proposals: list[PartProposal], *, dry_run: bool, yes: bool, is_removal: bool = False
) -> bool:
    """Show the plan, and return whether there is something to do and it is to be done."""
    if len(proposals) == 1 and proposals[0].failure:
        raise proposals[0].failure
    setup_view.show(proposals, is_removal=is_removal)
    changes = sum(one.is_change for one in proposals)
    if not changes:
        output.say("Nothing else to do." if _failures_of(proposals) else "Nothing to do.")
        return False
    if changes > 2 and not yes:
        output.say("To leave a part out, add ", output.command("--without PART"), ".")
    is_agreed = confirm.agreed(dry_run=dry_run, yes=yes)
    sys.stdout.flush()
    return is_agreed


def _embed(model: str) -> None:
    output.say("Embedding. If you interrupt it, the same command goes on from there.")
    sys.stdout.flush()
    output.say(f"Embedded {count(meaning.embed_pending(model), 'passage')}.")


def _say_what_is_set_up(changed: list[SetupPart], choice: PartChoice) -> None:
    if not changed:
        return
    opposite = Remedy.run("setup", *choice.named, "--remove")
    output.say(f"Set up: {', '.join(changed)}.")
    if SetupPart.CLAUDE in changed:
        output.say("Claude Code loads the plugin from its next session on.")
    output.say("To switch it off again: ", output.command(opposite))


def _prove_and_show_status() -> None:
    """Have the daemon itself scan, which shows that it hears a request and can write the index."""
    has_answered = opening.rescan()
    running = daemon_state.read()
    if not (has_answered and running and running.watching):
        raise Failure("the daemon has ended", Remedy("To see why", ("run",)))
    output.say(f"The daemon is watching, as pid {running.pid}, and has just scanned every store.")
    output.say()
    with opening.open_index() as reader:
        facts = overview_of(reader, StoreFilter(), None, with_routine=False)
        status_view.print_overview(facts, everything=False)


def _say_where_the_data_is() -> None:
    folders = (locations.data_folder(), os.path.dirname(locations.config_file()))
    data, config = folders
    kept = [folder for folder in folders if os.path.isdir(folder) and os.listdir(folder)]
    if data in kept:
        what = "The versions of your notes, and any kept conversations,"
        output.paragraph(f"{what} are still in {short_path(data)}.")
    if config in kept:
        output.paragraph(f"Your config is still in {short_path(config)}.")
    if kept:
        sentence = "Claude Code needs none of that. To delete it for good"
        output.advise(Remedy(sentence, ("-r", *kept), program="rm"))


def _failures_of(proposals: list[PartProposal]) -> setup_run.Failures:
    return {one.part: one.failure for one in proposals if one.failure}


def _raise_if_any(failures: setup_run.Failures, outcome: str) -> None:
    sys.stdout.flush()
    for failure in {failure.cause: failure for failure in failures.values()}.values():
        output.complain_of(failure)
    if failures:
        raise Failure(f"{outcome}: {', '.join(failures)}")
