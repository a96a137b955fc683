"""Cutting a text into pieces at its natural breaks."""

from collections.abc import Iterator

_BREAKS = ("\n\n", "\n", ". ", "。", " ")


def chunks(text: str, length: int) -> Iterator[str]:
    """Pieces of at most `length`, each cut at the strongest break in its latter part."""
    start = 0
    while start < len(text):
        end = start + length
        if end < len(text):
            cuts = ((text.rfind(mark, start + length // 3, end), mark) for mark in _BREAKS)
            end = next((at + len(mark) for at, mark in cuts if at >= 0), end)
        if piece := text[start:end].strip():
            yield piece
        start = end
