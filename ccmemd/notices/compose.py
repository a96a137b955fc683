"""What each notice says: the workspace, what is at stake, and the command to run next."""

from ..attention.concern import Concern
from ..attention.kinds.moved import relinking_all
from ..attention.situation import Situation
from ..index.read import Reader
from ..index.read.relinks import PastRelink
from ..relink.folder_moves import moves_in_words
from ..text import times
from ..text.display import count, printable
from ..text.remedy import Remedy
from .notice import Notice
from .topics import ORPHANED, RELINKED, REMINDER, Topic

_MOST_NAMED = 8


def compose(reader: Reader, notice_id: str, kind: str, topics: list[Topic]) -> Notice:
    stores = [topic.store for topic in topics]
    concerns = [topic.about for topic in topics if isinstance(topic.about, Concern)]
    situation = Situation(reader)
    notes = situation.notes_in_words(*stores)
    if kind == RELINKED:
        title = f"Memory followed {count(len(stores), 'workspace')} that moved"
        lines = moves_in_words((store, store.notes_went_to or "") for store in stores)
        lines += [f"{notes} came along.", *_undoing(topics)]
    else:
        title = _title(kind, topics[0], concerns)
        if len(topics) > 1 and topics[0].is_a_move:
            lines = moves_in_words((store, store.moved_to or "") for store in stores)
            lines += [f"{notes} stayed behind.", *_commands_for_moves(situation, concerns)]
        else:
            lines = _lines(kind, concerns)
    return Notice(notice_id, kind, title, "\n".join(map(printable, lines)), stores)


def _undoing(topics: list[Topic]) -> list[str]:
    """A line for each operation. Without its id, `undo` may mean one of the user's own."""
    relinks = [topic.about for topic in topics if isinstance(topic.about, PastRelink)]
    operations = sorted({relink.operation_id or 0 for relink in relinks} - {0}, reverse=True)
    return [f"To take that back, run: ccmemd undo {operation}" for operation in operations]


def _title(kind: str, first: Topic, concerns: list[Concern]) -> str:
    titles = concerns[0].kind.notice
    assert titles
    number = f"{len(concerns):,}"
    if kind != REMINDER:
        return titles.one if len(concerns) == 1 else titles.several.format(number)
    if len(concerns) > 1:
        return f"{number} memory stores are still orphaned"
    length = times.duration_words(times.elapsed(first.began))
    return f"A memory store has been orphaned for {length}"


def _commands_for_moves(situation: Situation, concerns: list[Concern]) -> list[str]:
    for_all = relinking_all(situation.projects, concerns)
    if for_all:
        return [f"Run: {for_all.typed}"]
    if len(concerns) > _MOST_NAMED:
        return ["Run: ccmemd tidy"]
    return [f"Run: {move.best_command.typed}" for move in concerns if move.best_command]


def _lines(kind: str, concerns: list[Concern]) -> list[str]:
    has_one_command = len(concerns) > 1 and kind in (ORPHANED, REMINDER)
    lines = []
    for concern in concerns[:_MOST_NAMED]:
        lines.append(concern.message)
        command = _command(concern)
        if command and not has_one_command:
            lines.append(f"Run: {command.typed}")
        elif not command and concern.remedies:
            lines.append(concern.remedies[0].sentence)
    rest = concerns[_MOST_NAMED:]
    if rest:
        notes = count(sum(concern.notes for concern in rest), "note")
        lines.append(f"And {len(rest):,} more, with {notes}.")
    if has_one_command or rest:
        lines.append("Run: ccmemd cleanup" if kind == REMINDER else "Run: ccmemd status")
    return lines


def _command(concern: Concern) -> Remedy | None:
    """The concern's remedy. If there is a choice to make, `show` has the evidence for it."""
    if len(concern.remedies) > 1 and concern.store:
        return Remedy.run("show", concern.store.selector)
    return concern.best_command
