"""Where spans and gaps lie along a store's timeline, in per cent of its width."""

from collections.abc import Sequence
from typing import NamedTuple

from ..index.read import Span
from ..text.times import local
from .periods import Gap

_STEPS = 400  # finer than a timeline is ever drawn, and a bound on the size of the page


class Segment(NamedTuple):
    status: str
    style: str
    title: str
    is_new_place: bool


class Scale(NamedTuple):
    start: float
    end: float

    def segments(self, spans: Sequence[Span]) -> list[Segment]:
        """The spans that are wide enough to draw, and the present one however short it is."""
        segments = []
        store_id = None
        for span in spans:
            left = self._position(span.since)
            right = 100 if span.until is None else self._position(span.until)
            if left < right or span.until is None:
                title = f"{span.reason}, from {local(span.since)}"
                style = f"left:{left:g}%;width:{right - left:g}%"
                is_new_place = store_id not in (None, span.store_id)
                segments.append(Segment(span.status.lower(), style, title, is_new_place))
                store_id = span.store_id
        return segments

    def between(self, gap: Gap) -> tuple[float, float]:
        return self._position(gap.start), self._position(gap.end)

    def _position(self, moment: float) -> float:
        if moment <= self.start:
            return 0
        share = min(1, (moment - self.start) / max(self.end - self.start, 1e-6))
        return round(share * _STEPS) * 100 / _STEPS
