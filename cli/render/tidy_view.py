"""The groups of `tidy` as a person reads them."""

from ccmemd.text.display import count, printable, short_path
from ccmemd.tidy.agenda import Agenda
from ccmemd.tidy.decision import Action, Decision, Group, Offer

from . import output
from .masking import masked
from .output import Styled

_HEADINGS = {
    Group.MOVED: ("Moved", "Relink copies the notes to the new place."),
    Group.PROBABLY_MOVED: ("Probably moved", "These are guesses. Relink copies the notes there."),
    Group.WORKTREE: ("Removed worktrees", "Relink merges the notes into the main checkout's."),
    Group.GONE: ("Gone", "Pin those to keep. A cleanup script can remove the others."),
    Group.UNRESOLVED: ("Unresolved", "Only you can tell. Pin one to hear no more of it."),
    Group.FIXABLE: ("Fixable", "These can be mended without losing any text."),
}


def show_other_concerns(agenda: Agenda) -> None:
    """List the concerns that have commands of their own, which `tidy` does not ask about."""
    if not agenda.other_concerns:
        return
    output.say(Styled("Needs attention", "bold"))
    for concern in agenda.listed:
        for remedy in (concern.advice, *concern.remedies[1:]):
            output.advise(remedy, mask=masked)
    output.say()


def show_group(group: Group, decisions: list[Decision], *, is_asking: bool) -> None:
    """List a group. While asking, the commands that can be picked are left out."""
    title, explanation = _HEADINGS[group]
    output.say(Styled(f"{title}: {count(len(decisions), 'store')}", "bold"))
    output.paragraph(explanation)
    has_one_reason = len(decisions) > 1 and len({one.why for one in decisions}) == 1
    if has_one_reason:
        output.paragraph(f"For each: {masked(decisions[0].why)}", style="dim")
    for decision in decisions:
        to = decision.proposed.to if decision.proposed else None
        output.say("  ", decision.store.label, f" → {short_path(to)}" if to else "")
        if not has_one_reason:
            output.paragraph(masked(decision.why), "      ", "dim")
        # `tidy --yes` stands for the commands of the proved moves.
        _show_commands(decision, with_offers=not is_asking and group is not Group.MOVED)
    output.say()


def _show_commands(decision: Decision, *, with_offers: bool) -> None:
    for remedy in decision.concern.remedies:
        is_on_offer = decision.offer_for(remedy) or decision.group is Group.GONE
        if remedy.command and (with_offers or not is_on_offer):
            output.say("      ", output.command(remedy))


def warn_if_stopped_early(agenda: Agenda) -> None:
    if agenda.stopped_early:
        output.warn(
            f"The search stopped early, after {count(agenda.folders_searched, 'folder')}, so a "
            "workspace may have been missed. To search on: ccmemd tidy --search-for 1m"
        )


def in_words(offer: Offer) -> str:
    """An offer as a line to pick."""
    label = offer.store.label
    to = printable(short_path(offer.to or ""))
    return {
        Action.RELINK: f"Relink {label} to {to}",
        Action.RESOLVE_AT: f"{label} belongs to the folder now at {to}",
        Action.RESOLVE_GONE: f"{label} is gone for good",
        Action.PIN: f"Pin {label}",
        Action.FIX: f"Mend {label}",
    }[offer.action]
