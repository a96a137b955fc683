"""The real command line on a pseudo-terminal, read and typed at as a person would."""

import contextlib
import fcntl
import os
import pty
import re
import select
import struct
import termios

from .home import eventually

ENTER, SPACE, UP, DOWN, CONTROL_C = "\r", " ", "\x1b[A", "\x1b[B", "\x03"
_CONTROL = re.compile(r"\x1b\[[0-9;?]*[ -/]*[@-~]")
_WHERE_IS_THE_CURSOR = b"\x1b[6n"


class Terminal:
    def __init__(self, home, *arguments, command=None, env=None):
        """`command` and `env` start another program in ccmemd's place."""
        self._ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, 160, 0, 0))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        environment = env or home.environment({"TERM": "xterm"})
        command = command or home.command(*arguments)
        self._process = home.start(command, env=environment, start_new_session=True, **streams)
        os.close(theirs)
        self.raw, self._awaited = b"", 0

    @property
    def text(self):
        """All that was printed so far, with no escapes, and each run of blanks as one space."""
        with contextlib.suppress(OSError):  # the other end has closed
            while select.select([self._ours], [], [], 0)[0]:
                if not (chunk := os.read(self._ours, 1 << 16)):
                    break
                self.raw += chunk
                if _WHERE_IS_THE_CURSOR in chunk:
                    self.type("\x1b[1;1R")
        return " ".join(_CONTROL.sub(" ", self.raw.decode(errors="replace")).split())

    def wait_for(self, *phrases):
        """Each phrase in turn, after whatever was waited for last."""
        for phrase in phrases:
            try:
                eventually(lambda phrase=phrase: phrase in self.text[self._awaited :])
            except AssertionError:
                raise AssertionError(f"{phrase!r} never came after: {self.text}") from None
            self._awaited = self.text.index(phrase, self._awaited) + len(phrase)
        return self

    def type(self, *keys):
        os.write(self._ours, "".join(keys).encode())

    def finish(self, code=0):
        """Returns everything that was printed."""
        eventually(lambda: self.text is not None and self._process.poll() is not None)
        text = self.text
        os.close(self._ours)
        assert self._process.returncode == code, text
        return text
