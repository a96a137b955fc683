"""What to do about something, as a value that the terminal, JSON and notices all render."""

from collections.abc import Sequence
from typing import NamedTuple

from .display import shell_word


class Remedy(NamedTuple):
    sentence: str = ""  # with no full stop if a command follows
    arguments: tuple[str, ...] = ()
    program: str = "ccmemd"

    @classmethod
    def run(cls, *arguments: str) -> "Remedy":
        """A command that needs no words."""
        return cls("", arguments)

    @classmethod
    def of(cls, advice: "Advice") -> "Remedy":
        return advice if isinstance(advice, Remedy) else cls(advice)

    @property
    def introduction(self) -> str:
        return f"{self.sentence}:" if self.sentence and self.arguments else self.sentence

    @property
    def command(self) -> list[str] | None:
        return [self.program, *self.arguments] if self.arguments else None

    @property
    def typed(self) -> str:
        """The command, to paste into a shell."""
        return " ".join(map(shell_word, self.command or ()))

    def __str__(self) -> str:
        if self.sentence and self.arguments:
            return f"{self.sentence}: `{self.typed}`"
        return self.sentence or self.typed


Advice = str | Remedy


def choices(names: Sequence[str], most: int = 12) -> list[str]:
    """Names to pick from, as lines of advice that can be copied."""
    lines = [f"  {shell_word(name)}" for name in names[:most]]
    if len(names) > most:
        lines.append(f"  and {len(names) - most:,} more")
    return lines
