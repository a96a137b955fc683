"""Keeping the prompt that the model is answering from being recall's best hit.

Only that turn is left out: what its session said before a compaction is worth finding.
"""

import math

from ..index.read import Reader
from ..sessions.model import Role
from ..sessions.recall.found import Passage
from ..sessions.recall.search import find
from ..sessions.scope import Scope
from ..sessions.session import Session
from ..text.times import MINUTE, elapsed

_LONGEST_TURN, _STILL_ACTIVE = 30 * MINUTE, 2 * MINUTE


def find_earlier(reader: Reader, question: str, scope: Scope, session: str | None) -> list[Passage]:
    """`session` is the one that started the server. Codex gives none, and /clear begins another."""
    ranked = find(reader, question, scope).passages
    prompts = [
        (one.at or 0, one.origin)
        for one in ranked
        if isinstance(one.origin, Session) and one.role == Role.USER
        if elapsed(one.at or 0) < _LONGEST_TURN
        if one.origin.id == session or elapsed(one.origin.ended_at or 0) < _STILL_ACTIVE
    ]
    if not prompts:
        return ranked
    last = {origin.id: at for at, origin in sorted(prompts, key=lambda prompt: prompt[0])}
    newest = max(last, key=last.__getitem__)
    began = {one: at for one, at in last.items() if one in (newest, session)}
    turn = [one for one in ranked if _is_since(one, began)]
    # Beside so close a match, the true answer may have been dropped as too weak.
    others = find(reader, question, scope._replace(without_session=newest)).passages
    earlier = {one.row_id: one for one in [*ranked, *others] if not _is_since(one, began)}
    # A newer prompt may be ours after a /clear, or another window's: those only go last.
    is_certain = newest == session
    return [*earlier.values(), *([] if is_certain else turn)]


def _is_since(passage: Passage, began: dict[str, float]) -> bool:
    origin = passage.origin
    return isinstance(origin, Session) and (passage.at or 0) >= began.get(origin.id, math.inf)
