"""Keeping the prompt that the model is answering from being recall's best hit.

Only that turn is left out: what its session said before a compaction is worth finding.
"""

import math

from ..index.read import Reader
from ..recall.found import Passage
from ..recall.question import Question
from ..recall.search import Recalled, find
from ..sessions.model import Role
from ..sessions.scope import Scope
from ..sessions.session import Session
from ..text.times import MINUTE, elapsed

_LONGEST_TURN = 30 * MINUTE
_STILL_ACTIVE = 2 * MINUTE


def find_earlier(reader: Reader, question: Question, scope: Scope, session: str | None) -> Recalled:
    """Return what answers the question, without the current turn, and without a long wait.

    `session` is the one that started the server. Codex gives none, and /clear begins another.
    """
    everything = find(reader, question, scope, waits=False)
    prompted_at = _latest_prompts(everything.passages, session)
    if not prompted_at:
        return everything
    newest = max(prompted_at, key=lambda session_id: prompted_at[session_id])
    turn_starts = {one: at for one, at in prompted_at.items() if one in (newest, session)}
    # Beside so close a match, the true answer may have been dropped as too weak.
    earlier = find(reader, question, scope, turn_starts, waits=False)
    if newest == session:
        return earlier
    # The newest prompt may be ours after a /clear, or another window's, so its turn only goes last.
    in_turn = [one for one in everything.passages if _is_in_turn(one, turn_starts)]
    # What the page says of missing words must be true of that turn too, if it is printed.
    described = everything if in_turn else earlier
    return described._replace(passages=earlier.passages + in_turn)


def _latest_prompts(passages: list[Passage], session: str | None) -> dict[str, float]:
    """Return when each session that may still be answering a prompt was last given one."""
    latest: dict[str, float] = {}
    for passage in sorted(passages, key=lambda one: one.at or 0):
        origin = passage.origin
        if not isinstance(origin, Session) or passage.role != Role.USER or not passage.at:
            continue
        is_active = origin.id == session or elapsed(origin.ended_at or 0) < _STILL_ACTIVE
        if is_active and elapsed(passage.at) < _LONGEST_TURN:
            latest[origin.id] = passage.at
    return latest


def _is_in_turn(passage: Passage, turn_starts: dict[str, float]) -> bool:
    if not isinstance(passage.origin, Session):
        return False
    return (passage.at or 0) >= turn_starts.get(passage.origin.id, math.inf)
