"""A proposal as a POSIX shell script. Text enters it only through `_comment` and `quote`."""

import os
import shlex
import time
from collections.abc import Iterator, Sequence

from .. import locations, secrets
from ..text.display import count, printable, short_path, size
from ..text.times import duration_words, iso, local
from .proposal import NEVER_WITNESSED, Ages, Held, Proposal, Removal

_EVIDENCE = {
    "witnessed": "witnessed",
    "recorded": "path from Claude Code's records",
    "name": "path from its name alone",
    "declared": "you said that it is gone",
}
_BEFORE_A_HELD_STORE = {
    "moved": ": ccmemd relink ",
    "no-copy": ". To list it all the same: ccmemd cleanup ",
}
# An interactive zsh, into which the script may be pasted, would run the notes' titles.
_FOR_ZSH = "if command -v setopt >/dev/null; then setopt interactive_comments; fi"
_LONGEST_TITLE = 60
_MOST_WITH_NOTES = 5  # stores; a script for more leaves out the notes' titles
_MOST_TITLES = 10
_MOST_HELD = 10


def write(proposal: Proposal, ages: Ages, *, verbose: bool = False) -> str:
    """The text of the script. `verbose` lists every note of every store."""
    has_titles = verbose or len(proposal.removals) <= _MOST_WITH_NOTES
    lines = ["#!/bin/sh", _FOR_ZSH, *map(_comment, _header(proposal, ages, has_titles))]
    steps: list[str] = []
    for removal in proposal.removals:
        if has_titles or not steps:
            steps.append("")
        titles = _titles(removal, verbose) if has_titles else []
        steps += map(_comment, [_heading(removal), *titles, *_marks(removal)])
        steps.append(_command(removal, ages))
    if steps:
        lines += ["", *_preamble(steps), *steps, "", '[ -z "$kept" ]']
    return "\n".join(lines) + "\n"


def _header(proposal: Proposal, ages: Ages, has_titles: bool) -> list[str]:
    removals = proposal.removals
    header = [f"Written by `ccmemd cleanup` on {local(time.time())}."]
    if removals:
        total = size(sum(removal.target.size for removal in removals))
        header += [
            f"It would remove {count(len(removals), 'store')} ({total}), {_which(ages)}.",
            "Nothing has been deleted. Read it, take out what you want to keep, and",
            "run it with sh. Each rm runs only if its store is still orphaned and",
            "unchanged.",
        ]
        excluded = sum(removal.store.is_excluded for removal in removals)
        if excluded < len(removals):
            header[-1] += " `ccmemd restore STORE` brings the notes back."
        if excluded:
            header.append(
                f"ccmemd holds no copy of {count(excluded, 'excluded store')}: see NO COPY."
            )
    else:
        header.append(f"There is nothing to remove among the stores {_which(ages)}.")
    if not has_titles:
        header.append("With --verbose, `ccmemd cleanup` lists each store's notes too.")
    if not all(removal.witnessed for removal in removals):
        header += ["", f"CHECK {NEVER_WITNESSED}."]
        header.append("It may also have moved: run `ccmemd tidy` first, which looks for it.")
    if proposal.held:
        header += ["", "Not listed for removal:", *_held(proposal.held)]
    return header


def _which(ages: Ages) -> str:
    words = "orphaned"
    if ages.orphaned_for:
        words += f" for {duration_words(ages.orphaned_for)} or more"
    if ages.unused_for:
        words += f" and unused for {duration_words(ages.unused_for)} or more"
    return words


def quote(text: str) -> str:
    """One word for any POSIX shell, on one line, with nothing in it for a terminal to act on.

    It has one pair of quotes, so a script that was cut short cannot name a folder further up.
    """
    if text.isprintable() and "'" not in text:
        return f"'{text}'"
    return '"' + "".join(map(_inside_double_quotes, text)) + '"'


def _inside_double_quotes(character: str) -> str:
    if character == "\n":
        return "${newline:?}"  # $(...) would drop it
    if character in '$`"\\':
        return f"\\{character}"
    # An interactive bash expands ! here, and some locales take a \ after a wide character for
    # its second half.
    if character.isprintable() and character.isascii() and character != "!":
        return character
    octal = "".join(f"\\{byte:03o}" for byte in os.fsencode(character))
    return f"$(printf '{octal}')"


def _comment(text: str) -> str:
    return f"# {printable(text)}".rstrip()


def _preamble(steps: Sequence[str]) -> list[str]:
    variables = {"HOME": os.path.expanduser("~")} | locations.environment()
    lines = [
        _comment("The checks use the index and the config that this script was made from."),
        *(f"export {name}={quote(value)}" for name, value in variables.items()),
        "kept=",
    ]
    if any("${newline:?}" in line for line in [*lines, *steps]):
        lines.insert(0, "newline='\n'")
    return lines


def _command(removal: Removal, ages: Ages) -> str:
    """One line, so that deleting or commenting out a line can never part an rm from its guard."""
    path = quote(removal.target.path)
    program = " ".join(w if shlex.quote(w) == w else quote(w) for w in locations.program())
    remove = "rm -f" if removal.target.link_to is not None else "rm -rf"
    guard = f"{program} cleanup --guard {path} --seal {removal.seal}"
    if ages.unused_for is not None:
        guard += f" --last-used {iso(removal.last_used)}"
    return f"{guard} && {remove} -- {path} || kept=1"


def _heading(removal: Removal) -> str:
    store = removal.store
    facts = [
        f"{count(removal.note_count, 'note')} in {size(store.total_size_bytes)}",
        f"last used {local(removal.last_used, '%Y-%m-%d')}",
        f"orphaned for {store.orphan_age(time.time())}",
        f"moved to {short_path(store.moved_to)}" if store.moved_to else _EVIDENCE[store.evidence],
    ]
    mark = "" if removal.witnessed else "  CHECK never witnessed"
    return f"{store.workspace or store.name}: {', '.join(facts)}{mark}"


def _titles(removal: Removal, verbose: bool) -> list[str]:
    lines = []
    for note in removal.notes[: None if verbose else _MOST_TITLES]:
        title = note.title
        if len(title) > _LONGEST_TITLE:
            title = f"{title[:_LONGEST_TITLE]}…"
        lines.append(f"    {size(note.size):>8} {title}")
    more = len(removal.notes) - len(lines)
    if more:
        lines.append(f"    and {more:,} more")
    return lines


def _marks(removal: Removal) -> Iterator[str]:
    """The comments that stand between a store's heading and its `rm`."""
    store = removal.store
    target = removal.target
    if store.notes_went_to:
        whole = "" if removal.not_relinked else ", which has a copy of the notes"
        yield f"  Relinked   to {short_path(store.notes_went_to)}{whole}"
    yield from (f"  CHECK      {one}" for one in removal.checks() if one != NEVER_WITNESSED)
    yield from _what_goes(removal)
    real = store.real_folder or target.place
    if locations.is_within(real, target.place) and store.is_excluded:
        yield "  NO COPY    it is excluded in the config, so ccmemd holds no copy to restore"
    elif locations.is_within(real, target.place):
        for file, weight in removal.uncopied:
            yield f"  NO COPY    {secrets.redact(file)} ({size(weight)}) cannot be restored"
    elif target.link_to is None:
        yield f"  Stays      {short_path(real)}, which memory/ is a link to"


def _what_goes(removal: Removal) -> Iterator[str]:
    target = removal.target
    if target.link_to is not None:
        yield f"  Removes    only the link, not {short_path(target.link_to)}"
    elif removal.takes_project:
        others = [
            length for path, length, *_ in target.listing.files if path.split("/")[0] != "memory"
        ]
        weight = f"{count(len(others), 'file')}, {size(sum(others))}"
        yield f"  Removes    the whole project folder, {size(target.size)}"
        if others:
            yield f"  NO COPY    transcripts and the like ({weight}) cannot be restored"
    elif os.path.islink(os.path.dirname(target.path)):
        yield f"  Removes    {short_path(target.place)}, since the project folder is a link"
    if removal.transcripts_stay:
        yield f"  Stays      the rest of the project folder: {removal.transcripts_stay}"


def _held(held: Sequence[Held]) -> Iterator[str]:
    """The comments on the stores that are not listed for removal."""
    named = [one for one in held if one.why not in ("recent", "used", "unresolved")]
    for one in named[:_MOST_HELD]:
        remedy = _BEFORE_A_HELD_STORE.get(one.why)
        yield f"  {one.store.label}: {one.detail}{remedy + one.store.argument if remedy else ''}"
    if len(named) > _MOST_HELD:
        yield f"  and {len(named) - _MOST_HELD:,} more: ccmemd cleanup --json"
    reasons = [one.why for one in held]
    used = reasons.count("used")
    recent = reasons.count("recent")
    unresolved = reasons.count("unresolved")
    if used:
        yield f"  {count(used, 'store')} used more recently"
    if recent:
        yield f"  {count(recent, 'store')} orphaned more recently: ccmemd cleanup --unused-for 90d"
    if unresolved:
        yield f"  {count(unresolved, 'unresolved store')}: ccmemd status --status unresolved"
