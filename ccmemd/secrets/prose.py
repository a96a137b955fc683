"""Credentials as people write them down: in a sentence, under a heading, in a list or a table.

Each search begins at a label such as "password". The more plainly the words around a value offer
it as the credential, the less it has to look like one.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from . import words
from .formats import Stretch, compiled
from .values import is_mixed

_REACH = 160  # characters after a label within which its value begins
_LOOK_BACK = 90
_NEAR = 20
_MOST_LINES_BELOW = 40
_LONGEST_HEADING = 80


class Announced(Enum):
    PASSWORD = auto()
    ABBREVIATION = auto()  # "pass", which is more often a verb
    PIN = auto()
    KEY = auto()
    LOGIN = auto()  # a user's name, and then a password


class Label(NamedTuple):
    hint: str  # in lower case; a text without it is not searched
    expression: str
    announces: Announced
    kind: str = "password"


def _alone(word: str, rest: str = "") -> str:
    """The word where no other goes before it. It comes first, so that `re` can skip ahead to it."""
    return rf"{word}(?<![a-z\d]{word}){rest}"


_IN_OTHER_LANGUAGES = (
    "passwort", "kennwort", "mot de passe", "contraseña", "senha", "wachtwoord", "lösenord",
    "hasło", "ifre", "ароль", "ật khẩu", "密码", "密碼", "パスワード", "비밀번호", "비번",
    "รหัสผ่าน",
)  # fmt: skip
LABELS = (
    Label("pass", r"pass(?<!1pass)(?:word|wd|[ -]?phrase|code)s?", Announced.PASSWORD),
    Label("pw", _alone("pw", "d?"), Announced.PASSWORD),
    Label("pword", _alone("pword"), Announced.PASSWORD),
    Label("passw", "passw", Announced.PASSWORD),
    Label("ps", _alone("ps", "(?:wd?|k)"), Announced.PASSWORD),
    Label("mdp", _alone("mdp"), Announced.PASSWORD),
    Label("wi", _alone("wi", "-?fi (?:key|code)"), Announced.PASSWORD),
    Label("access code", "access code", Announced.PASSWORD),
    Label("p/w", _alone("p/w"), Announced.PASSWORD),
    Label("recovery code", "recovery codes?", Announced.PASSWORD, "recovery code"),
    *(Label(word, word, Announced.PASSWORD) for word in _IN_OTHER_LANGUAGES),
    Label("pass", _alone("pass"), Announced.ABBREVIATION),
    Label("pin", _alone("pin", "(?: code)?"), Announced.PIN),
    Label("passcode", "passcode", Announced.PIN),
    Label(" code", r" code(?:(?<=door code)|(?<=alarm code)|(?<=unlock code))", Announced.PIN),
    Label("token", "tokens?", Announced.KEY, "token"),
    Label("secret", "secrets?(?:[ _-]?key)?", Announced.KEY, "secret"),
    Label("key", "keys?", Announced.KEY, "API key"),
    Label("cred", _alone("cred", "(?:ential)?s?"), Announced.LOGIN),
    Label("log", _alone("log", "(?:s|ged)?[ -]?[io]n(?:to|s)?"), Announced.LOGIN),
    Label("sign", _alone("sign", "[ -]in"), Announced.LOGIN),
    Label("user", _alone("user", "(?: ?name)?"), Announced.LOGIN),
    Label("account", _alone("account", "s?"), Announced.LOGIN),
)

_MARKUP = r"(?:[\s\xa0*_`\"'’“”\]]++|&nbsp;|</?(?:code|kbd|b|strong|em)>|~~[^~\n]{1,60}+~~)*+"
_WORD = (
    r"<(?:code|kbd|b|strong|em)>(?P<tagged>[^<\n]{1,300}+)</\w{1,6}>"
    r"|`(?P<code>[^`\n]{1,300}+)`(?!\w)|[\"“「«](?P<quoted>[^\"”」»`\n]{1,300}+)[\"”」»](?!\w)"
    r"|(?P<bare>[A-Za-z\d]{4}(?: [A-Za-z\d]{4}){3,5}(?= *+(?:[.,;)|\r\n]|\Z))"
    r"|(?:[!#-%'-+\--:<-_a-{}~\xc0-\u052f]++|[;&,](?!\w{1,40}=))++)"
)
_SIGN = (
    r"(?:::(?= )|[:=：|→—–是为為は는은]|[-=]>|(?<= )-|(?<=['’])s "
    r"|(?<![a-z])(?:is|are|was|be|remains|stays|ist|lautet|est|es|é)(?: now| still| currently)?"
    r"(?: set to)?:?|(?<![a-z])(?:set|reset|changed|rotated|updated|defaults) to:?)"
)
# "for the staging dashboard", or "(staging)". A noun, as in "password policy", is no qualifier.
_QUALIFIER = (
    r"(?:(?:for|of|on|to|at|in|used|we|i|that|has|will|should|für|de[ls]?|d[uoa]|para|por|pour|voor"
    r"|для|от) .*?|\([^()]*+\)|,[^,]*+,|(?:is|was) )"
)
_OFFERING = rf"{_MARKUP}{_QUALIFIER}?{_MARKUP}{_SIGN}{_MARKUP}"
_SETTING = r"(?<![a-z])(?:set|reset|chang|rotat|updat)\w*+ [^;\n]{0,120}$"
_USING = r"(?<![a-z])(?:with|using|uses?|enter|type)(?: the)? $"
_AS_SOMEONE_WITH = r" as \S++ (?:with|using)(?: the)? $"
_USER_NAMED = r"(?<![a-z])(?:user(?: ?name)?|login|account|e-?mail|usu[aá]rio)(?![a-z])|\w@\w"
_PAIR = (
    r"(?:[\w.+@-]{2,60}+[*`\"']{0,3}(?: / |[`\"']/)[*`\"']{0,3}"
    r"|(?<![\w/.-])(?:admin|root|[\w.+-]{1,40}+@[\w.-]{3,40}+)[:/])$"
)
_PAIR_BEFORE_BRACKETS = r"\w[*`]{0,3}(?::| / )[*`]{0,3}([^\s*`]{6,60}+)[*`]{0,3} \([\w -]{0,30}+$"
_WORD_BEFORE_BRACKETS = r"(?<![^\s*`])([^\s*`]{6,60}+)[*`]{0,3} \((?:\w++ )?$"
_NOT_A_SECRET_KEY = (
    r"(?:pub(?:lic|lishable)?|primary|foreign|cache|host|site|idempotency|partition|sort|storage"
    r"|project|object|gpg|ssh|mon|tur|hot)[ _-]?$"
)
_SOMETHING_ELSE = r"(?<![a-z])(?:id|public|hash|commit|sha|fingerprint)[\s*`\"']*+[:|=][\s*`\"']*+$"
_CLAUSE_END = r"[*_`\"'”]*+[ \t]*+(?:[^\w \t]|\Z|(?:and|but|for|on|until|since|now|so)\b)"
_LINE_END = r"[*_`\"'”. \t\r]{0,20}+(?:\n|\Z)"
# The rest of a line, and the next one if a sentence simply runs on there.
_WRAPPED_LINE = r".*+(?:(?<=[a-z,\r])\n *+[a-z]++ .*+)?"
_RULE_OF_A_TABLE = r"\n[ \t]*+\|?[ :]*+-++[ :]*+\|"
_NAMES_OF_COLUMNS = r"(?:\"?[\w-]++(?: [\w-]++)?\"?(?:[,;\t] ?(?!$)|$))++"
_CELL_END = r"\"? ?(?:[,;\t]|\r?$)"
_SENTENCE_END = r"[.;!?][*_]*+ |[。；]"
# "Password? hunter22", or "I changed the password. It is now hunter22".
_CARRIED_ON = rf"\? {_MARKUP}|[^.;!?]*+[.;!?] (?:it|the new one)(?: is|['’]s)(?: now)? {_MARKUP}"
# The gaps in "The password for the NAS is swordfish" and "I changed the password to swordfish".
_STATING = (
    r"[*_]*+(?: (?:for|of|to|on)(?: [\w.-]++){1,3}?)?\s"
    r"(?:is(?: now| still)?|(?:(?:is|was|has been) (?:set|reset|changed) )?to) [*_]*+"
)
_BLOCK_IN_YAML = r": [|>]-?\r?"
_DEFINITION = r"[ \t]*+[:~][ \t]"


class _Word(NamedTuple):
    start: int
    end: int
    text: str
    is_quoted: bool
    ends_clause: bool
    ends_line: bool
    ends_sentence: bool = False


def written_down(text: str, lower: str, hints: set[str]) -> Iterator[Stretch]:
    """The credentials that follow, precede or stand below a label."""
    for label in LABELS:
        if label.hint not in hints:
            continue
        for word in _values_of(label, text, lower):
            before = lower[max(0, word.start - 20) : word.start]
            if not compiled(_SOMETHING_ELSE).search(before):
                yield Stretch(word.start, word.end, label.kind)


def _values_of(label: Label, text: str, lower: str) -> Iterator[_Word]:
    matches = list(compiled(label.expression, r"(?![\w-])").finditer(lower))
    searched_below_until = 0
    for number, match in enumerate(matches):
        if _is_no_label(label, lower, match.start()):
            continue
        # Where the label is repeated, the later ones take over, and each word is judged few times.
        end = match.end() + _REACH
        if number + 2 < len(matches):
            end = min(end, matches[number + 2].start())
        if _is_worth_reading(label, lower, match.start(), end):
            yield from _on_its_line(label, text, lower, match, end)
        if match.start() >= searched_below_until:
            below, searched_below_until = _below(label, text, lower, match)
            yield from below


def _is_worth_reading(label: Label, lower: str, start: int, end: int) -> bool:
    """Whether a value may be near. "key" and "user" are common, and their values hold digits."""
    if label.announces not in (Announced.KEY, Announced.LOGIN):
        return True
    line_start = max(start - _LOOK_BACK, lower.rfind("\n", max(0, start - _LOOK_BACK), start), 0)
    return bool(compiled(r"\d(?:(?<=[a-z!@#$%^&*]\d)|[a-z])").search(lower, line_start, end))


def _is_no_label(label: Label, lower: str, start: int) -> bool:
    before = lower[max(0, start - 20) : start]
    if "[redacted " in before and "]" not in before.rpartition("[")[2]:
        return True
    return label.kind == "API key" and bool(compiled(_NOT_A_SECRET_KEY).search(before))


def _words_in(text: str, start: int, end: int) -> Iterator[_Word]:
    """The words that begin in this stretch, without the quotes and punctuation around them."""
    for match in compiled(_WORD).finditer(text, start, end + 300):
        if match.start() >= end:
            return
        first, last = match.span(match.lastgroup or 0)
        is_quoted = match.lastgroup != "bare"
        if not is_quoted:
            inner = match[0].lstrip("*_'(:=")
            first = last - len(inner)
            last = first + len(inner.rstrip("*_').,;:"))
            is_quoted = match[0].startswith("'") and text.startswith("'", last)
        if last - first >= 4:
            ends_clause = compiled(_CLAUSE_END).match(text, last) is not None
            ends_line = compiled(_LINE_END).match(text, last) is not None
            ends_sentence = ends_line or text.startswith((". ", ", ", "; "), last)
            value = text[first:last]
            yield _Word(first, last, value, is_quoted, ends_clause, ends_line, ends_sentence)


def _line_end(text: str, start: int, reach: int) -> int:
    end = text.find("\n", start, start + reach)
    return min(len(text), start + reach) if end < 0 else end


def _on_its_line(
    label: Label, text: str, lower: str, match: re.Match[str], end: int
) -> list[_Word]:
    before = lower[max(0, match.start() - _LOOK_BACK) : match.start()]
    start = match.end()
    if text[start : start + 1] in '`"' and _is_inside_quotes(before, text[start : start + 1]):
        start += 1
    found = []
    line = compiled(_WRAPPED_LINE).match(text, start, end)
    for word in _words_in(text, start, line.end() if line else start):
        is_short_word = word.text.isalpha() and len(word.text) < 6
        is_too_long = len(word.text) > words.LONGEST and label.announces is not Announced.KEY
        if is_short_word or is_too_long:
            continue
        gap = re.sub(r"\s*\n\s*", " ", lower[match.end() : word.start])
        if not compiled(_SENTENCE_END).search(gap):
            is_value = _is_its_value(label, word, before, gap)
        elif label.announces is Announced.PASSWORD and compiled(_CARRIED_ON).fullmatch(gap):
            is_value = words.is_jumbled_or_numbered(word.text)
        else:
            break
        if is_value:
            found.append(word)
    if label.announces in (Announced.PASSWORD, Announced.KEY):
        found += _put_first(label, text, before, match.start())
    if label.announces is Announced.PASSWORD:
        found += _earlier_in_the_sentence(text, before, match.start())
        found += _before_brackets(_WORD_BEFORE_BRACKETS, text, before, match)
    if label.announces is Announced.LOGIN:
        found += _before_brackets(_PAIR_BEFORE_BRACKETS, text, before, match)
    return found


def _is_inside_quotes(before: str, quote: str) -> bool:
    return before.rpartition("\n")[2].count(quote) % 2 == 1


def _is_its_value(label: Label, word: _Word, before: str, gap: str) -> bool:
    """Whether a word on the label's line is the credential.

    `before` is the text in front of the label, and `gap` what stands between it and the word.
    """
    if label.announces is Announced.LOGIN:
        return _ends_a_pair(word, gap)
    needs_no_offer = words.stands_out(word.text) or words.is_app_password(word.text)
    if label.announces is Announced.PASSWORD and needs_no_offer:
        return True
    is_set_off = word.is_quoted and len(gap) < _NEAR and words.is_jumbled_or_numbered(word.text)
    if label.announces is Announced.PASSWORD and is_set_off:
        return True
    if not _fits(label, word, plain=True):
        return False
    has_user = bool(compiled(_USER_NAMED).search(before))
    if label.announces is Announced.ABBREVIATION and not has_user:
        return words.stands_out(word.text) and len(gap) < 6
    if compiled(_MARKUP).fullmatch(gap):  # "log in as ada with password hunter2"
        is_given = has_user or bool(compiled(_USING).search(before))
        is_marked = word.is_quoted or is_mixed(word.text)
        is_stated = bool(compiled(_AS_SOMEONE_WITH).search(before)) and _is_no_remark(word)
        return (is_given or is_marked) and _fits(label, word, plain=word.is_quoted or is_stated)
    is_set_to = re.search(rf" to:?{_MARKUP}$", gap) and compiled(_SETTING).search(before + gap)
    if not is_set_to and not compiled(_OFFERING).fullmatch(gap):
        return False
    is_code = bool(re.search(r"[=|]", gap)) or gap.startswith(('"', "'"))
    is_stated = bool(compiled(_STATING).fullmatch(gap)) and _is_no_remark(word)
    is_plain = word.is_quoted or is_stated or _fills_in_a_form(word, gap, has_user=has_user)
    return _fits(label, word, plain=is_plain and not is_code)


def _is_no_remark(word: _Word) -> bool:
    """Whether a plain word ends its sentence, and cannot be saying what the password is like."""
    return word.ends_sentence and not words.could_be_predicate(word.text)


def _fills_in_a_form(word: _Word, gap: str, *, has_user: bool) -> bool:
    """Whether the word is the whole answer after a colon, as in "Password: swordfish"."""
    if has_user and compiled(_MARKUP, "[:：]", _MARKUP).fullmatch(gap):
        return True
    follows_a_colon = gap.rstrip(" *_").endswith((":", "："))
    return follows_a_colon and word.ends_line and not words.could_be_adjective(word.text)


def _fits(label: Label, word: _Word, *, plain: bool) -> bool:
    """Whether a word that is offered as the label's value could be it.

    With `plain`, the offer is so clear that ordinary words will do.
    """
    value = word.text
    if label.announces is Announced.KEY:
        return words.could_be_key(value)
    if label.announces is Announced.PIN:
        return word.ends_clause and bool(re.fullmatch(r"(?!19\d\d$|20\d\d$)\d{4,8}", value))
    if words.could_be_password(value):
        return word.ends_clause or word.is_quoted or is_mixed(value)
    is_plain = words.could_be_plain_password(value) or words.could_be_passphrase(value)
    return plain and is_plain and word.ends_clause


def _ends_a_pair(word: _Word, gap: str) -> bool:
    """Whether the word is, or ends in, the second half of `ada / hunter22`."""
    if words.stands_out(word.text):
        return True
    is_a_file = word.text.count(".") >= 2
    is_second = word.ends_clause and not is_a_file and compiled(_PAIR).search(gap[-70:])
    if is_second and words.could_be_password(word.text) and not word.text.isdigit():
        return bool(re.fullmatch(r"[A-Za-z]{3,}\d{2,}\W?", word.text)) or is_mixed(word.text)
    joined = re.fullmatch(r"([\w.+@-]{2,60}+[:/])(.+)", word.text)
    if joined is None:
        return False
    is_offered = joined[1].endswith(":") and compiled(_MARKUP, ":", _MARKUP).fullmatch(gap)
    is_a_user = is_offered or compiled(_PAIR).fullmatch(joined[1].lower())
    return words.stands_out(joined[2]) or bool(is_a_user and words.could_be_password(joined[2]))


def _put_first(label: Label, text: str, before: str, label_start: int) -> list[_Word]:
    """The value in "use hunter22 as the password" or "hunter22 is the NAS password"."""
    if " as " not in before and " is " not in before:
        return []
    link = compiled(r" (?:as|is) (?:the|my|our|your|its|a) (?:[\w-]++ ){0,3}$").search(before)
    if link is None:
        return []
    end = label_start - len(link[0])
    start = label_start - len(before.rpartition("\n")[2])
    for word in list(_words_in(text, start, end))[-1:]:
        is_next_to_it = end - word.end <= 3
        if is_next_to_it and _fits(label, word._replace(ends_clause=True), plain=False):
            return [word]
    return []


def _earlier_in_the_sentence(text: str, before: str, label_start: int) -> list[_Word]:
    """The value in "X (NAS password)" or "give X if it asks for the password", if it stands out."""
    if not compiled(r"[!@#$%^&*]").search(before):  # which one that stands out must hold
        return []
    sentence = compiled(r"\n|[.;?] ").split(before)[-1]
    nearby = _words_in(text, label_start - len(sentence), label_start)
    return [word for word in nearby if word.end < label_start and words.stands_out(word.text)]


def _before_brackets(expression: str, text: str, before: str, label: re.Match[str]) -> list[_Word]:
    """The value in "ada:hunter22 (staging login)" or "hunter22 (NAS password)"."""
    pair = text.startswith(")", label.end()) and compiled(expression).search(before)
    if not pair:
        return []
    start = label.start() - len(before) + pair.start(1)
    end = start + len(pair[1])
    word = _Word(start, end, text[start:end], False, True, False)
    return [word] if words.is_jumbled_or_numbered(word.text) else []


def _below(label: Label, text: str, lower: str, match: re.Match[str]) -> tuple[list[_Word], int]:
    """The values that a label heads, in a table's column or a list, and where the search ended."""
    line_start = text.rfind("\n", max(0, match.start() - _REACH), match.start()) + 1
    line_end = _line_end(text, match.end(), _REACH)
    if match.start() - line_start > _REACH or not text.startswith("\n", line_end):
        return [], 0
    opening = lower[line_start : match.start()]
    rest = lower[match.end() : line_end]
    if compiled(_RULE_OF_A_TABLE).match(text, line_end):
        heads_a_column = compiled(_MARKUP, r"(?:\([^()|]*+\)", _MARKUP, r")?(?:\||$)").match(rest)
        return (_in_column(label, text, opening, rest, line_end) if heads_a_column else []), 0
    if opening.strip() == "type:":
        return [], 0  # the rule below `type: user` ends frontmatter, and underlines no heading
    if label.announces is not Announced.LOGIN:
        in_records = _in_delimited_column(label, text, opening, rest, line_end)
        if in_records:
            return in_records, 0
    underline = compiled(r"\n(?:-{3,}+|={3,}+)\r?(?=\n)").match(text, line_end)
    is_defined = compiled(r"\n(?:\r?\n)?", _DEFINITION).match(text, line_end)
    is_marked = underline or is_defined or opening.lstrip(" ->").startswith(("#", "**"))
    can_head = is_marked or label.announces is Announced.PASSWORD
    is_short = len(opening) < _LONGEST_HEADING
    ends_in_label = (
        can_head and is_short and compiled(_MARKUP, _QUALIFIER, "?", _MARKUP).fullmatch(rest)
    )
    if is_marked and ends_in_label:
        return _in_list(label, text, underline.end() if underline else line_end)
    is_offered = compiled(_OFFERING).fullmatch(rest) and "=" not in rest and "|" not in rest
    if is_offered or compiled(_BLOCK_IN_YAML).fullmatch(rest):
        return _in_list(label, text, line_end)
    if ends_in_label and label.announces is Announced.PASSWORD:
        return _alone_on_next_line(text, line_end), 0
    return [], 0


def _alone_on_next_line(text: str, line_end: int) -> list[_Word]:
    """The value below a plain line that ends in its label. It must look like a password."""
    line = compiled(r"\n[ \t>*-]*+(\S{6,200}+)\s*?(?:\n|\Z)").match(text, line_end)
    alone = _words_in(text, *line.span(1)) if line else ()
    return [word for word in alone if words.is_jumbled_or_numbered(word.text)]


def _lines_after(text: str, position: int) -> Iterator[re.Match[str]]:
    """Each line from a line break on. Its first group is the line without the break."""
    while line := compiled(r"\n(.*+)").match(text, position):
        yield line
        position = line.end()


def _in_column(label: Label, text: str, opening: str, rest: str, header_end: int) -> list[_Word]:
    column = opening.lstrip(" \t|").count("|")
    has_user = bool(compiled(_USER_NAMED).search(opening + rest))
    found = []
    for line in _lines_after(text, header_end):
        heads_another_table = compiled(_RULE_OF_A_TABLE).match(text, line.end())
        if "|" not in line[1] or heads_another_table:
            break
        cell = compiled(rf"[ \t]*+\|?+(?:(?:\\.|[^|\n])*+\|){{{column}}}([^|\n]*+)").match(
            text, line.start(1), line.end()
        )
        inside = list(_words_in(text, *cell.span(1))) if cell else []
        for word in inside:
            if label.announces is Announced.LOGIN:
                is_value = _ends_a_pair(word, text[max(line.start(), word.start - 70) : word.start])
            elif word is inside[0]:
                is_value = _fits(label, word, plain=has_user and len(inside) == 1)
            else:
                is_value = words.stands_out(word.text)
            if is_value:
                found.append(word)
    return found


def _in_delimited_column(
    label: Label, text: str, opening: str, rest: str, header_end: int
) -> list[_Word]:
    """The values in a column of CSV, or of cells that semicolons or tabs divide."""
    header = f"{opening}label{rest}".strip()
    delimiter = next((sign for sign in ",;\t" if sign in header), None)
    is_a_header = compiled(_NAMES_OF_COLUMNS).fullmatch(header)
    if not delimiter or not is_a_header or not compiled(_CELL_END).match(rest):
        return []
    cell = rf"(?>[ ]*+\"[^\"\n]*+\"|[^{delimiter}\n]*+)"
    column = opening.count(delimiter)
    later = header.count(delimiter) - column
    record = compiled(rf"(?:{cell}{delimiter}){{{column}}}({cell})(?:{delimiter}{cell}){{{later}}}")
    has_user = bool(compiled(_USER_NAMED).search(header))
    if label.announces in (Announced.ABBREVIATION, Announced.PIN) and not has_user:
        return []  # "test,pass,fail"
    could_be_prose = f"{delimiter} " in header
    found = []
    for line in _lines_after(text, header_end):
        cells = record.fullmatch(text, line.start(1), line.start(1) + len(line[1].rstrip("\r")))
        if cells is None or compiled(label.expression, _CELL_END).search(cells[1].lower()):
            break  # at another header too, whose own search goes on from there
        value = cells[1].strip(' "')
        start = cells.start(1) + cells[1].find(value)
        word = _Word(start, start + len(value), value, True, True, True)
        if could_be_prose:
            is_value = words.is_jumbled_or_numbered(value)
        else:
            is_plain = has_user and not words.could_be_predicate(value)
            is_value = " " not in value and _fits(label, word, plain=is_plain)
        if is_value:
            found.append(word)
    return found


def _in_list(label: Label, text: str, heading_end: int) -> tuple[list[_Word], int]:
    """A value alone on the next line, or one at the end of each item such as `- NAS: hunter22`."""
    found = []
    end = heading_end
    is_first = True
    for _, line in zip(range(_MOST_LINES_BELOW), _lines_after(text, heading_end), strict=False):
        content = line[1].strip()
        if not content or content.startswith(("```", "~~~")):
            continue
        is_an_item = compiled(r"(?:[-*+:~]|\d++[.)])\s|\|").match(content)
        if content.startswith(("# ", "##")) or not (is_first or is_an_item):
            break
        end = line.start()
        for word in _words_in(text, line.start(1), min(line.end(), line.start() + _REACH)):
            gap = text[line.start(1) : word.start]
            is_alone = word.ends_line and not gap.strip(" \t-*>:~`\"'")
            if _is_listed_value(label, word, gap, is_alone=is_alone):
                found.append(word)
        is_first = False
    return found, end


def _is_listed_value(label: Label, word: _Word, gap: str, *, is_alone: bool) -> bool:
    if label.announces is Announced.LOGIN:
        return _ends_a_pair(word, gap)
    if label.announces is Announced.ABBREVIATION:
        return False
    if is_alone:
        return _fits(label, word, plain=False)
    is_named = word.ends_clause and compiled(_SIGN, _MARKUP, "$").search(gap[-12:])
    if label.announces is Announced.PASSWORD and not is_mixed(word.text):
        is_weak = bool(is_named) and word.ends_line and words.is_jumbled_or_numbered(word.text)
        return is_weak or words.stands_out(word.text)
    return words.stands_out(word.text) or (bool(is_named) and _fits(label, word, plain=False))
