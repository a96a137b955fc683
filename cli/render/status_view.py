"""`status` for a terminal: the counts, a table for each state, and the other concerns."""

from typing import TypeVar

from ccmemd.attention.concern import Concern, Severity
from ccmemd.attention.gathering import by_kind, summarised
from ccmemd.attention.kinds.lost_notes import LOST_NOTES
from ccmemd.attention.kinds.moved import MOVED, REPLACED, relinking_all
from ccmemd.attention.kinds.not_urgent.missing import ORPHANED, UNRESOLVED
from ccmemd.attention.remedies import restoring
from ccmemd.classify.verdict import Status
from ccmemd.index.read import Store, StoredRoot
from ccmemd.projects.project import Projects, ProjectState
from ccmemd.refresh import daemon_state, opening
from ccmemd.report.status import COUNTED, Overview, StoreFilter, overview_of
from ccmemd.text import display, times

from . import output
from .output import Part, Styled

_Item = TypeVar("_Item")

_MOST_ORPHANED = 6
_MOST_OTHERS = 3
_STYLES = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.ADVICE: ""}
_HEADINGS = {ProjectState.RELINKED: "Relinked", ProjectState.REPLACED: "Replaced"}
_RANKS = {
    ProjectState.MOVED: -1,
    ProjectState.REPLACED: -1,
    ProjectState.PINNED: 1,
    ProjectState.RELINKED: 1,
}
_TABLES = ("Orphaned", "Replaced", "Unresolved", "Existing", "Removed")


def count_line(projects: Projects) -> list[Part]:
    """The line of counts, which `scan` prints too."""
    parts: list[Part] = [Styled(display.count(len(projects.counted), "store"), "bold")]
    by_status = projects.by_status()
    for status in COUNTED:
        if by_status[status]:
            words = f"{by_status[status]:,} {status.lower()}"
            parts += [" · ", Styled(words, output.STATUS_STYLES[status])]
    excluded = sum(store.is_excluded for store in projects.counted)
    if excluded:
        parts.append(f" · {excluded:,} excluded")
    return parts


def print_plain_status() -> None:
    """Answer `status` with no options."""
    with opening.open_index() as reader:
        overview = overview_of(reader, StoreFilter(), None, with_routine=False)
        print_overview(overview, everything=False)


def print_overview(facts: Overview, *, everything: bool) -> None:
    _print_head(facts)
    _StoreTables(facts, everything).print()
    has_stores = facts.projects.counted or facts.projects.relinked
    losses = [concern for concern in facts.concerns if concern.kind is LOST_NOTES]
    if facts.wanted.is_set and not facts.chosen():
        output.say()
        output.say("No store matches.")
    elif facts.is_of_the_present and not (has_stores or losses) and not facts.wanted.is_set:
        _print_where_we_looked(facts.roots)
    if facts.other_sizes:
        history = display.size(facts.other_sizes.prompt_history_bytes)
        pastes = display.size(facts.other_sizes.paste_bytes)
        output.say()
        output.say(f"Beside the stores: {history} of prompt history, {pastes} of pastes.")
    _print_losses(losses)
    for of_one_kind in by_kind(facts.sentences(everything=everything)).values():
        shown = of_one_kind if everything else _at_most(of_one_kind, _MOST_OTHERS)
        for concern in shown:
            output.say()
            _print_sentence(concern)
        if len(of_one_kind) > len(shown):
            more = f"and {len(of_one_kind) - len(shown):,} more: "
            output.say(more, output.command("ccmemd status --all"))


def _print_head(facts: Overview) -> None:
    counts = count_line(facts.projects)
    if facts.is_of_the_present:
        when = f"{_daemon_in_words()}, scanned {times.ago(facts.scanned_at)}"
    else:
        when = f"as of {times.local(facts.now)}"
    length = sum(len(part if isinstance(part, str) else part.text) for part in counts)
    if length + len(when) + 3 > output.width():
        output.say(*counts)
        output.say(when)
    else:
        output.say(*counts, " · ", when)


def _daemon_in_words() -> str:
    state = daemon_state.read()
    if state is None:
        return "no daemon"
    return "daemon watching" if state.watching else "daemon starting"


def _print_where_we_looked(roots: list[StoredRoot]) -> None:
    output.say()
    for root in roots:
        found = "There is no Claude Code folder at" if root.problem == "missing" else "No notes in"
        output.say(f"{found} {display.short_path(root.path)}.")
    output.paragraph("If Claude Code keeps its files elsewhere, set CLAUDE_CONFIG_DIR.")


def _print_losses(losses: list[Concern]) -> None:
    rows: list[list[Part]] = [
        [loss.project.label, times.ago(loss.since), f"{loss.notes:,}", _command(loss)]
        for loss in losses[:_MOST_OTHERS]
        if loss.project
    ]
    if rows:
        output.say()
        output.table(["Lost notes", "when", "notes", ""], rows, right=[2])
    if len(losses) > len(rows):
        output.say(
            f"and {len(losses) - len(rows):,} more: ", output.command("ccmemd log --since 7d")
        )


def _print_sentence(concern: Concern) -> None:
    style = _STYLES[concern.kind.severity]
    if concern.kind.is_a_count:
        output.say(Styled(concern.advice.introduction, style), " ", _command(concern))
    else:
        output.advise(concern.advice, style=style)


def _command(concern: Concern) -> Part:
    if concern.best_command:
        return output.command(concern.best_command)
    return "excluded: ccmemd keeps no copy" if concern.store and concern.store.is_excluded else ""


class _StoreTables:
    """The tables of stores. By default they show what needs attention, and fit a screen."""

    def __init__(self, facts: Overview, everything: bool) -> None:
        self._facts = facts
        self._is_complete = everything or facts.wanted.is_set
        self._moves = {
            concern.store.id: concern
            for concern in facts.concerns
            if concern.store and concern.kind in (MOVED, REPLACED)
        }

    def print(self) -> None:
        groups: dict[str, list[Store]] = {}
        states = self._facts.projects.states
        for store in self._facts.passing():
            heading = _HEADINGS.get(states[store.id]) or store.status.capitalize()
            groups.setdefault(heading, []).append(store)
        if not self._is_complete:
            groups.pop("Existing", None)
            groups["Orphaned"] = self._print_moves(groups.get("Orphaned", []))
        left_out = 0
        for heading in _TABLES:
            if groups.get(heading):
                left_out += self._print_table(heading, groups[heading])
        # These rows have no command, since the choice depends on a search of the disk.
        has_choices = any(one.kind in (ORPHANED, UNRESOLVED) for one in self._facts.concerns)
        if left_out or (has_choices and not self._facts.wanted.is_set):
            output.say()
            output.say("To go through them all: ", output.command("ccmemd tidy"))
        relinked = groups.get("Relinked")
        if relinked and self._facts.wanted.is_set:
            not_shown = f"{display.count(len(relinked), 'relinked store')} not shown: "
            output.say()
            output.say(not_shown, output.command("ccmemd status --all"))
        elif relinked and self._is_complete:
            self._print_table("Relinked", relinked)

    def _print_moves(self, orphans: list[Store]) -> list[Store]:
        """Print the moves that one command settles together, and return the other orphans."""
        parts = [concern for concern in self._moves.values() if concern.kind is MOVED]
        for_all = relinking_all(self._facts.projects, parts)
        are_few_and_apart = len(parts) <= _MOST_ORPHANED and not any(one.part_of for one in parts)
        if are_few_and_apart or not for_all:
            parts = [concern for concern in parts if concern.part_of]
        if not parts:
            return orphans
        moves = summarised(parts)
        shown = _at_most(moves, _MOST_ORPHANED)
        is_command_below = for_all and len(moves) > 1
        output.say()
        rows = [
            [_move_in_words(move), "" if is_command_below else _command(move)] for move in shown
        ]
        output.table([], rows)
        if len(moves) > len(shown):
            output.say(f"and {len(moves) - len(shown):,} more moves")
        if for_all and is_command_below:
            output.say("  ", output.command(for_all))
        # By path, so that a team store goes along with its project's.
        paths = {concern.store.path for concern in parts if concern.store}
        return [store for store in orphans if store.pinned or store.path not in paths]

    def _print_table(self, heading: str, stores: list[Store]) -> int:
        """Print one table, and return how many stores it leaves out."""
        shown = sorted(stores, key=self._most_pressing_first)
        if not self._is_complete:
            shown = _at_most(shown, _MOST_ORPHANED if heading == "Orphaned" else _MOST_OTHERS)
        output.say()
        self._print_rows(heading, shown)
        if heading == "Replaced" and shown[0].id in self._moves:
            for other in self._moves[shown[0].id].remedies[1:]:
                output.say(other.introduction, " ", output.command(other))
        left_out = len(stores) - len(shown)
        if left_out:
            option = "--all" if heading == "Replaced" else f"--status {heading.lower()}"
            output.say(f"and {left_out:,} more: ", output.command(f"ccmemd status {option}"))
        return left_out

    def _print_rows(self, heading: str, stores: list[Store]) -> None:
        rows: list[list[Part]] = []
        if heading == "Orphaned":
            for store in stores:
                age = store.orphan_age(self._facts.now, "≥")
                rows.append([store.label, age, self._notes(store), _why(store), self._step(store)])
            output.table([heading, "for", "notes", "", ""], rows, right=[2])
        elif heading == "Existing":
            for store in stores:
                written = self._ago(store.modified_at)
                rows.append([store.label, written, self._notes(store), _remarks(store)])
            output.table([heading, "last written", "notes", ""], rows, right=[2])
        elif heading == "Removed":
            for store in stores:
                rows.append([store.label, self._ago(store.since), output.command(restoring(store))])
            output.table([heading, "when", ""], rows)
        else:
            rows = [[store.label, _why(store), self._step(store)] for store in stores]
            output.table([heading, "", ""], rows)

    def _most_pressing_first(self, store: Store) -> tuple[int, float, str]:
        """What can be mended first, what has been dealt with last, and otherwise the newest."""
        rank = _RANKS.get(self._facts.projects.states[store.id], 0)
        return rank, 0 if store.exists else -store.since, store.label

    def _ago(self, moment: float | None) -> str:
        return "" if moment is None else f"{times.duration_words(self._facts.now - moment)} ago"

    def _notes(self, store: Store) -> str:
        return f"{self._facts.projects.notes_in(store):,}"

    def _step(self, store: Store) -> Part:
        return _command(self._moves[store.id]) if store.id in self._moves else ""


def _move_in_words(move: Concern) -> str:
    if move.project and move.moved:
        return f"{move.project.label} moved to {display.short_path(move.moved.new)}"
    return move.message.removesuffix(".")


def _at_most(items: list[_Item], most: int) -> list[_Item]:
    """The first few. One more is kept, since saying that it is left out would take its line."""
    return items if len(items) <= most + 1 else items[:most]


def _remarks(store: Store) -> Part:
    remarks: list[str] = []
    if not store.kind.traits.is_default:
        remarks.append(store.kind)
    if store.pinned:
        remarks.append("pinned")
    return Styled(", ".join(remarks), "dim")


def _why(store: Store) -> str:
    if store.exists and store.moved_to:
        why = f"loads the notes of {display.short_path(store.moved_to)}, which moved away"
    elif store.notes_went_to:
        why = f"relinked to {display.short_path(store.notes_went_to)}"
    elif store.status is Status.UNRESOLVED:
        why = f"{store.reason}: {store.detail}" if store.detail else store.reason
    elif store.moved_to:
        why = f"moved to {display.short_path(store.moved_to)}"
    else:
        why = store.reason
    return f"{why}, pinned" if store.pinned else why
