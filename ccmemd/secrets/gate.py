"""Whether a note may leave the machine: the one answer for every command that sends or packs it."""

from typing import NamedTuple

from . import find, values_in

_MOST_NULS = 1 / 50  # of the bytes
# Those in which the detector's words for a password, or a colon, are other bytes than in UTF-8.
_LEGACY_ENCODINGS = (
    *("gb18030", "big5", "cp932", "euc_jp", "cp949"),
    *("cp874", "cp1250", "cp1251", "koi8_r", "cp1252", "cp1254"),
)


class Objection(NamedTuple):
    """Why a note stays. It never holds the secret itself."""

    kind: str | None  # of the credential; None if the note cannot be read as text
    line: int | None = None  # None if it is about the note's name, or about all of it

    @property
    def why(self) -> str:
        if self.kind is None:
            return "it is not UTF-8 text, so it cannot be checked for secrets"
        if self.line is None:
            return f"its name holds a secret ({self.kind})"
        return f"line {self.line} holds a secret ({self.kind})"

    @property
    def remedy(self) -> str:
        if self.kind is None:
            return "Save it as UTF-8."
        return "Rename the note." if self.line is None else "Take the secret out."


UNREADABLE = Objection(None)


def objections(name: str, content: bytes) -> list[Objection]:
    """Everything that keeps a note here. `name` is its path inside the store."""
    found = [Objection(secret.kind, secret.line) for secret in find(_searched_text(content))]
    found += [Objection(secret.kind) for secret in find(name)]
    if not is_readable(content):
        found.append(UNREADABLE)
    return list(dict.fromkeys(found))


def objection(name: str, content: bytes) -> Objection | None:
    """The first thing that keeps a note here, or None if it may leave."""
    return next(iter(objections(name, content)), None)


def credentials_in(name: str, content: bytes) -> set[str]:
    """The credentials themselves, for telling a new one from one that a note already had."""
    return values_in(name) | values_in(_searched_text(content))


def added_credentials(name: str, before: str | None, after: str) -> list[Objection]:
    """The credentials that a write brings into a note. `before` is None if the note is new."""
    found = [
        Objection(secret.kind, secret.line)
        for secret in find(after)
        if after[secret.start : secret.end] not in (before or "")
    ]
    if before is None:
        found += [Objection(secret.kind) for secret in find(name)]
    return list(dict.fromkeys(found))


def _searched_text(content: bytes) -> str:
    # Without its NULs, the ASCII in a UTF-16 or UTF-32 note can be read, on the same lines.
    return content.replace(b"\0", b"").decode("utf-8-sig", "replace")


def is_readable(content: bytes) -> bool:
    """Whether a search can see all that it says.

    Wide encodings and binary files are full of NULs. Real notes in UTF-8 can hold a stray few.
    A legacy encoding matters only if it hides a credential.
    """
    nuls = content.count(b"\0")
    text = content.decode("utf-8", "replace")
    if "\ufffd" not in text:
        return nuls <= len(content) * _MOST_NULS
    if nuls:
        return False
    lines = {secret.line for secret in find(text)}
    readings = (content.decode(encoding, "replace") for encoding in _LEGACY_ENCODINGS)
    return all(secret.line in lines for reading in readings for secret in find(reading))
