"""The words of a text in any language, as far as plain rules can tell them."""

import re

# Hangul, kana and Han. Compiling these ranges is slow, so only text that is not ASCII does it.
CJK_RUN = (
    "([\u1100-\u11ff\u3005-\u3007\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u3131-\u318e"
    "\u31f0-\u31ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f"
    "\U00020000-\U000323af]+)"
)
FUNCTION_WORDS = frozenset(
    re.split(
        r"\s+",
        """a about after all also an and any are as at be been before but by can could did do does
        for from had has have how i if in into is it its just let me my of on or our please should
        so some than that the their them then there these they this to us was we were what when
        where which who why will with would you your""",
    )
)


def pairs_of(run: str) -> list[str]:
    """Each two neighbouring characters, which stand in for words where no spaces part them."""
    return list(map(str.__add__, run, run[1:]))
