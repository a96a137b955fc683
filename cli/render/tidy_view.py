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


def show_group(group: Group, decisions: list[Decision], *, with_commands: bool) -> None:
    title, explanation = _HEADINGS[group]
    output.say(Styled(f"{title}: {count(len(decisions), 'store')}", "bold"))
    output.paragraph(explanation)
    shared = len(decisions) > 1 and len({one.why for one in decisions}) == 1
    if shared:
        output.paragraph(f"For each: {masked(decisions[0].why)}", style="dim")
    for one in decisions:
        to = one.proposed and one.proposed.to
        output.say("  ", one.store.label, f" → {short_path(to)}" if to else "")
        if not shared:
            output.paragraph(masked(one.why), "      ", "dim")
        if with_commands and group not in (Group.MOVED, Group.GONE):
            for offer in one.offers:
                output.say("      ", output.command(offer.remedy))
    if with_commands and group is Group.GONE:
        output.say("To keep one: ", output.command("ccmemd pin STORE"))
        output.say("For a script: ", output.command("ccmemd cleanup --unused-for 90d"))
    output.say()


def warn_if_stopped_early(agenda: Agenda) -> None:
    if agenda.stopped_early:
        output.warn(
            f"The search stopped early, after {count(agenda.folders_searched, 'folder')}, so a "
            "workspace may have been missed. To search on: ccmemd tidy --search-for 1m"
        )


def in_words(offer: Offer) -> str:
    label, to = offer.store.label, printable(short_path(offer.to or ""))
    return {
        Action.RELINK: f"Relink {label} to {to}",
        Action.RESOLVE_AT: f"{label} belongs to the folder now at {to}",
        Action.RESOLVE_GONE: f"{label} is gone for good",
        Action.PIN: f"Pin {label}",
        Action.FIX: f"Mend {label}",
    }[offer.action]
