"""The user's words that Claude Code records elsewhere than in a plain prompt."""

import re
from collections.abc import Iterator

from ...claude import fields
from ...claude.jsonl import Record
from ...claude.prompts import SlashCommand
from ...claude.tool_calls import ToolReply
from ..own_words import is_a_sentence, is_only_a_command

_REJECTED = "The user doesn't want to proceed"
_SAID = re.compile("the user said:|The user provided the following reason for the rejection:")
# Some releases put words of their own after the user's, or in their place.
_APPENDED = "\n\nNote: The user's next message"
_STAND_INS = ("The user wants to clarify", "The user has indicated")


def command_words(command: SlashCommand) -> str:
    """Its arguments, or all that was typed if they say little alone."""
    typed = command.as_typed()
    if is_a_sentence(command.arguments) and not is_only_a_command(typed):
        return command.arguments
    return typed


def replies_to_tools(record: Record, replies: list[ToolReply]) -> list[str]:
    """What was typed on rejecting a tool call or a plan, or in answer to a question."""
    return [*_rejections(record, replies), *_answers(fields.table(record.get("toolUseResult")))]


def _rejections(record: Record, replies: list[ToolReply]) -> Iterator[str]:
    typed = fields.text(record.get("userFeedback"))
    if record.get("feedbackTyped") and typed:
        yield typed
        return
    for reply in replies:
        result = "\n".join(reply.texts) if reply.is_error else ""
        if result.removeprefix("<tool_use_error>").startswith(_REJECTED):
            _, *reason = _SAID.split(result.removesuffix("</tool_use_error>"), maxsplit=1)
            said = "".join(reason).strip()
            if not said.startswith(_STAND_INS):
                yield said.partition(_APPENDED)[0]


def _answers(result: Record) -> Iterator[str]:
    answers = fields.table(result.get("answers"))
    annotations = fields.table(result.get("annotations"))
    for question in fields.tables(result.get("questions")):
        asked = fields.text(question.get("question"))
        labels = [fields.text(one.get("label")) for one in fields.tables(question.get("options"))]
        answer = fields.text(answers.get(asked))
        if answer not in labels:
            yield _without_choices(answer, labels) if question.get("multiSelect") else answer
        yield fields.text(fields.table(annotations.get(asked)).get("notes"))


def _without_choices(answer: str, labels: list[str]) -> str:
    """Several answers are joined by commas, and one that holds a comma is quoted."""
    rest = f", {answer}, "
    for label in labels:
        rest = rest.replace(f', "{label}", ', ", ", 1).replace(f", {label}, ", ", ", 1)
    rest = rest[2:-2]
    return rest[1:-1] if rest.startswith('"') and rest.endswith('"') else rest
