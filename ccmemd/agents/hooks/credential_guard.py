"""Refusing a write that would put a credential into a note."""

import contextlib
import os
from collections.abc import Iterator

from ... import locations, secrets
from ...secrets import gate
from ...text.display import named
from .answers import Answer
from .events import Touch
from .saying_once import mark_as_refused

# The hook has the environment of the client, which the model's shell cannot change.
ALLOWED_NOTES = "CCMEMD_ALLOW_CREDENTIALS_IN"


def answer(touch: Touch) -> Iterator[Answer]:
    """Refuse the write. If it comes again, only the user can let it through."""
    added = gate.added_credentials(touch.note, touch.old, touch.new)
    if not added or _is_allowed(touch):
        return
    note = secrets.redact(touch.note)
    where = named([objection.why for objection in added], most=3)
    is_repeated = False
    with contextlib.suppress(OSError):
        is_repeated = not mark_as_refused("credential", touch.path, secrets.redact(touch.new))
    if is_repeated:
        yield Answer(
            question=f"Claude insists on a credential in {note}: {where}. Every session that reads "
            "the note will send it to the model. It is written only if the user allows it here, "
            f"or names the note in {ALLOWED_NOTES} before starting Claude Code."
        )
    else:
        yield Answer(
            refusal=f"{note} was not written: {where}. Memory is plain text, and is sent to the "
            "model in later sessions. Leave the value out, and name where the secret lives "
            "instead: the environment variable, the file or the entry in a password manager. "
            "If it is no secret, or the user wants it in this note all the same, make the same "
            "write again, and the user is asked to allow it."
        )


def _is_allowed(touch: Touch) -> bool:
    """Whether the user has named the note, by its path in the store or by its whole path."""
    names = map(str.strip, os.environ.get(ALLOWED_NOTES, "").split(os.pathsep))
    paths = (locations.absolute(name, touch.store) for name in names if name)
    return os.path.realpath(touch.path) in map(os.path.realpath, paths)
