"""Going through a review on a terminal, one key for each note."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence

from ccmemd.disk import atomic
from ccmemd.errors import Failure
from ccmemd.plans.plan import look_at
from ccmemd.plans.unified_diff import hunks
from ccmemd.review import choices
from ccmemd.review.choices import ReviewAction, ReviewChoice
from ccmemd.review.items import ReviewItem

from .render import masking, output, plan_view, review_view

_ALL = "all"
_QUIT = "quit"
_KEYS: dict[str, tuple[str, str]] = {
    ReviewAction.KEEP: ("k", "leave it as it is, and do not show it again"),
    ReviewAction.REVERT: ("r", "take the whole change back"),
    ReviewAction.HUNKS: ("h", "choose which parts to take back"),
    ReviewAction.EDIT: ("e", "open the note in your editor"),
    ReviewAction.REMOVE: ("d", "delete the note and its line in MEMORY.md"),
    ReviewAction.PROMOTE: ("p", "copy the note into the repository's instruction file"),
    ReviewAction.SKIP: ("s", "leave it waiting"),
    _ALL: ("a", "keep this one and all the rest"),
    _QUIT: ("q", "skip the rest, and go on to what was chosen"),
}


def ask_about(items: Sequence[ReviewItem]) -> list[ReviewChoice]:
    """The user's choices, with none for a skipped item. Nothing is changed here."""
    output.say(output.Styled(review_view.summary_of(items), "bold"))
    chosen = []
    for number, item in enumerate(items):
        if not number or item.store.id != items[number - 1].store.id:
            review_view.print_store(item.store)
        output.say()
        review_view.print_item(item, set(), f"({number + 1}/{len(items)}) ")
        if item.why and not item.conflict:
            text = hunks(b"", item.change.after or b"", masked=masking.is_on())
            plan_view.print_difference([f" {line[1:]}" for line in text if line[0] == "+"], "   ")
        answer = _decide(item)
        if isinstance(answer, ReviewChoice):
            chosen.append(answer)
        elif answer == _ALL:
            return chosen + [ReviewChoice(rest, ReviewAction.KEEP) for rest in items[number:]]
        elif answer == _QUIT:
            break
    return chosen


def _decide(item: ReviewItem) -> ReviewChoice | str:
    """A choice that can be carried out, or else the answer that skips, keeps all or quits."""
    while True:
        answer = _ask({word: _KEYS[word] for word in (*choices.actions_for(item), _ALL, _QUIT)})
        if answer in (ReviewAction.SKIP, _ALL, _QUIT):
            return answer
        choice = ReviewChoice(item, ReviewAction(answer))
        if answer == ReviewAction.KEEP:
            return choice
        try:
            choices.require_as_shown(item)
            if answer in (ReviewAction.EDIT, ReviewAction.HUNKS):
                content = _edited(item) if answer == ReviewAction.EDIT else _partly_reverted(item)
                if content == item.change.after:
                    output.say("The note is as it was.")
                    continue
                choice = choice._replace(content=content)
            choices.require_possible(choice)
            return choice
        except Failure as failure:
            output.complain(failure.cause, *failure.advice)


def _ask(keys: dict[str, tuple[str, str]], question: str = "") -> str:
    """The word for the key that was typed. The end of input counts as the last one."""
    menu = ", ".join(f"[{key}] {word}" for word, (key, _) in keys.items())
    while True:
        output.print_document(f"{question}{menu}? ")
        sys.stdout.flush()
        line = sys.stdin.buffer.readline()
        if not line:
            output.say()
            return list(keys)[-1]
        for word, (key, _) in keys.items():
            if os.fsdecode(line).strip().lower() in (key, word):
                return word
        output.table([], [[key, word, does] for word, (key, does) in keys.items()], indent="  ")


def _partly_reverted(item: ReviewItem) -> bytes:
    parts = choices.hunks_of(item, masked=masking.is_on())
    reverted = []
    keys = {"revert": ("r", "take this part back"), "keep": ("k", "leave this part")}
    for number, lines in enumerate(parts):
        plan_view.print_difference(lines, "    ")
        if _ask(keys, f"Hunk {number + 1} of {len(parts)}: ") == "revert":
            reverted.append(number)
    return choices.partly_reverted(item, reverted)


def _edited(item: ReviewItem) -> bytes:
    """What the editor makes of a private copy. The note itself changes only through the plan."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory(prefix="ccmemd-") as folder:
        copy = os.path.join(folder, os.path.basename(item.change.file))
        atomic.write(copy, item.change.after or b"")
        if subprocess.run(["sh", "-c", f'{editor} "$1"', "sh", copy], check=False).returncode:
            raise Failure(f"{editor} failed, so the edit was dropped", "Set EDITOR to another.")
        edited = look_at(copy)
        if edited is None:
            raise Failure("the editor left no file", "To delete the note, choose remove.")
        return edited.content
