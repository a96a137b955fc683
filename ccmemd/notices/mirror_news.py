"""The `mirror` notices. They come from the mirror's own outcome, and need no store in the index."""

from typing import NamedTuple

from ..config import Config
from ..notes.mirror_outcome import HoldReason, Listed, read_outcome
from ..secrets import redact
from ..text import times
from ..text.display import count, named, printable

KIND = "mirror"
# A secret has a notice of its own, and an undo is the user's own doing.
_NEED_NO_NOTICE = (HoldReason.SECRET, HoldReason.UNDONE)


class MirrorNews(NamedTuple):
    items: list[str]  # each is announced once
    title: str
    body: str


def current(config: Config) -> dict[str, MirrorNews]:
    """What is true now, by subject."""
    if not (outcome := read_outcome()):
        return {}
    found = {}
    if outcome.has_lasting_failure and times.elapsed(outcome.failing_since) >= config.notify_grace:
        body = f"{printable(outcome.error or '')}\nNo note is lost.\nRun: ccmemd mirror run"
        found["failing"] = MirrorNews(
            [str(outcome.failing_since)], "The mirror keeps failing", body
        )
    if held := [one for one in outcome.held if one.reason not in _NEED_NO_NOTICE]:
        began = {(one.key, one.reason): one.since for one in sorted(held, key=lambda h: -h.since)}
        items = [f"{key} {reason} {since}" for (key, reason), since in sorted(began.items())]
        title = f"The mirror holds back {count(len(held), 'change')}"
        found["held"] = MirrorNews(items, title, _body(held, "status"))
    if conflicts := outcome.conflicts:
        title = f"Two machines changed the same lines in {count(len(conflicts), 'note')}"
        items = [one.reason for one in conflicts]
        found["conflicts"] = MirrorNews(items, title, _body(conflicts, "settle"))
    return found


def _body(entries: list[Listed], command: str) -> str:
    labels = named(sorted({one.label for one in entries}), 8)
    return f"In {redact(labels)}.\nRun: ccmemd mirror {command}"
