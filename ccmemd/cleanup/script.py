"""A proposal as a POSIX shell script. Text enters it only through `_comment` and `quote`."""

import os
import shlex
import time
from collections.abc import Iterator, Sequence

from .. import locations
from ..text.display import count, printable, short_path, size
from ..text.times import duration_words, elapsed, local
from .proposal import Held, Proposal, Removal

_EVIDENCE = {
    "witnessed": "ccmemd saw the workspace there, and it has gone",
    "recorded": "Claude Code's records name this path",
    "name": "only the store's name points to this path",
    "declared": "you said that it is gone, with `ccmemd resolve`",
}
_LONGEST_TITLE = 60


def write(proposal: Proposal, orphaned_for: float) -> str:
    removals, length = proposal.removals, duration_words(orphaned_for)
    which = f"orphaned for {length} or more" if orphaned_for else "orphaned"
    lines = ["#!/bin/sh", _comment(f"Written by `ccmemd cleanup` on {local(time.time())}.")]
    if removals:
        total = size(sum(removal.target.size for removal in removals))
        lines += [
            _comment(f"It would remove {count(len(removals), 'store')} ({total}), {which}."),
            _comment("Nothing has been deleted. Read it, take out what you want to keep, and"),
            _comment("run it with sh. Each rm runs only if its store is still orphaned and"),
            _comment("unchanged. `ccmemd restore STORE` brings the notes back."),
        ]
    else:
        lines.append(_comment(f"There is nothing to remove among the stores {which}."))
    if proposal.held:
        lines += ["", _comment("Not listed for removal:"), *map(_comment, _held(proposal.held))]
    if removals:
        steps = [line for removal in removals for line in _step(removal)]
        lines += ["", *_preamble(steps), *steps, "", '[ -z "$kept" ]']
    return "\n".join(lines) + "\n"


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
    variables = {
        "HOME": os.path.expanduser("~"),
        "XDG_DATA_HOME": locations.data_home(),
        "XDG_CONFIG_HOME": locations.config_home(),
        "CLAUDE_CONFIG_DIR": locations.default_root(),
    }
    lines = [
        _comment("The checks use the index and the config that this script was made from."),
        *(f"export {name}={quote(value)}" for name, value in variables.items()),
        "kept=",
    ]
    needs_newline = any("${newline:?}" in line for line in [*lines, *steps])
    return ["newline='\n'"] * needs_newline + lines


def _step(removal: Removal) -> list[str]:
    path = quote(removal.target.path)
    program = " ".join(w if shlex.quote(w) == w else quote(w) for w in locations.program())
    remove = "rm -f" if removal.target.link_to is not None else "rm -rf"
    guard = f"{program} cleanup --guard {path} --seal {removal.seal}"
    # One line, so that deleting or commenting out a line can never part an rm from its guard.
    return ["", *map(_comment, _facts(removal)), f"{guard} && {remove} -- {path} || kept=1"]


def _facts(removal: Removal) -> Iterator[str]:
    store, target = removal.store, removal.target
    since = store.orphaned_since or store.since
    length = ("at least " if store.orphaned_at_first_sight else "") + duration_words(elapsed(since))
    yield store.workspace or store.name
    yield f"  Orphaned   for {length}, since {local(since, '%Y-%m-%d')}"
    evidence = f"the workspace moved to {short_path(store.moved_to)}" if store.moved_to else None
    yield f"  Evidence   {store.evidence}: {evidence or _EVIDENCE[store.evidence]}"
    if store.relinked_to:
        whole = "" if removal.not_relinked else ", which has a copy of the notes"
        yield f"  Relinked   to {short_path(store.relinked_to)}{whole}"
    yield from (f"  CHECK      {check}" for check in removal.checks())
    yield f"  Notes      {store.note_count:,}, in {size(store.total_size_bytes)}"
    for note in removal.notes:
        title = note.title[:_LONGEST_TITLE] + "…" * (len(note.title) > _LONGEST_TITLE)
        yield f"    {size(note.size):>8} {title}"
    yield from _what_goes(removal)
    if locations.is_within(real := store.real_folder or target.place, target.place):
        for file, weight in removal.uncopied:
            yield f"  NO COPY    {file} ({size(weight)}) cannot be restored"
    elif target.link_to is None:
        yield f"  Stays      {short_path(real)}, which memory/ is a link to"


def _what_goes(removal: Removal) -> Iterator[str]:
    target = removal.target
    if target.link_to is not None:
        yield f"  Removes    only the link, not {short_path(target.link_to)}"
    elif removal.takes_project:
        others = [file for file in target.listing.files if file[0].split("/")[0] != "memory"]
        weight = f"{count(len(others), 'file')}, {size(sum(file[1] for file in others))}"
        yield f"  Removes    the whole project folder, {size(target.size)}"
        if others:
            yield f"  NO COPY    transcripts and the like ({weight}) cannot be restored"
    elif os.path.islink(os.path.dirname(target.path)):
        yield f"  Removes    {short_path(target.place)}, since the project folder is a link"
    if removal.transcripts_stay:
        yield f"  Stays      the rest of the project folder: {removal.transcripts_stay}"


def _held(held: Sequence[Held]) -> Iterator[str]:
    for one in held:
        if one.why not in ("recent", "unresolved"):
            yield f"  {one.store.label}: {one.detail}"
        if one.why == "moved":
            yield f"    ccmemd relink {one.store.argument}"
    reasons = [one.why for one in held]
    if recent := reasons.count("recent"):
        yield f"  {count(recent, 'store')} orphaned more recently: ccmemd cleanup --orphaned-for 0s"
    if unresolved := reasons.count("unresolved"):
        yield f"  {count(unresolved, 'unresolved store')}: ccmemd status --status unresolved"
