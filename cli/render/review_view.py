"""A review as a person reads it."""

import itertools
import re
import sys
from collections import Counter
from collections.abc import Sequence

from ccmemd.checks.findings import Finding
from ccmemd.claude import notes
from ccmemd.claude.files import as_text
from ccmemd.index.read import Store
from ccmemd.index.read.authors import WritingSession
from ccmemd.notes.net_changes import NetEvent
from ccmemd.review.findings import MOST_CHECKED
from ccmemd.review.items import ReviewItem, resuming
from ccmemd.text import display, times
from ccmemd.text.remedy import Remedy

from . import output, plan_view
from .masking import masked
from .output import Styled

_LONGEST_PROMPT = 300
_MOST_SESSIONS = 3
_MOST_FINDINGS = 5
_LEAST_ROOM = 20
_LONGEST_GIST = 100
# A bullet or heading sign, emphasis, a link's target, and the frontmatter's own words.
_MARKUP = re.compile(r"^[\s#>*-]++|\*\*|\[|\]\([^()\s]*+\)|\]|^name:.*|^description:")


def print_overview(items: Sequence[ReviewItem]) -> None:
    """Print a numbered line for each item."""
    output.say(Styled(summary_of(items), "bold"))
    numbered = enumerate(items, 1)
    digits = len(str(len(items)))
    for _, group in itertools.groupby(numbered, lambda pair: pair[1].store.id):
        own = list(group)
        print_store(own[0][1].store)
        for number, item in own:
            _print_line(f"  {number:{digits}}  ", item)
    if any(item.makes is None and not item.why for item in items):
        output.say()
        output.paragraph(
            f"Findings are shown only for the {MOST_CHECKED} stores that changed last. "
            "Name a store to see its own."
        )


def _print_line(lead: str, item: ReviewItem) -> None:
    """Print an item in one line. What is worrying about it is never cut, but its gist may be."""
    what = "conflict" if item.conflict else item.change.event
    lead += f"{what:9} {_size(item):>9}  "
    worries = "".join(f"  [{flag}]" for flag in item.flags)
    unflagged = [one for one in item.makes or () if one.code not in item.flags]
    made = f"  makes {_kinds_of(unflagged)}" if unflagged else ""
    answered = f"  answers {_kinds_of(item.answers)}" if item.answers else ""
    room = output.width() - len(lead + worries + made + answered)
    name = output.cut_middle(masked(_name(item)), max(_LEAST_ROOM, room))
    room = min(room - len(name) - 2, _LONGEST_GIST)
    gist = output.cut_end(masked(_gist(item)), room) if room >= _LEAST_ROOM else ""
    output.say(
        lead,
        Styled(name, "bold"),
        Styled(worries, "bold red"),
        Styled(made, "yellow"),
        Styled(answered, "green"),
        Styled(f"  {gist}" if gist else "", "dim"),
    )


def _name(item: ReviewItem) -> str:
    change = item.change
    return f"{change.old_file} → {change.file}" if change.old_file else change.file


def _size(item: ReviewItem) -> str:
    """How many lines a change adds and removes."""
    signs = Counter(line[0] for line in item.diff or ())
    return " ".join(f"{sign}{signs[sign]}" for sign in "+-" if signs[sign])


def _gist(item: ReviewItem) -> str:
    """Why an item is brought up, or else the first thing that its change says."""
    if item.why:
        return item.why
    change = item.change
    if change.event in (NetEvent.CREATED, NetEvent.DELETED):
        text = as_text(change.after or change.before or b"")
        description = notes.parse(masked(text)).description
        if description:
            return description
    changed = [line for sign in "+-" for line in item.diff or () if line[0] == sign]
    if len(changed) > 1:
        metadata = _metadata_lines(change.before) | _metadata_lines(change.after)
        changed.sort(key=lambda line: line[1:].strip() in metadata)
    for line in changed:
        words = _MARKUP.sub("", line[1:]).split()
        if words:
            return " ".join([line[0], *words])
    return ""


def _metadata_lines(content: bytes | None) -> set[str]:
    """The lines of a note's frontmatter that say less than its text: all but the description."""
    lines = (line.strip() for _, line in notes.frontmatter_lines(as_text(content or b"")))
    return {line for line in lines if not line.startswith("description:")}


def _kinds_of(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.code for finding in findings)
    return ", ".join(code if n == 1 else f"{code} ({n:,})" for code, n in counts.items())


def print_diffs(items: Sequence[ReviewItem]) -> None:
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
    what = masked(item.why) if item.why else f"{change.event} {times.ago(change.at)}"
    flags = Styled("".join(f"  [{flag}]" for flag in item.flags), "bold red")
    output.say("  ", place, Styled(masked(_name(item)), "bold"), f": {what}", flags)
    _print_findings(Styled("Makes:   ", "yellow"), item.makes or ())
    _print_findings(Styled("Answers: ", "green"), item.answers or ())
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


def _print_findings(heading: Styled, findings: Sequence[Finding]) -> None:
    for finding in findings[:_MOST_FINDINGS]:
        about = f"{finding.file}:{finding.line}  {finding.message}"
        output.say("    ", heading, f"[{finding.code}] {masked(about)}")
    if len(findings) > _MOST_FINDINGS:
        output.say("    ", heading, f"and {len(findings) - _MOST_FINDINGS:,} more")


def _print_session(session: WritingSession, heading: str, *, is_new: bool) -> None:
    output.say(f"    {heading}: ", f"{session.title} · " if session.title else "", session.id)
    prompt = " ".join((session.prompt or "").split())
    if prompt:
        cut = f"{prompt[:_LONGEST_PROMPT]}…" if len(prompt) > _LONGEST_PROMPT else prompt
        output.say("    Prompt:  ", cut)
    if is_new:
        there = f"cd {display.shell_word(session.directory)} && " if session.directory else ""
        output.say("    Resume:  ", output.command(there + resuming(session).typed))
