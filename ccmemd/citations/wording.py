"""What the words around a citation say about it."""

import functools
import re

from .passages import NotePassage

# Words for removed, renamed, replaced, former and no longer. Most are stems.
_GONE_BY_LANGUAGE = {
    "English": r"removed|deleted|renamed|moved|replaced|replaces|dropped|retired|superseded"
    r"|formerly|former|previously|legacy|obsolete|deprecated|gone\b|no longer|no more|used to be"
    r"|not exist|(?:does|did)n['’]t exist|old\b|"
    r"gitignored?|(?:never|not|don't) (?:re-?)?create|re-?introduc"
    r"|re-?add|bring back|got rid|ripped out|was called|was named|is now called|merged into",
    "Spanish, Portuguese": r"eliminad|elimin[óo]\b|borrad|borró|renombr|reemplaz|sustitui|movid"
    r"|ya no|antigu|removid|removeu|renomead|substituí|exclu[ií]d[oa]|apagad|não existe|no existe"
    r"|antig[oa]|já não",
    "French": r"supprim|renomm|remplac|déplac|retiré|n['’]existe (?:plus|pas)|ancien(?!t)",
    "Italian": r"rimoss|eliminat[oai]\b|rinominat|sostituit|spostat|non esiste|vecchi",
    "German": r"entfernt|gelöscht|umbenannt|ersetzt|abgelöst|verschoben|nicht mehr|früher|ehemal"
    r"|veraltet",
    "Dutch": r"verwijderd|hernoemd|vervangen|verplaatst|niet meer",
    "Nordic": r"borttag|togs bort|fjernet|slettet|omdøbt|ersatt|erstattet|inte längre|poistett",
    "Polish, Czech": r"usuni[ęe]t|zastąpion|przeniesion|już nie|odstraněn|smazán|přejmenován",
    "Russian, Ukrainian": r"удал[её]н|удалил|убран|убрал|переименова|замен[её]н|перенес|больше не"
    r"|бывш|раньше|устарел|видален|перейменова|замінен|більше не",
    "Turkish": r"silindi|kaldırıldı|adlandırıldı|taşındı|artık yok",
    "Vietnamese, Indonesian": r"đã (?:bị )?x[oó][aá]|đổi tên|không còn|thay thế|dihapus|diganti",
}
_GONE_WITHOUT_SPACES = (
    "删|刪|移除|去掉|并入|合并|原(?= )|废弃|廢棄|弃用|没有了|沒有了"
    "|重命名|改名|更名|不再|不存在|取代|替换|迁移|旧"
    "|削除|廃止|リネーム|置き換え|移動|存在しない|삭제|제거|폐기|대체|이름 변경|더 이상|없어"
    "|حذف|הוסר|נמחק|हटा|ถูกลบ"
)
# As one pattern, these would be tried at every letter, which takes several times as long.
_GONE_AFTER_A_SPACE = re.compile(rf"\W(?:{'|'.join(_GONE_BY_LANGUAGE.values())})")
_GONE_ANYWHERE = re.compile(rf"{_GONE_WITHOUT_SPACES}|~~(?!~)")
# A word inside a name, as in `legacy/old.py`, says nothing.
_CODE = re.compile(
    r"`[^`]{1,300}+`|(?<![\w./-])(?=[\w-]*+(?:/|\.\w)|[^\W_]*+_|[A-Z]?[a-z]++[A-Z])[\w./-]++",
    re.ASCII,
)
_DENIED = re.compile(
    r"(?:\b(?:[Nn]o|NO|[Ii]nstead of|[Rr]ather than|[Aa]void|kein|statt|вместо)"
    r"|(?:\b(?:not|NOT|[Nn]ever|NEVER)|n['’]t) use) +(\S++)"
)
_IN_THE_PAST = re.compile(r"(?<!\S)(\S++)(?= (?:\S++ )?(?:was|were)\b)")
_MOVED_PATH = re.compile(
    r"(?<![\w./-])([\w./-]++)`? ?(?:→|->|=>) ?`?[\w-]++(?:/|\.[a-z]{1,5}\b)", re.ASCII
)
_END_OF_A_SENTENCE = re.compile(r"(?<=[.!?])\s|。")
_LONGEST_WHOLE = 300
_IS_HYPOTHETICAL = re.compile(
    r"\b(?:would|could|might|will|if|e\.g|example|examples|such as|planned|plan to|proposed|todo"
    r"|not yet|never|optional|goes? (?:in|to|under)|create|creates|generates?|generated)\b",
    re.IGNORECASE,
)
_IS_ANOTHERS = re.compile(
    r"(?i:\b(?:upstream|their|its own|third.party|another"
    r"|(?:other|separate|sibling|external) (?:repo|project|product|tool)\w*"
    r"|on the (?:server|host)|in the (?!same )\S{1,80} (?:repo|repository|project|package))\b)"
    r"|https?://|\b(?!It|That|There|Here|Let)[A-Z][\w.-]{0,40}['’]s\b"
    r"|\b(?!It |This |The )[A-Z][\w.-]{0,40} (?:keeps|stores|reads|writes|uses|loads|looks|expects"
    r"|has|ships|puts)\b"
)
_PATH = re.compile(r"(?<![\w.~/@+:-])[\w.~@+-]*+/[\w.~/@+-]*+")


def parts_about_the_gone(passage: NotePassage) -> list[str]:
    """The parts of a passage that speak of something as removed or replaced.

    A short passage counts as a whole, and so does one under a heading such as "Removed".
    """
    text = passage.text
    if _says_gone(passage.heading) or _says_gone(passage.lead_in[-_LONGEST_WHOLE:]):
        return [text]
    parts = _DENIED.findall(text) + _IN_THE_PAST.findall(text) + _MOVED_PATH.findall(text)
    sentences = _END_OF_A_SENTENCE.split(text) if len(text) > _LONGEST_WHOLE else [text]
    for position, sentence in enumerate(sentences):
        if _says_gone(sentence):
            parts += sentences[position : position + 2]  # the next one often has the details
    return parts


def is_hypothetical(passage: NotePassage) -> bool:
    """Whether it is an example or a plan, in English."""
    return any(_has(_IS_HYPOTHETICAL, text) for text in _with_surroundings(passage))


def is_about_another_product(passage: NotePassage) -> bool:
    """Whether it describes something other than its own workspace, in English."""
    return any(_has(_IS_ANOTHERS, text) for text in _with_surroundings(passage))


def _with_surroundings(passage: NotePassage) -> tuple[str, str, str]:
    return passage.heading, passage.lead_in, passage.text


# A line, or a heading, may bear on thousands of citations.
@functools.lru_cache(maxsize=8)
def _says_gone(text: str) -> bool:
    return _has_a_word_for_gone(text) and _has_a_word_for_gone(_CODE.sub(" ", text))


def _has_a_word_for_gone(text: str) -> bool:
    text = f" {text.lower()}"
    return bool(_GONE_AFTER_A_SPACE.search(text) or _GONE_ANYWHERE.search(text))


@functools.lru_cache(maxsize=16)
def _has(wording: re.Pattern[str], text: str) -> bool:
    return wording.search(_PATH.sub("", text)) is not None
