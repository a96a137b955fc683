"""What a user typed, as Claude Code's transcripts record it, and the titles of sessions."""

import re
from collections.abc import Callable
from typing import NamedTuple

from . import fields
from .jsonl import Record

CHOSEN_TITLE = "custom-title"
GENERATED_TITLE = "ai-title"
TITLE_KEYS = {CHOSEN_TITLE: "customTitle", GENERATED_TITLE: "aiTitle"}  # by type; the first wins
_COMMAND_OPENINGS = ("<command-name>", "<command-message>", "<command-args>")
_COMMAND_NAME = re.compile(r"<command-name>/?([^<]+)</command-name>")
_INJECTED = fields.Injected(
    openings=(
        "<local-command-",
        "<bash-input>",
        "<bash-stdout>",
        "<bash-stderr>",
        "<task-notification>",
        "[Request interrupted by user",
        "Caveat: The messages below were generated",
    ),
    elements="system-reminder|ide_opened_file|ide_selection|ide_diagnostics|teammate-message"
    "|user-prompt-submit-hook|session-start-hook",
)


class SlashCommand(NamedTuple):
    name: str  # empty if the record lacks it
    arguments: str

    def as_typed(self) -> str:
        return f"/{self.name} {self.arguments}".strip() if self.name else self.arguments


def is_aside(record: Record) -> bool:
    """Whether the record is no part of the conversation between the user and the main agent."""
    return any(map(record.get, ("isMeta", "isSidechain", "isApiErrorMessage")))


def prompt_texts(record: Record) -> list[str]:
    """Return a prompt's texts, with the client's markup still in them. Other records have none."""
    if record.get("type") == "user":
        return fields.blocks(fields.table(record.get("message")).get("content"), ["text"])
    # What the user types while the agent is working is recorded only as an attachment.
    queued = fields.table(record.get("attachment"))
    if queued.get("type") == "queued_command" and queued.get("commandMode") == "prompt":
        return fields.blocks(queued.get("prompt"), ["text"])
    return []


def own_words(
    texts: list[str], spell: Callable[[SlashCommand], str] = SlashCommand.as_typed
) -> str:
    """Join the texts without what the client added. `spell` gives the words for a slash command."""
    spelled = []
    for text in texts:
        command = _command_in(text)
        spelled.append(spell(command) if command else text)
    return _INJECTED.removed_from(spelled)


def _command_in(text: str) -> SlashCommand | None:
    if not text.lstrip().startswith(_COMMAND_OPENINGS):
        return None
    head, _, rest = text.partition("<command-args>")
    name = _COMMAND_NAME.search(head)
    return SlashCommand(name[1] if name else "", rest.rsplit("</command-args>", 1)[0].strip())


def typed_command(prompt: str) -> str | None:
    """The command that the user ran with `!`, if the prompt is one."""
    typed = re.match(r"<bash-input>(.*)</bash-input>", prompt, re.DOTALL)
    return typed[1] if typed else None
