"""Slash commands, and which of them carry words of the user's own."""

import re

_COMMAND = re.compile(r"/([\w:.-]+)(?:\s+|$)")
# Their arguments operate the client, and say nothing about the work.
_CONTROLS = re.compile(
    "add-dir|agents|approvals|clear|color|config|context|copy|cost|effort|exit|export|fast|help"
    "|hooks|ide|login|logout|mcp|model|output-style|permissions|plugins?|quit|rename|resume"
    "|sandbox|status|theme|usage"
)


def is_only_a_command(text: str) -> bool:
    """True of `/init` and `/model opus`, and not of `/plan move the queue`."""
    command = _COMMAND.match(text)
    return bool(command and (command.end() == len(text) or _CONTROLS.fullmatch(command[1])))
