"""What each notice says: the workspace, what is at stake, and the command to run next."""

from collections.abc import Callable
from typing import NamedTuple

from ..relink.folder_moves import moves_in_words
from ..text import times
from ..text.display import count, printable, short_path
from ..text.remedy import Remedy
from .notice import Notice
from .subjects import Topic

_MOST_NAMED = 8


class _Words(NamedTuple):
    title: str
    fact: str
    command: str


def _orphaned(subject: Topic) -> _Words:
    store, notes = subject.store, count(subject.notes, "note")
    if store.moved_to:
        fact = f"moved to {short_path(store.moved_to)} and left {notes} behind"
        return _Words("A workspace moved without its memory", fact, "relink")
    return _Words("A memory store is orphaned", f"is gone and left {notes} behind", "show")


def _reminder(subject: Topic) -> _Words:
    length = times.duration_words(times.elapsed(subject.began))
    return _orphaned(subject)._replace(title=f"A memory store has been orphaned for {length}")


def _loss(subject: Topic) -> _Words:
    total = count(subject.notes + subject.store.note_count, "note")
    return _Words("Notes were deleted", f"lost {subject.notes:,} of {total}", "restore")


def _overflow(subject: Topic) -> _Words:
    fact = f"has a MEMORY.md that Claude loads only in part, for {count(subject.notes, 'note')}"
    return _Words("MEMORY.md is past the load limit", fact, "check")


def _clobber(subject: Topic) -> _Words:
    fact = f"has {count(subject.notes, 'note')} that MEMORY.md no longer leads to"
    return _Words("MEMORY.md was overwritten", fact, "check --fix")


def _secret(subject: Topic) -> _Words:
    steps = "Revoke it and take it out; then `ccmemd forget` erases the kept versions"
    return _Words(
        "A credential was written to memory", f"got a credential in a note. {steps}", "check"
    )


# The words for one store, then the title and the command of a digest.
_KINDS: dict[str, tuple[Callable[[Topic], _Words], str, str | None]] = {
    "orphaned": (_orphaned, "{} memory stores are orphaned", "ccmemd status"),
    "reminder": (_reminder, "{} memory stores are still orphaned", "ccmemd cleanup"),
    "loss": (_loss, "Notes were deleted in {} stores", None),
    "overflow": (_overflow, "MEMORY.md is past the load limit in {} stores", "ccmemd check"),
    "clobber": (_clobber, "MEMORY.md was overwritten in {} stores", "ccmemd check --fix"),
    "secret": (_secret, "Credentials were written to {} stores", "ccmemd check"),
}


def _moves(notice_id: str, kind: str, subjects: list[Topic]) -> Notice:
    """However many workspaces a folder took along, it is one event with one command."""
    stores = [subject.store for subject in subjects]
    lines = moves_in_words((s, s.moved_to or s.relinked_to or "") for s in stores)
    notes, many = count(sum(s.notes for s in subjects), "note"), count(len(stores), "workspace")
    if kind == "relinked":
        title = f"Memory followed {many} that moved"
        lines += [f"{notes} came along.", "To take that back, run: ccmemd undo"]
    else:
        title = f"{many} moved without their memory"
        lines += [f"{notes} stayed behind.", "Run: ccmemd relink --all"]
    return Notice(notice_id, kind, title, "\n".join(lines), stores)


def compose(notice_id: str, kind: str, subjects: list[Topic]) -> Notice:
    if kind == "relinked" or len(subjects) > 1 and all(s.is_a_move for s in subjects):
        return _moves(notice_id, kind, subjects)
    words_for, digest_title, digest_command = _KINDS[kind]
    is_digest = len(subjects) > 1
    title, lines = digest_title.format(f"{len(subjects):,}"), []
    for subject in subjects[:_MOST_NAMED]:
        store, words = subject.store, words_for(subject)
        title = title if is_digest else words.title
        lines.append(f"{store.label} {words.fact}.")
        if not is_digest or not digest_command:
            lines.append(f"Run: {Remedy.run(*words.command.split(), store.selector)}")
    if rest := subjects[_MOST_NAMED:]:
        notes = count(sum(subject.notes for subject in rest), "note")
        lines.append(f"And {len(rest):,} more, with {notes}.")
    if is_digest and (digest_command or rest):
        lines.append(f"Run: {digest_command or 'ccmemd log --since 1d'}")
    body = "\n".join(map(printable, lines))
    return Notice(notice_id, kind, title, body, [subject.store for subject in subjects])
