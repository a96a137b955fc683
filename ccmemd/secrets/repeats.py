"""Passwords that a conversation has given away, which are secrets wherever else it says them."""

import re

from . import command_lines, find
from .values import is_literal
from .words import could_be_password, could_be_plain_password

_MOST_KNOWN = 100
_BEFORE_THE_PASSWORD = re.compile(r"^[\w.@-]{1,99}+:|^\w{1,9}+ ")  # a user's name, or `Bearer`


class KnownPasswords:
    """Learns them from commands and prompts, and holds them only in memory."""

    def __init__(self) -> None:
        self._values: set[str] = set()
        self._expression: re.Pattern[str] | None = None

    def learn_from_command(self, command: str) -> bool:
        """Returns whether it gave a new one away."""
        spans = command_lines.credential_spans(command)
        values = (command[start:end].strip("\\\"'") for start, end in spans)
        return self._learn({_BEFORE_THE_PASSWORD.sub("", value) for value in values})

    def learn_from_prompt(self, prompt: str) -> bool:
        """Returns whether it gave a new one away."""
        return self._learn({prompt[secret.start : secret.end] for secret in find(prompt)})

    def removed_from(self, text: str) -> str:
        """The text without those that the detector would miss there, and so could not label.

        One that is part of a longer name or of a path is a namesake.
        """
        if not self._expression or not any(value in text for value in self._values):
            return text
        starts = {secret.start for secret in find(text)}

        def replacement(value: re.Match[str]) -> str:
            return value[0] if value.start() in starts else command_lines.WITHHELD_VALUE

        return self._expression.sub(replacement, text)

    def _learn(self, values: set[str]) -> bool:
        new = set(filter(_is_telling, values - self._values))
        if not new or len(self._values) >= _MOST_KNOWN:
            return False
        self._values.update(sorted(new)[:_MOST_KNOWN])
        choices = "|".join(map(re.escape, sorted(self._values, key=len, reverse=True)))
        self._expression = re.compile(rf"(?<![\w/.-])(?:{choices})(?![\w/-]|\.\w)", re.ASCII)
        return True


def _is_telling(value: str) -> bool:
    """Whether it is no default, variable or word about passwords, which would turn up by chance."""
    return is_literal(value) and (could_be_password(value) or could_be_plain_password(value))
