"""Telling a change to a note from what the client does to every note that it writes."""

from codecs import BOM_UTF8

from . import notes
from .files import as_text, decode, encode
from .text_file import plain


def differs(before: bytes, after: bytes) -> bool:
    """Whether two texts differ in more than stamps, line ends and blank lines around the body."""
    old, new = (side.rstrip().rpartition(b"\n")[2] for side in (before, after))
    if old != new and not any(line.startswith((b"---", BOM_UTF8)) for line in (old, new)):
        return True  # the bodies end differently, so no frontmatter need be read
    return before != after and unstamped(as_text(before)) != unstamped(as_text(after))


def unstamped(text: str) -> tuple[str, str]:
    """A note's frontmatter and body, without stamps and the blank line that comes with them."""
    head, body = _split(notes.without_stamps(plain(text)))
    return head.rstrip(), body.strip("\n")


def restamped(before: bytes, after: bytes) -> bytes:
    """The earlier text under the later stamps, so that a diff shows only what was meant."""
    end = before.find(b"\n---")
    if not before or not after or (end > 0 and after.startswith(before[: end + 4])):
        return before
    old_head, body = _split(decode(before))
    new_head, _ = _split(decode(after))
    if old_head == new_head or unstamped(old_head) != unstamped(new_head):
        return before
    return encode(new_head + body)


def _split(text: str) -> tuple[str, str]:
    lines = notes.frontmatter_lines(text)
    if not lines:
        return "", text
    count = lines[-1][0] + 1
    parts = text.split("\n", count)
    body = parts[count].lstrip("\r\n") if len(parts) > count else ""
    return text[: len(text) - len(body)], body
