"""Words and sentences, as far as plain rules can tell them."""

import re
from collections.abc import Iterator

FUNCTION_WORDS = frozenset(
    re.split(
        r"\s+",
        """a about after all also an and any are as at be been before but by can could did do does
        for from had has have how i if in into is it its just let me my of on or our please should
        so some than that the their them then there these they this to us was we were what when
        where which who why will with would you your""",
    )
)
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
