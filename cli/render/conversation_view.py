"""`sessions ID`: one conversation, turn by turn."""

from ccmemd.sessions.conversation import Conversation
from ccmemd.sessions.model import Role, Turn
from ccmemd.sessions.sources import label_of, resume_command
from ccmemd.text import display, times

from . import output
from .output import Styled

_STYLES = {Role.USER: "bold", Role.COMMAND: "cyan", Role.EDIT: "cyan", Role.ERROR: "red"}
_INDENT = "  "


def print_conversation(conversation: Conversation) -> None:
    session = conversation.session
    output.say(Styled(session.title or "Untitled", "bold"))
    facts = [f"{label_of(session.agent)} session {session.id}"]
    if session.project:
        facts.append(f"in {display.short_path(session.project)}")
    if session.started_at:
        facts.append(times.local(session.started_at, "%Y-%m-%d %H:%M"))
    if session.is_headless:
        facts.append("headless")
    output.paragraph(", ".join(facts))
    if not session.has_transcript:
        output.say("Its transcript is gone. These are the prompts that the history still has.")
    previous = None
    for turn in conversation.turns:
        if not previous or turn.role is Role.USER:
            output.say()
        _print_turn(turn, previous)
        previous = turn
    command = resume_command(session)
    if command:
        output.say()
        output.say("To resume it: ", output.command(command))


def _print_turn(turn: Turn, previous: Turn | None) -> None:
    """Lines after the first are indented, so that no text can pose as another speaker."""
    label = str(turn.role)
    is_result = turn.role in (Role.ERROR, Role.OUTPUT)
    if is_result and not (previous and previous.text == turn.detail):
        label += f" of {display.shorten(turn.detail, 60)}"
    style = "dim" if turn.role is Role.OUTPUT else ""
    first, *rest = turn.text.expandtabs().splitlines() or [""]
    output.say(Styled(f"{label}: ", _STYLES.get(turn.role, "dim")), Styled(first, style))
    for line in rest:
        output.say(Styled(f"{_INDENT}{line}".rstrip(), style))
