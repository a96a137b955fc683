"""What `setup` shows and asks for each part."""

import sys
from collections.abc import Callable
from typing import NamedTuple

from ccmemd.agents import codex_server, meaning_setup, plugin
from ccmemd.agents.config_edit import plan_setting
from ccmemd.agents.setup_parts import PartStatus, SetupPart, SetupState
from ccmemd.errors import Failure
from ccmemd.plans.plan import Plan
from ccmemd.recall import meaning, model_files
from ccmemd.refresh import daemon_state, opening
from ccmemd.text.display import count, short_path
from ccmemd.text.remedy import Remedy

from . import confirm, options
from .render import output

_STYLES = {SetupState.ON: "green", SetupState.INCOMPLETE: "yellow", SetupState.UNAVAILABLE: "dim"}


class SetupOptions(NamedTuple):
    remove: bool = False
    model: str | None = None
    dry_run: bool = False
    yes: bool = False


def show_and_offer(
    parts: list[PartStatus], install_service: Callable[[], None], *, may_ask: bool
) -> None:
    """Show each part's state. Then offer the missing parts, or list their commands."""
    rows = [
        (one.part, output.Styled(one.state, _STYLES.get(one.state, "")), one.detail)
        for one in parts
    ]
    output.table((), rows)
    missing = [one for one in parts if one.remedy.command]
    if not missing:
        return
    output.say()
    if may_ask and confirm.is_interactive():
        _set_up_each(_ask_which(missing), install_service)
        return
    output.say("To set up the rest:")
    for one in missing:
        output.say("  ", output.command(one.remedy))


def set_up(part: SetupPart, chosen: SetupOptions) -> None:
    """Show what connecting or removing the part does, ask, and do it."""
    dialogues = {
        SetupPart.CLAUDE: _claude,
        SetupPart.CODEX: _codex,
        SetupPart.MEANING: _remove_meaning if chosen.remove else _meaning,
        SetupPart.RELINK: _relink,
    }
    dialogues[part](chosen)


def _ask_which(missing: list[PartStatus]) -> list[SetupPart]:
    import questionary

    choices = [questionary.Choice(one.remedy.typed, one.part) for one in missing]
    return list(questionary.checkbox("Which shall be set up now?", choices).unsafe_ask())


def _set_up_each(parts: list[SetupPart], install_service: Callable[[], None]) -> None:
    failed = []
    # The service goes last, so that it starts with the new config.
    for part in sorted(parts, key=lambda part: part is SetupPart.SERVICE):
        output.say()
        try:
            if part is SetupPart.SERVICE:
                install_service()
            else:
                set_up(part, SetupOptions(yes=True))
        except Failure as failure:  # the others do not depend on it
            output.complain_of(failure)
            failed.append(part)
    if failed:
        raise Failure(f"not set up: {', '.join(failed)}")


def _carry_out(make_plan: Callable[[], Plan], chosen: SetupOptions) -> bool:
    opening.open_index(fresh=True).close()  # the journal is in the index
    return confirm.carry_out(make_plan(), dry_run=chosen.dry_run, yes=chosen.yes)


def _carry_out_unasked(make_plan: Callable[[], Plan]) -> None:
    _carry_out(make_plan, SetupOptions(yes=True))


def _claude(chosen: SetupOptions) -> None:
    _carry_out(plugin.plan_removal if chosen.remove else plugin.plan_install, chosen)
    if chosen.remove and not chosen.dry_run:
        plugin.remove_empty_folders()


def _codex(chosen: SetupOptions) -> None:
    step = codex_server.removal() if chosen.remove else codex_server.registration()
    if not step:
        output.say("Nothing to do.")
        return
    output.advise(step)
    if confirm.agreed(dry_run=chosen.dry_run, yes=chosen.yes):
        codex_server.run(step)
        opposite = "ccmemd setup codex" if chosen.remove else "ccmemd setup codex --remove"
        output.say("Done. ", output.command(opposite), " reverses it.")


def _meaning(chosen: SetupOptions) -> None:
    model = meaning_setup.choose_model(chosen.model, options.here())
    how = "Use the model in" if model_files.is_folder(model) else "Fetch the model"
    output.paragraph(f"{how} {short_path(model)}, set recall.model, and embed what is there.")
    if confirm.agreed(dry_run=chosen.dry_run, yes=chosen.yes):
        meaning_setup.switch_on(model, _carry_out_unasked)
        output.say("Embedding. If you interrupt it, the same command goes on from there.")
        sys.stdout.flush()
        output.say(f"Embedded {count(meaning.embed_pending(model), 'passage')}.")


def _remove_meaning(chosen: SetupOptions) -> None:
    output.paragraph("Recall by words alone, and delete the vectors and fetched models.")
    if confirm.agreed(dry_run=chosen.dry_run, yes=chosen.yes):
        meaning_setup.switch_off(_carry_out_unasked)
        output.say("The vectors and fetched models are gone.")


def _relink(chosen: SetupOptions) -> None:
    summary = "Relink only when asked" if chosen.remove else "Relink a proven move unasked"
    is_changed = _carry_out(lambda: plan_setting(summary, "relink.auto", not chosen.remove), chosen)
    if is_changed and daemon_state.read():
        advice = "The daemon goes by the old setting until it gets SIGHUP. For the service"
        output.advise(Remedy(advice, ("--user", "reload", "ccmemd"), "systemctl"))
