"""What gives a note away in other kept content, and how to point at it without quoting it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from .. import secrets
from ..claude import notes
from ..claude.files import decode, encode
from ..errors import Failure
from ..index.read import Reader, kept

SHORTEST_TELLING = 16  # bytes; a shorter text turns up in other notes by chance
MOST_SOUGHT = 200  # texts searched for inside other files; past that, only equal ones are found
_SHORTEST_SECRET = 6
_DIGEST_DIGITS = 10
_LINE_MARKUP = re.compile(rb"^(?:[\s>#*+-]|\d+[.)] )+")


class ByteRange(NamedTuple):
    """A run of bytes in kept content."""

    digest: str  # or its beginning
    start: int
    end: int

    def __str__(self) -> str:
        return f"{self.digest[:_DIGEST_DIGITS]}:{self.start}-{self.end}"


def parse_places(text: str) -> list[ByteRange]:
    """The ranges in the value of `--text-at`."""
    places = []
    for typed in text.split(","):
        match = re.fullmatch(r"([0-9a-f]{6,64}):(\d{1,9})-(\d{1,9})", typed)
        if match is None:
            raise ValueError("copy it from the warning that `ccmemd forget` printed")
        places.append(ByteRange(match[1], int(match[2]), int(match[3])))
    return places


def text_at(reader: Reader, place: ByteRange) -> str:
    digest = next(iter(kept.digests(reader, place.digest)), None)
    content = reader.content(digest)
    if content is None:
        remedy = "To give the text yourself, run `ccmemd forget --text -`."
        raise Failure(f"nothing is kept at {place} any more", remedy)
    return decode(content[place.start : place.end])


class Giveaways:
    """The secrets, lines and names of some versions that are distinctive enough to look for."""

    def __init__(self, versions: Iterable[bytes], names: Iterable[str]) -> None:
        self.secrets: dict[bytes, str] = {}  # with the kind of each
        lines = {encode(name.removesuffix(".md")) for name in names}
        for text in map(decode, versions):
            for _, kind, start, end in secrets.find(text):
                if end - start >= _SHORTEST_SECRET:
                    self.secrets[encode(text[start:end])] = kind
            note = notes.parse(text)
            lines |= _lines(encode(f"{note.description or ''}\n{note.body}"))
        self._lines = set(filter(_is_telling, lines))

    def inside(self, content: bytes) -> list[bytes]:
        """The giveaways that the content holds: secrets, then lines from the longest down."""
        if len(self._lines) > MOST_SOUGHT:
            lines = self._lines & _lines(content)
        else:
            lines = {line for line in self._lines if line in content}
        found = [secret for secret in self.secrets if secret in content]
        return found + sorted(lines, key=lambda line: (-len(line), line))


def _lines(content: bytes) -> set[bytes]:
    lines = (line for line in content.splitlines() if b"-----" not in line)  # a key's armour
    return {_LINE_MARKUP.sub(b"", line).strip() for line in lines}


def _is_telling(line: bytes) -> bool:
    """Whether a line is long enough to give its note away, and is more than markup."""
    letters = re.sub(rb"[^A-Za-z0-9\x80-\xff]", b"", line)
    return len(line) >= SHORTEST_TELLING and len(letters) >= SHORTEST_TELLING // 2
