"""A review as a person reads it."""

import itertools
import sys
from collections.abc import Sequence

from ccmemd.index.read import Store
from ccmemd.index.read.authors import WritingSession
from ccmemd.notes.net_changes import NetEvent
from ccmemd.review.items import ReviewItem, resuming
from ccmemd.text import display, times
from ccmemd.text.remedy import Remedy

from . import output, plan_view
from .masking import masked
from .output import Styled

_LONGEST_PROMPT = 300
_MOST_SESSIONS = 3


def print_digest(items: Sequence[ReviewItem]) -> None:
    output.say(Styled(summary_of(items), "bold"))
    told: set[WritingSession] = set()
    for _, group in itertools.groupby(items, lambda item: (item.store.id, bool(item.why))):
        own = list(group)
        print_store(own[0].store)
        for item in own:
            if item is own[0] or not item.why:
                output.say()
            print_item(item, told)


def summary_of(items: Sequence[ReviewItem]) -> str:
    changes = [item for item in items if item.change.event is not NetEvent.UNCHANGED]
    stores = display.count(len({item.store.id for item in changes}), "store")
    text = f"{display.count(len(changes), 'change')} in {stores}" if changes else "No changes"
    others = len(items) - len(changes)
    return f"{text}, and {display.count(others, 'note')} to look at again" if others else text


def print_store(store: Store) -> None:
    output.say()
    output.say(Styled(masked(store.label), "bold underline"))


def print_item(item: ReviewItem, told: set[WritingSession], place: str = "") -> None:
    """Print one item. A session in `told` has been described, and is only named."""
    change = item.change
    author = item.author
    name = f"{change.old_file} → {change.file}" if change.old_file else change.file
    what = masked(item.why) if item.why else f"{change.event} {times.ago(change.at)}"
    flags = Styled("".join(f"  [{flag}]" for flag in item.flags), "bold red")
    output.say("  ", place, Styled(masked(name), "bold"), f": {what}", flags)
    if item.remedy:
        output.advise(item.remedy, "    ", mask=masked)
    if author and author.origin:
        output.say("    From the machine ", author.origin)
    elif author and not author.session:
        output.say("    ", Styled("No session is on record for this change", "dim"))
    for number, session in enumerate(item.sessions[:_MOST_SESSIONS]):
        is_last = number == 0 and author and author.session
        _print_session(session, "Session" if is_last else "Earlier", is_new=session not in told)
        told.add(session)
    if item.diff is None:
        output.say("    Its content was not kept, so it cannot be compared.")
    elif sys.stdout.isatty():
        plan_view.print_difference(list(item.diff), "    ")
    else:  # in one piece: a week's digest has tens of thousands of lines
        lines = (display.printable(line.removesuffix("\r").expandtabs()) for line in item.diff)
        output.print_document("".join(f"    {line}\n" for line in lines))
    if item.lost:
        output.say(f"    In between, as {item.lost.version}, it also said:")
        plan_view.print_difference(item.lost.lines, "    ")
        back = ("restore", item.store.selector, change.file, "--version", item.lost.version)
        output.advise(Remedy("To go back to that version", back), "    ", mask=masked)


def _print_session(session: WritingSession, heading: str, *, is_new: bool) -> None:
    output.say(f"    {heading}: ", f"{session.title} · " if session.title else "", session.id)
    prompt = " ".join((session.prompt or "").split())
    if prompt:
        cut = f"{prompt[:_LONGEST_PROMPT]}…" if len(prompt) > _LONGEST_PROMPT else prompt
        output.say("    Prompt:  ", cut)
    if is_new:
        there = f"cd {display.shell_word(session.directory)} && " if session.directory else ""
        output.say("    Resume:  ", output.command(there + resuming(session).typed))
