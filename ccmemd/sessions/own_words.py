"""Whether a prompt says something of the user's own, or only greets or operates the client."""

import re

_SLASH_COMMAND = re.compile(r"/([\w:.-]+)(?:\s+|$)")
# Their arguments operate the client, and say nothing about the work.
_CONTROLS = re.compile(
    "add-dir|agents|approvals|clear|color|config|context|copy|cost|effort|exit|export|fast|help"
    "|hooks|ide|login|logout|mcp|model|output-style|permissions|plugins?|quit|rename|resume"
    "|sandbox|status|theme|usage"
)
_SMALL_TALK = re.compile(
    r"(?:(?:hi|hello|hey|there|thanks|thank you|ok|okay|yes|no|test|testing|ping|warmup|exit|quit"
    r"|clear|help|please|claude|codex|are you|who are you|working|how do i"
    r"|(?:log|sign)(?: me)?[ -]?(?:in|out))\b\W*)+",
    re.IGNORECASE,
)
_LONGEST_SMALL_TALK = 60


def are_own_words(prompt: str) -> bool:
    if len(prompt) < _LONGEST_SMALL_TALK and _SMALL_TALK.fullmatch(prompt):
        return False
    return not is_only_a_command(prompt)


def is_only_a_command(text: str) -> bool:
    """True of `/init` and `/model opus`, and not of `/plan move the queue`."""
    command = _SLASH_COMMAND.match(text)
    return bool(command and (command.end() == len(text) or _CONTROLS.fullmatch(command[1])))


def is_a_sentence(text: str) -> bool:
    """Whether it has three words, or as much in a script that is written without spaces."""
    return len(text.split(maxsplit=3)) >= 3 or sum(c >= "\u0e00" for c in text[:40]) >= 6
