"""`status` for a terminal: the counts, the stores that need attention, and the warnings."""

from ccmemd.classify.verdict import Status
from ccmemd.claude.kinds import Kind
from ccmemd.index.read import Store, StoredRoot
from ccmemd.index.read.journal import Operation
from ccmemd.plans.journal import settling
from ccmemd.refresh import daemon_state
from ccmemd.relink.folder_moves import group_moves
from ccmemd.report.remedies import next_steps, restoring
from ccmemd.report.status import Health, Overview
from ccmemd.text import display, times
from ccmemd.text.remedy import Remedy

from . import output
from .counts import count_line
from .output import Part, Styled

_MOST_ORPHANED, _MOST_OTHERS = 6, 3
_REPLACED, _RELINKED = "replaced", "relinked"


def print_overview(
    facts: Overview,
    roots: list[StoredRoot],
    sizes: dict[str, int],
    *,
    complete: bool,
    is_filtered: bool,
) -> None:
    counts, state = count_line(facts.present, facts.settled), daemon_state.read()
    who = "no daemon" if not state else "daemon watching" if state.watching else "daemon starting"
    when = f"{who}, scanned {times.ago(facts.scanned_at)}"
    when = when if facts.health else f"as of {times.local(facts.now)}"
    length = sum(len(part if isinstance(part, str) else part.text) for part in counts)
    if length + len(when) + 3 > output.width():
        output.say(*counts)
        output.say(when)
    else:
        output.say(*counts, " · ", when)
    _print_stores(facts, complete=complete or is_filtered, with_relinked=complete)
    if is_filtered and not facts.chosen:
        output.say()
        output.say("No store matches.")
    elif facts.health and not facts.present and not is_filtered:
        _print_where_we_looked(roots)
    if sizes:
        history, pastes = map(display.size, sizes.values())
        output.say()
        output.say(f"Beside the stores: {history} of prompt history, {pastes} of pastes.")
    if facts.health:
        _print_health(facts.health)


def _print_where_we_looked(roots: list[StoredRoot]) -> None:
    output.say()
    for root in roots:
        found = "There is no Claude Code folder at" if root.problem == "missing" else "No notes in"
        output.say(f"{found} {display.short_path(root.path)}.")
    output.paragraph("If Claude Code keeps its files elsewhere, set CLAUDE_CONFIG_DIR.")


def _print_health(health: Health) -> None:
    rows: list[list[Part]] = [
        [store.label, times.ago(at), f"{notes:,}", output.command(restoring(store))]
        for store, _, at, notes in health.losses[:_MOST_OTHERS]
    ]
    if rows:
        output.say()
        output.table(["Lost notes", "when", "notes", ""], rows, right=[2])
    if more := len(health.losses) - len(rows):
        output.say(f"and {more:,} more: ", output.command("ccmemd log --since 7d"))
    if numbers := [display.count(n, kind[:-1]) for kind, n in health.findings.items() if n]:
        text = Styled(" and ".join(numbers), "red" if health.findings["errors"] else "yellow")
        output.say()
        output.say(text, " in the notes: ", output.command("ccmemd check"))
    if health.unreviewed:
        waiting = f"{display.count(health.unreviewed, 'change')} to review: "
        output.say()
        output.say(waiting, output.command("ccmemd review"))
    for warning in health.warnings:
        output.say()
        output.advise(warning, style="yellow")


def _print_stores(facts: Overview, *, complete: bool, with_relinked: bool) -> None:
    """Unless `complete`, only those that need attention, and no more than fit a screen."""
    unsettled = facts.health.unsettled if facts.health else None
    groups: dict[str, list[Store]] = {}
    for store in facts.chosen:
        is_replaced = store.exists and store.needs_relink and not store.pinned
        heading = _RELINKED if store.id in facts.settled else _REPLACED if is_replaced else ""
        groups.setdefault(heading or store.status, []).append(store)
    orphans = groups.get(Status.ORPHANED, [])
    moved = [s for s in orphans if s.needs_relink and s.kind.traits.is_left_by_a_move]
    if len(moved) > 1 and not complete:
        groups[Status.ORPHANED] = [
            s for s in orphans if not (s.needs_relink and s.kind.traits.is_named_after_workspace)
        ]
        _print_moves(moved, unsettled)
    is_cut = False
    for status in (Status.ORPHANED, _REPLACED, Status.UNRESOLVED, Status.EXISTING, Status.REMOVED):
        if not groups.get(status) or (status == Status.EXISTING and not complete):
            continue
        group = sorted(groups[status], key=_urgency)
        most = _MOST_ORPHANED if status == Status.ORPHANED else _MOST_OTHERS
        shown = group if complete or len(group) == most + 1 else group[:most]
        output.say()
        _print_group(status, shown, facts.now, unsettled)
        if status == _REPLACED:
            keep = Remedy.run("resolve", shown[0].selector, "--at", shown[0].selector)
            output.say("If the new folder is the project: ", output.command(keep))
        if more := len(group) - len(shown):
            option = "--all" if status == _REPLACED else f"--status {status.lower()}"
            output.say(f"and {more:,} more: ", output.command(f"ccmemd status {option}"))
            is_cut = True
    if is_cut:
        output.say()
        output.say("To go through them all: ", output.command("ccmemd tidy"))
    if relinked := groups.get(_RELINKED, []) if complete else []:
        output.say()
        if with_relinked:
            _print_group(_RELINKED, relinked, facts.now, unsettled)
        else:
            left_out = f"{display.count(len(relinked), 'relinked store')} not shown: "
            output.say(left_out, output.command("ccmemd status --all"))


def _print_moves(stores: list[Store], unsettled: Operation | None) -> None:
    moves = group_moves((store, store.moved_to or "") for store in stores)
    shown = moves if len(moves) <= _MOST_ORPHANED + 1 else moves[:_MOST_ORPHANED]
    output.say()
    lines = [move.in_words() for move in shown]
    lines += [f"and {len(moves) - len(shown):,} more moves"] * (shown is not moves)
    step = output.command(settling(unsettled) if unsettled else "ccmemd relink --all")
    if len(lines) == 1:
        output.table([], [[lines[0], step]])
        return
    for line in lines:
        output.say(line)
    output.say("  ", step)


def _urgency(store: Store) -> tuple[bool, bool, float, str]:
    """What can be mended first, what has been dealt with last, and otherwise the newest."""
    newest = -store.since if not store.exists else 0
    return store.pinned or bool(store.relinked_to), not store.needs_relink, newest, store.label


def _print_group(status: str, stores: list[Store], now: float, unsettled: Operation | None) -> None:
    rows: list[list[Part]]
    if status == Status.ORPHANED:
        header = ["Orphaned", "for", "notes", "", ""]
        rows = [
            [s.label, s.orphan_age(now, "≥"), _notes(s), _why(s), _step(s, unsettled)]
            for s in stores
        ]
    elif status == Status.EXISTING:
        header = ["Existing", "last written", "notes", ""]
        rows = [[s.label, _ago(s.modified_at, now), _notes(s), _kind(s)] for s in stores]
    elif status == Status.REMOVED:
        header = ["Removed", "when", "", ""]
        rows = [[s.label, _ago(s.since, now), "", _step(s, unsettled)] for s in stores]
    else:
        header = [status.capitalize(), "", ""]
        rows = [[s.label, _why(s), _step(s, unsettled)] for s in stores]
    output.table(header, rows, right=[2] if status in (Status.ORPHANED, Status.EXISTING) else [])


def _ago(moment: float | None, now: float) -> str:
    return "" if moment is None else f"{times.duration_words(now - moment)} ago"


def _notes(store: Store) -> str:
    return f"{store.note_count:,}"


def _kind(store: Store) -> Part:
    remarks = [store.kind] * (store.kind != Kind.PROJECT) + ["pinned"] * store.pinned
    return Styled(", ".join(remarks), "dim")


def _why(store: Store) -> str:
    if store.relinked_to:
        why = f"relinked to {display.short_path(store.moved_to or store.relinked_to)}"
    elif store.status == Status.UNRESOLVED:
        why = f"{store.reason}: {store.detail}" if store.detail else store.reason
    elif store.moved_to:
        subject = "the original moved" if store.exists else "moved"
        why = f"{subject} to {display.short_path(store.moved_to)}"
    else:
        why = store.reason
    return f"{why}, pinned" if store.pinned else why


def _step(store: Store, unsettled: Operation | None) -> Part:
    if unsettled and any(relink.store_id == store.id for relink in unsettled.relinks):
        return output.command(settling(unsettled))
    return output.command(next_steps(store)[0]) if store.is_removed or store.needs_relink else ""
