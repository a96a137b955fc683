"""What a part of the hook can say, and the one JSON object that the client gets."""

from collections.abc import Iterable
from typing import NamedTuple

from ...text.display import printable


class Answer(NamedTuple):
    """Sentences without the `ccmemd:` in front, which is added once for all parts."""

    for_user: str = ""  # shown on one line
    for_model: str = ""  # may have several lines
    refusal: str = ""  # stops a write. Both the model and the user see it
    question: str = ""  # stops a write unless the user allows it in a dialog


UNDECIDED = Answer()  # says nothing, but the part may find more when it is asked again


def as_json(event_name: str, answers: list[Answer]) -> dict[str, object]:
    """The answers as one object in the client's format. It is empty if nothing was said."""
    result: dict[str, object] = {}
    for_user = " ".join(answer.for_user for answer in answers if answer.for_user)
    if for_user:
        result["systemMessage"] = printable(f"ccmemd: {for_user}")
    specific = {}
    for_model = _joined(answer.for_model for answer in answers)
    if for_model:
        specific["additionalContext"] = for_model
    refusal = _joined(answer.refusal for answer in answers)
    question = _joined(answer.question for answer in answers)
    if refusal or question:
        specific["permissionDecision"] = "deny" if refusal else "ask"
        specific["permissionDecisionReason"] = refusal or question
    if specific:
        result["hookSpecificOutput"] = {"hookEventName": event_name, **specific}
    return result


def _joined(texts: Iterable[str]) -> str:
    lines = [printable(line) for text in texts if text for line in text.split("\n")]
    return "ccmemd: " + "\n".join(lines) if lines else ""
