"""The `mirror` notices. They are told by subject, since their stores may not be in the index."""

from typing import NamedTuple

from ..attention.concern import Concern
from ..attention.gathering import by_kind, concerns
from ..attention.kinds.mirror import MIRROR_CONFLICT, MIRROR_FAILING, MIRROR_HELD, MIRROR_NOTICE
from ..attention.situation import Situation
from ..config import Config
from ..index.read import Reader
from ..secrets import redact
from ..text import times
from ..text.display import printable

KIND = MIRROR_NOTICE
_SUBJECTS = {MIRROR_FAILING: "failing", MIRROR_HELD: "held", MIRROR_CONFLICT: "conflicts"}
_MOST_NAMED = 8


class MirrorNews(NamedTuple):
    episodes: list[str]  # each is announced once
    title: str
    body: str


def current(config: Config) -> dict[str, MirrorNews]:
    """What is true now, by subject."""
    with Reader() as reader:
        found = concerns(Situation(reader), lambda kind: kind in _SUBJECTS)
    due = [concern for concern in found if _is_due(concern, config)]
    return {_SUBJECTS[kind]: _news(group) for kind, group in by_kind(due).items()}


def _is_due(concern: Concern, config: Config) -> bool:
    if concern.kind is MIRROR_FAILING:
        return times.elapsed(concern.since or 0) >= config.notify_grace
    return bool(concern.episode)


def _news(group: list[Concern]) -> MirrorNews:
    first = group[0]
    titles = first.kind.notice
    assert titles and first.best_command
    number = sum(concern.notes for concern in group)
    title = titles.several.format(f"{number:,}") if number > 1 else titles.one
    lines = list(dict.fromkeys(concern.message for concern in group))[:_MOST_NAMED]
    lines += [first.why, f"Run: {first.best_command.typed}"]
    body = "\n".join(printable(redact(line)) for line in lines if line)
    return MirrorNews([concern.episode for concern in group], title, body)
