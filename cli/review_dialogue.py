"""Going through a review on a terminal, one key for each note."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Collection, Sequence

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
_OVERVIEW_KEYS = {
    "go through them": ("g", "see each change in turn, as Enter does too"),
    _ALL: ("a", "keep all that you have not decided about"),
    _QUIT: _KEYS[_QUIT],
}


def ask_about(items: Sequence[ReviewItem]) -> list[ReviewChoice]:
    """The user's choices, with none for a skipped item. Nothing is changed here."""
    chosen: dict[int, ReviewChoice] = {}  # by the item's place
    if len(items) == 1:
        output.say(output.Styled(review_view.summary_of(items), "bold"))
        _go_through(items, [0], chosen)
    else:
        review_view.print_overview(items)
        _pick_from_the_overview(items, chosen)
    return [one for _, one in sorted(chosen.items()) if one.action is not ReviewAction.SKIP]


def _pick_from_the_overview(items: Sequence[ReviewItem], chosen: dict[int, ReviewChoice]) -> None:
    numbers = {str(place + 1): place for place in range(len(items))}
    while len(chosen) < len(items):
        output.say()
        answer = _ask(_OVERVIEW_KEYS, f"[1-{len(items)}] one change, ", also={"", *numbers})
        if answer in numbers:
            if not _go_through(items, [numbers[answer]], chosen):
                return
            continue
        if answer == _ALL:
            _keep_the_rest(items, chosen)
        elif answer != _QUIT:
            _go_through(items, [place for place in numbers.values() if place not in chosen], chosen)
        return


def _go_through(
    items: Sequence[ReviewItem], places: Sequence[int], chosen: dict[int, ReviewChoice]
) -> bool:
    """Ask about the items at these places. Returns False if the user has ended the review."""
    store_id = None
    for place in places:
        item = items[place]
        if item.store.id != store_id:
            review_view.print_store(item.store)
            store_id = item.store.id
        output.say()
        review_view.print_item(item, set(), f"({place + 1}/{len(items)}) ")
        if item.why and not item.conflict:
            text = hunks(b"", item.change.after or b"", masked=masking.is_on())
            plan_view.print_difference([f" {line[1:]}" for line in text if line[0] == "+"], "   ")
        answer = _decide(item)
        if answer == _QUIT:
            return False
        if isinstance(answer, ReviewChoice):
            chosen[place] = answer
        elif answer == _ALL:
            chosen[place] = ReviewChoice(item, ReviewAction.KEEP)
            _keep_the_rest(items, chosen)
            return False
        else:
            chosen[place] = ReviewChoice(item, ReviewAction.SKIP)
    return True


def _keep_the_rest(items: Sequence[ReviewItem], chosen: dict[int, ReviewChoice]) -> None:
    for place, item in enumerate(items):
        chosen.setdefault(place, ReviewChoice(item, ReviewAction.KEEP))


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


def _ask(keys: dict[str, tuple[str, str]], question: str = "", also: Collection[str] = ()) -> str:
    """The word for the key that was typed, or one of `also`. The end of input is the last key."""
    menu = ", ".join(f"[{key}] {word}" for word, (key, _) in keys.items())
    while True:
        output.print_document(f"{question}{menu}? ")
        sys.stdout.flush()
        line = sys.stdin.buffer.readline()
        if not line:
            output.say()
            return list(keys)[-1]
        typed = os.fsdecode(line).strip().lower()
        if typed in also:
            return typed
        for word, (key, _) in keys.items():
            if typed in (key, word):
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
