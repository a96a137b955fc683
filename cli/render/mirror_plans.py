"""What each `mirror` command is about to do, shown before it asks."""

from ccmemd.locations import mirror_folder
from ccmemd.mirror.adding import Addition
from ccmemd.mirror.conflicts import OpenConflict
from ccmemd.mirror.decisions import NewMirror
from ccmemd.mirror.left_out import MirrorRemoval
from ccmemd.mirror.transport import shown_url
from ccmemd.notes.mirror_outcome import Listed, MirrorOutcome
from ccmemd.plans.unified_diff import hunks
from ccmemd.text.display import count, named, short_path
from ccmemd.text.remedy import Remedy

from . import masking, mirror_view, output, plan_view
from .masking import masked
from .output import Styled

_PRIVATE = (
    "The repository should be private: it gets these notes as plain text, with each workspace's "
    "path and git remote, and its history keeps them."
)


def show_init(new: NewMirror) -> None:
    state, projects = new
    output.say(
        Styled(f"Mirror with {short_path(shown_url(state.url))}, as {state.machine}", "bold")
    )
    remarks = []
    if projects:
        remarks.append(
            f"It holds {count(projects, 'project')}. Those that are here too will arrive."
        )
    remarks.append(
        "No note leaves this machine before `ccmemd mirror add`. The repository should be private."
    )
    warnings = ["HTTP is not encrypted."] if state.url.startswith("http:") else []
    plan_view.print_remarks(remarks, warnings)


def show_addition(addition: Addition) -> None:
    output.say(Styled(f"Send to {short_path(addition.remote)}", "bold"))
    output.say()
    shown = {one.folder: one for one in (*addition.named, *addition.taken_by_all)}.values()
    rows = [[one.label, count(addition.note_counts.get(one.folder, 0), "note")] for one in shown]
    output.table([], rows, indent="  ")
    remarks = []
    if addition.everything:
        remarks.append("Every future project is sent too, unless it is in the temporary folder.")
    if addition.waiting:
        project = f"{addition.waiting.label} ({addition.waiting.key})"
        remarks.append(f"Its notes and those of {project} are merged, on every machine.")
    if addition.returning:
        returning = named(addition.returning)
        remarks.append(f"What changed in {returning} meanwhile is merged, and nothing is deleted.")
    if addition.staying_out:
        remarks.append(f"Removed, and sent only if added by name: {named(addition.staying_out)}.")
    for key in addition.joined:
        remarks.append(f"Its own folder in the repository, {key}, is then removed.")
    for one in addition.parted:
        remarks.append(f"{one.label} is no longer exchanged with {one.key}.")
    plan_view.print_remarks([*remarks, _PRIVATE, "A note that holds a secret stays here."], [])


def show_removal(removal: MirrorRemoval) -> None:
    output.say(Styled(f"Stop exchanging with {short_path(removal.remote)}", "bold"))
    output.say()
    output.table([], [[one.label] for one in removal.named], indent="  ")
    remark = (
        "This machine neither sends nor takes in their changes. Every note stays where it is: "
        "here, on other machines, and in the repository with its history."
    )
    warnings = []
    if removal.unsettled:
        changes = count(removal.unsettled, "change")
        warnings.append(f"Held or in conflict, and left so until it is added again: {changes}.")
    plan_view.print_remarks([remark], warnings)


def show_holds(title: str, held: list[Listed]) -> None:
    output.say(Styled(title, "bold"))
    mirror_view.show_entries(held)


def show_conflicts(conflicts: list[OpenConflict]) -> None:
    for conflict in conflicts:
        _show_conflict(conflict)
    output.say("The notes stay as they are now. --other takes the other text instead.")


def show_stop(outcome: MirrorOutcome | None) -> None:
    output.say(Styled("Stop mirroring", "bold"))
    remark = (
        "Every note stays where it is, here and in the repository. "
        f"The local clone in {short_path(mirror_folder())} is deleted."
    )
    unseen = Remedy("Some conflicts are not settled. To see them first", ("mirror", "settle"))
    plan_view.print_remarks([remark], [unseen] if outcome and outcome.conflicts else [])


def _show_conflict(conflict: OpenConflict) -> None:
    one = conflict.listed
    output.say(Styled(masked(f"{one.label}  {one.file}"), "bold"), f"  conflict {one.reason}")
    output.say(f"  {one.why[0].upper()}{one.why[1:]}. - is the other text, + the note now.")
    if conflict.other is None:
        output.say("  The other text is no longer in the repository.")
    else:
        lines = hunks(conflict.other, conflict.kept or b"", masked=masking.is_on())
        plan_view.print_difference(lines, "  ")
    output.say()
