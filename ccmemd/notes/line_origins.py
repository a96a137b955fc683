"""Following a note's lines through its versions, to tell others' changes from ccmemd's own."""

from enum import Enum, auto
from typing import NamedTuple

from ..text.alignment import replacements


class _Fate(Enum):
    KEPT = auto()  # it was there from the start, or ccmemd wrote it
    ADDED_BY_OTHERS = auto()
    REMOVED_BY_OTHERS = auto()


class _TracedLine(NamedTuple):
    text: bytes
    fate: _Fate


class LineOrigins:
    """Every line that a note has or had. A content of None is a version that was not kept."""

    def __init__(self, content: bytes | None) -> None:
        self._is_known = content is not None
        self._lines = [_TracedLine(text, _Fate.KEPT) for text in _lines_of(content)]

    def become(self, content: bytes | None, *, is_ours: bool) -> None:
        """Take in the note's next version."""
        self._is_known = self._is_known and content is not None
        old = self._lines
        new = _lines_of(content)
        places = [at for at, line in enumerate(old) if line.fate is not _Fate.REMOVED_BY_OTHERS]
        changes = replacements([old[at].text for at in places], new)
        places.append(len(old))
        fate_of_new = _Fate.KEPT if is_ours else _Fate.ADDED_BY_OTHERS
        result: list[_TracedLine] = []
        written: set[bytes] = set()
        done = 0  # lines of `old`
        for removed, added in changes:
            result += old[done : places[removed.start]]
            done = places[removed.stop]
            for line in old[places[removed.start] : done]:
                if line.fate is _Fate.REMOVED_BY_OTHERS:
                    result.append(line)
                elif line.fate is _Fate.KEPT and not is_ours:
                    result.append(_TracedLine(line.text, _Fate.REMOVED_BY_OTHERS))
            written.update(new[number] for number in added)
            result += [_TracedLine(new[number], fate_of_new) for number in added]
        result += old[done:]
        if is_ours:  # a line that ccmemd has put back is no longer missing
            put_back = {_TracedLine(text, _Fate.REMOVED_BY_OTHERS) for text in written}
            result = [line for line in result if line not in put_back]
        self._lines = result

    def without_changes_by_others(self) -> bytes | None:
        if not self._is_known:
            return None
        texts = [line.text for line in self._lines if line.fate is not _Fate.ADDED_BY_OTHERS]
        ended = [text if text.endswith((b"\n", b"\r")) else text + b"\n" for text in texts[:-1]]
        return b"".join(ended + texts[-1:])


def _lines_of(content: bytes | None) -> list[bytes]:
    return (content or b"").splitlines(keepends=True)
