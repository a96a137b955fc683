"""Keeping the prompt that the model is answering from being recall's best hit.

Only that turn is left out: what its session said before a compaction is worth finding.
"""

import math

from ..index.read import Reader
from ..recall.found import Passage
from ..recall.search import find
from ..sessions.model import Role
from ..sessions.scope import Scope
from ..sessions.session import Session
from ..text.times import MINUTE, elapsed

_LONGEST_TURN = 30 * MINUTE
_STILL_ACTIVE = 2 * MINUTE


def find_earlier(reader: Reader, question: str, scope: Scope, session: str | None) -> list[Passage]:
    """Return the passages that answer the question, best first, without the current turn.

    `session` is the one that started the server. Codex gives none, and /clear begins another.
    """
    ranked = find(reader, question, scope).passages
    prompted_at = _latest_prompts(ranked, session)
    if not prompted_at:
        return ranked
    newest = max(prompted_at, key=lambda session_id: prompted_at[session_id])
    turn_starts = {one: at for one, at in prompted_at.items() if one in (newest, session)}
    # Beside so close a match, the true answer may have been dropped as too weak.
    others = find(reader, question, scope._replace(without_session=newest)).passages
    earlier = {one.row_id: one for one in [*ranked, *others] if not _is_in_turn(one, turn_starts)}
    if newest == session:
        return list(earlier.values())
    # The newest prompt may be ours after a /clear, or another window's, so its turn only goes last.
    return [*earlier.values(), *(one for one in ranked if _is_in_turn(one, turn_starts))]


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
