"""Connecting each part: what is shown, what is asked, and in which order it is done."""

import os
import sys
from collections.abc import Callable
from typing import NamedTuple

from ccmemd import config
from ccmemd.agents import codex_server, plugin
from ccmemd.agents.config_edit import plan_setting
from ccmemd.agents.setup_parts import PartStatus, SetupPart, SetupState
from ccmemd.errors import Failure
from ccmemd.locations import absolute
from ccmemd.plans.plan import Plan
from ccmemd.refresh import daemon_state, opening
from ccmemd.text.display import count, short_path
from ccmemd.text.remedy import Remedy

from . import confirm, options
from .render import output

_STYLES = {SetupState.ON: "green", SetupState.INCOMPLETE: "yellow", SetupState.UNAVAILABLE: "dim"}


class Wish(NamedTuple):
    remove: bool = False
    model: str | None = None
    dry_run: bool = False
    yes: bool = False


def show_and_offer(
    parts: list[PartStatus], install_service: Callable[[], None], *, may_ask: bool
) -> None:
    rows = ((p.part, output.Styled(p.state, _STYLES.get(p.state, "")), p.detail) for p in parts)
    output.table((), rows)
    if not (missing := [one for one in parts if one.remedy.command]):
        return
    output.say()
    if not (may_ask and confirm.is_interactive()):
        output.say("To set up the rest:")
        for one in missing:
            output.say("  ", output.command(one.remedy))
        return
    import questionary

    choices = [questionary.Choice(one.remedy.typed, one.part) for one in missing]
    chosen = questionary.checkbox("Which shall be set up now?", choices).unsafe_ask()
    failed = []
    # The service goes last, so that it starts with the new config.
    for part in sorted(chosen, key=lambda part: part is SetupPart.SERVICE):
        output.say()
        try:
            STEPS.get(part, lambda _: install_service())(Wish(yes=True))
        except Failure as failure:  # the others do not depend on it
            output.complain_of(failure)
            failed.append(part)
    if failed:
        raise Failure(f"not set up: {', '.join(failed)}")


def _carry_out(make_plan: Callable[[], Plan], wish: Wish) -> bool:
    opening.open_index(fresh=True).close()  # the journal is in the index
    return confirm.carry_out(make_plan(), dry_run=wish.dry_run, yes=wish.yes)


def _claude(wish: Wish) -> None:
    _carry_out(plugin.plan_removal if wish.remove else plugin.plan_install, wish)
    if wish.remove and not wish.dry_run:
        plugin.remove_empty_folders()


def _codex(wish: Wish) -> None:
    if not (step := codex_server.removal() if wish.remove else codex_server.registration()):
        output.say("Nothing to do.")
        return
    output.advise(step)
    if confirm.agreed(dry_run=wish.dry_run, yes=wish.yes):
        codex_server.run(step)
        opposite = "ccmemd setup codex" + " --remove" * (not wish.remove)
        output.say("Done. ", output.command(opposite), " reverses it.")


def _meaning(wish: Wish) -> None:
    from ccmemd.sessions.recall import meaning, model_files

    if wish.remove:
        model, intent = "", "Recall by words alone, and delete the vectors and fetched models."
    else:
        model_files.require_extra()
        model = _named_model(wish) or config.load().recall_model or meaning.DEFAULT_MODEL
        how = "Use the model in" if model_files.is_folder(model) else "Fetch the model"
        intent = f"{how} {short_path(model)}, set recall.model, and embed what is there."
    output.paragraph(intent)
    if not confirm.agreed(dry_run=wish.dry_run, yes=wish.yes):
        return
    if model:
        meaning.fetch(model)  # first, so that the config never names a model that does not work
    if config.load().recall_model != model:
        _carry_out(lambda: plan_setting("Set recall.model", "recall.model", model), Wish(yes=True))
    if wish.remove:
        meaning.remove()
        output.say("The vectors and fetched models are gone.")
        return
    output.say("Embedding. If you interrupt it, the same command goes on from there.")
    sys.stdout.flush()
    output.say(f"Embedded {count(meaning.embed_pending(model), 'passage')}.")


def _named_model(wish: Wish) -> str:
    """A folder is made absolute, since the daemon and the server start elsewhere."""
    name = (wish.model or "").strip()
    folder = absolute(name, options.here())
    return folder if name and (name.startswith(".") or os.path.isdir(folder)) else name


def _relink(wish: Wish) -> None:
    summary = "Relink only when asked" if wish.remove else "Relink a proven move unasked"
    is_changed = _carry_out(lambda: plan_setting(summary, "relink.auto", not wish.remove), wish)
    if is_changed and daemon_state.read():
        advice = "The daemon goes by the old setting until it gets SIGHUP. For the service"
        output.advise(Remedy(advice, ("--user", "reload", "ccmemd"), "systemctl"))


STEPS: dict[SetupPart, Callable[[Wish], None]] = {
    SetupPart.CLAUDE: _claude,
    SetupPart.CODEX: _codex,
    SetupPart.MEANING: _meaning,
    SetupPart.RELINK: _relink,
}
