"""Which parts of the hook answer which event. A session waits on them, so they load at need."""

import functools
import importlib
import time
from collections.abc import Callable

from .answers import Answer, as_json
from .events import Moment, Start, Touch, read_event
from .saying_once import clear_mind, is_first_to_answer, mark_as_in_mind, mark_as_quiet, was_quiet
from .time_limits import run_limited

_MOST_SECONDS = 45  # for all parts together. Only a relink at a session's start needs many

# Modules of this package, which are asked in this order. Each has a generator `answer`, which takes
# a `Start` or a `Touch`. What a part has yielded counts even if it then fails or takes too long.
_PARTS: dict[Moment, list[str]] = {
    Moment.START: [
        "after_upgrade",
        "daemon_start",
        "session_start",
        "moved_store",
        "stale_notes",
        "new_stores",
        "rival_notes",
    ],
    Moment.BEFORE_WRITE: [
        "credential_guard",
        "loss_guard",
    ],
    Moment.AFTER_WRITE: [
        "loss_guard",
        "load_limit_guard",
        "rival_notes",
    ],
    Moment.AFTER_READ: [
        "stale_notes",
        "rival_notes",
    ],
}


def respond(read_input: Callable[[], object]) -> dict[str, object]:
    """The JSON object that answers the client's event. It is empty if there is nothing to say."""
    latest = time.monotonic() + _MOST_SECONDS
    events: list[Start | Touch | None] = []
    run_limited(lambda: events.append(_unanswered(read_input())), latest)
    event = events[0] if events else None
    if event is None:
        return {}
    answers: list[Answer] = []
    for part in _PARTS[event.moment]:
        run_limited(functools.partial(_ask_unless_quiet, part, event, answers), latest)
        if any(answer.refusal for answer in answers):
            break
    return as_json(event.moment.event_name, list(answers))


def _unanswered(sent: object) -> Start | Touch | None:
    event = read_event(sent)
    if event and event.key and not is_first_to_answer(event.key):
        return None
    if isinstance(event, Start) and event.session and event.source in ("compact", "clear"):
        clear_mind(event.session)
    return event


def _ask_unless_quiet(part: str, event: Start | Touch, answers: list[Answer]) -> None:
    state = None
    if isinstance(event, Start):
        from .quiet_starts import state_seen_by

        state = state_seen_by(part, event)
    if state and was_quiet(state):
        return
    earlier = len(answers)
    _ask(part, event, answers)
    if state and len(answers) == earlier:
        mark_as_quiet(state)


def _ask(part: str, event: Start | Touch, answers: list[Answer]) -> None:
    for answer in importlib.import_module(f".{part}", __package__).answer(event):
        if not _is_repeated(event, answer):
            answers.append(answer)


def _is_repeated(event: Start | Touch, answer: Answer) -> bool:
    """Whether an earlier read of the note has put these very words into the model's context."""
    if isinstance(event, Start) or event.moment is not Moment.AFTER_READ:
        return False
    if not event.session or not answer.for_model:
        return False
    return not mark_as_in_mind(event.session, event.agent or "", event.path, answer.for_model)
