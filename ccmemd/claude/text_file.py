"""A text file as lines, which are written back with its byte order mark and its line ends."""

from collections.abc import Iterable

from .files import decode, encode

_MARK = "\ufeff"


def without_mark(text: str) -> str:
    """The text without the byte order mark that some editors put first."""
    return text.lstrip(_MARK)


def plain(text: str) -> str:
    """The text as if it had been saved with no byte order mark, and with LF line ends."""
    return without_mark(text).replace("\r\n", "\n")


class TextFile:
    """`lines` holds neither the mark nor line ends, and `rewritten` puts both back.

    Only LF ends a line, as in Claude Code. Bytes that are not UTF-8 survive.
    """

    def __init__(self, content: bytes | str) -> None:
        self.text = content if isinstance(content, str) else decode(content)
        self.body = without_mark(self.text)
        self.mark = self.text[: len(self.text) - len(self.body)]
        is_crlf = self.body.count("\r\n") * 2 > self.body.count("\n")
        self.newline = "\r\n" if is_crlf else "\n"
        self._saved = self.body.removesuffix("\n").split("\n") if self.body else []
        self.lines = [line.rstrip("\r") for line in self._saved]

    def rewritten(self, lines: Iterable[int | str]) -> bytes:
        """A file of these lines, saved the way that this one was.

        A number stands for that line of this file, counted from 0, which keeps its very bytes.
        """
        chosen = list(lines)
        unended = None if self.body.endswith("\n") else len(self.lines) - 1
        pieces = [self.mark]
        for position, line in enumerate(chosen, 1):
            if isinstance(line, str):
                pieces.append(line + self.newline)
            elif line != unended:
                pieces.append(self._saved[line] + "\n")
            elif position < len(chosen):
                pieces.append(self.lines[line] + self.newline)
            else:
                pieces.append(self._saved[line])
        return encode("".join(pieces))
