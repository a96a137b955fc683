"""Finding credentials in text: the one detector behind every command that shows or sends notes.

A false alarm gets a linter switched off, so there is no guessing by entropy: a secret has a known
prefix, or stands where only a credential would.
"""

import functools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple


class Secret(NamedTuple):
    """`text[start:end]` is the value. Lines are counted from 1."""

    line: int
    kind: str
    start: int
    end: int


_FILLER = re.compile(
    r"xxxx|0{16}|\*\*\*|\.\.\.|…|••|example|placeholder|redacted|change_?-?me|replace_?-?me"
    r"|(?<![a-z0-9])(?:your|dummy|fake|sample|todo|here|xxx)(?![a-z0-9])|^your|^my[-_]|^test[-_]"
)
_REFERENCE = re.compile(
    r"""^(?:[<{\[(%@#!]\D*$|[<{\[),;\s]|\$[{(]|\$\w+$|~?/[\w.-]+/|\.\.?/|\w+://|\w+:[A-Z_]+$)
    | ^[A-Za-z_][\w.:]*+[(\[<]  # a call, a subscript or a generic type
    | ^[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++$  # the name of a variable
    | ^[A-Za-z_]++(?:\??\.[A-Za-z_]++)++!?$  # an attribute, or a file
    | \$\{ | \{\{""",
    re.VERBOSE,
)
# Words that describe a value, and the defaults that every tutorial prints.
_STOCK = re.compile(
    r"(?:[a-z_-]*[_-]|my|api)?(?:token|secret|key|password|passwd|pass|pwd)"
    r"|(?-i:[A-Za-z]+(?:Token|Secret|Key|Password))|none|null|nil|true|false|undefined"
    r"|required|optional|string|hidden|masked|empty|unset|value|default|admin|root|guest|user"
    r"|postgres|mysql|redis|minioadmin|test|testing|dev|foo|bar|foobar|abc123|\d{1,6}",
    re.IGNORECASE,
)
_PHRASE = re.compile(
    r"(?:[A-Za-z]++\d{0,3}+|\d{1,4}+[A-Za-z]{0,7}+)(?:[-_/.:+]\w{1,12}+)++|\d++\D*+"
)


def _is_filled(value: str) -> bool:
    """Not a placeholder. A telling word means nothing beside a long random part."""
    if not _FILLER.search(value.lower()):
        return True
    parts = re.findall(r"[A-Za-z0-9]{24,}", value)
    return "example" not in value.lower() and any(len(set(part)) > 18 for part in parts)


def _is_random(value: str) -> bool:
    """Some part of it is long, and more than a word: `sk-learn-style-estimators` is no key."""
    parts = re.findall(r"[A-Za-z0-9]{10,}", value)
    mixed = any(not (p.isalpha() and p[1:].islower()) or len(p) >= 20 for p in parts)
    cased = sum(map(str.isupper, value)) > 3 and sum(map(str.isdigit, value)) > 3
    return (mixed or cased) and _is_filled(value)


def _is_literal(value: str) -> bool:
    return _is_filled(value) and not _REFERENCE.search(value) and not _STOCK.fullmatch(value)


def _is_opaque(value: str) -> bool:
    has_digit = any(map(str.isdigit, value))
    return _is_literal(value) and (has_digit or _is_random(value) and len(value) >= 20)


def _has_session(cookies: str) -> bool:
    pairs = re.findall(r"(?<![\w.-])([\w.-]++)=\"?([^\s;,\"]{8,}+)", cookies)
    attributes = ("path", "domain", "expires", "max-age", "samesite")
    return any(name.lower() not in attributes and _is_opaque(value) for name, value in pairs)


def _has_key_material(block: str) -> bool:
    return any(map(_is_filled, re.findall(r"[A-Za-z0-9+/]{12,}", block)))


class Pattern(NamedTuple):
    kind: str
    hint: str  # in lower case; a text without it is not searched
    expression: str  # its first group, if it has one, is the value
    example: tuple[str, ...]  # in pieces, so that no scanner takes this file for a leak
    is_real: Callable[[str], bool] = _is_filled
    any_case: bool = False


def _word(prefix: str) -> str:
    """The prefix at the start of a word. It comes first so that `re` can skip ahead to it."""
    return rf"{prefix}(?<![A-Za-z0-9]{prefix})"


# A hint that stands for any 20 letters, digits, hyphens and underscores in a row.
_LONG_WORD = "w" * 20
_SHAPES = bytes(ord("w" if re.match(rb"[\w-]", bytes([b])) else " ") for b in range(256))
_TAIL = "q7Zt4Lw9Rb2Xn6Kd8Vm3Hs5Jc1Fy0Gp4Ue7Ta"
PATTERNS = (
    Pattern(
        "private key",
        "-----begin",
        # A block without its end reaches as far as its lines look like a key's.
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----)(?s:.)){0,20000}+-----END [A-Z0-9 ]{0,50}-----"
        r"|(?:(?:[\s>]|\\[rn])++(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info): \S++))++)",
        ("-----BEGIN RSA PRIVATE", " KEY-----\n", _TAIL, "\n-----END RSA PRIVATE", " KEY-----"),
        _has_key_material,
    ),
    Pattern(
        "API key", _LONG_WORD, _word("sk-") + r"[\w-]{17,}+", ("sk-", "ant-", _TAIL), _is_random
    ),
    Pattern(
        "GitHub token", _LONG_WORD, _word("gh") + r"[pousr]_[A-Za-z0-9]{20,}+", ("ghp", "_", _TAIL)
    ),
    Pattern("GitHub token", _LONG_WORD, r"github_pat_\w{30,}+", ("github_", "pat_", _TAIL)),
    Pattern("GitLab token", _LONG_WORD, r"glpat-[\w-]{20,}+", ("glpat", "-", _TAIL)),
    Pattern(
        "Slack token", _LONG_WORD, r"xox[abeprs]-\d[\w-]{14,}+", ("xox", "b-2718281828-", _TAIL)
    ),
    Pattern(
        "AWS key",
        _LONG_WORD,
        _word("A") + r"[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])",
        ("AK", "IA", _TAIL[:16].upper()),
    ),
    Pattern("Google API key", _LONG_WORD, _word("AIza") + r"[\w-]{35,}+", ("AI", "za", _TAIL)),
    Pattern("Stripe key", _LONG_WORD, r"sk_live_[A-Za-z0-9]{16,}+", ("sk_", "live_", _TAIL)),
    Pattern("Stripe key", _LONG_WORD, r"rk_live_[A-Za-z0-9]{16,}+", ("rk_", "live_", _TAIL)),
    Pattern("npm token", _LONG_WORD, _word("npm_") + r"[A-Za-z0-9]{36,}+", ("npm", "_", _TAIL)),
    Pattern(
        "Hugging Face token",
        _LONG_WORD,
        _word("hf_") + r"[A-Za-z0-9]{30,}+",
        ("hf", "_", _TAIL),
        _is_random,
    ),
    Pattern(
        "JSON web token",
        _LONG_WORD,
        r"eyJ(?<![\w-]eyJ)[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{20,}+",
        ("ey", "JhbGciOiJIUzI1NiJ9.ey", "JzdWIiOiIxIn0.", _TAIL),
    ),
    Pattern(
        "authorization header",
        "authorization",
        r"authorization[\"'`*\]]{0,3}[ \t]{0,9}[:=,][ \t\"'`*]{0,9}(?:bearer|basic|token)[ \t]++"
        r"([\w.~+/=|:-]{8,}+)",
        ("Authorization: ", "Bearer ", _TAIL),
        _is_opaque,
        any_case=True,
    ),
    Pattern(
        "bearer token",
        "bearer ",
        r"bearer ([\w.~+/=-]{20,}+)",
        ("Bearer", " ", _TAIL),
        lambda value: _is_random(value) and _is_opaque(value),
        any_case=True,
    ),
    Pattern(
        "cookie",
        "cookie",
        r"cookies?[\"'`*]{0,3}[ \t]{0,9}[:= ][ \t\"'`*]{0,9}"
        r"([\w.-]{1,99}+=[^\s;'`]*+(?:; ?[\w.-]++(?:=[^\s;'`]*+)?)*+)",
        ("Cookie: ", "theme=dark; sid=", _TAIL),
        _has_session,
        any_case=True,
    ),
    Pattern(
        "password in a URL",
        "@",
        r"://[^\s/:@]{0,200}+:([^\s/?<>\"'`]{3,200})@[\w\[]",
        ("postgres://ada:", _TAIL[:12], "@db.internal/shop"),
        _is_literal,
    ),
    Pattern(
        "token in a URL",
        "@",
        r"https?://([A-Za-z0-9_-]{32,200}+):?@\w",
        ("https://", _TAIL, "@git.internal/shop"),
        _is_random,
    ),
)

# The last word of a name that is given a credential, such as DB_PASSWORD or "apiKey".
_NAMES = {
    "passw": ("password", r"passw(?:or)?d"),
    "secret": ("secret", r"secret(?:[_-]?(?:access[_-]?)?key(?:_base)?)?"),
    "token": ("token", r"token"),
    "key": (
        "API key",
        r"key(?:(?<=api.key)|(?<=apikey)|(?<=access.key)|(?<=accesskey)|(?<=private[_-]key)"
        r"|(?<=privatekey)|(?<=auth[_-]key)|(?<=encryption[_-]key)|(?<=master[_-]key)|(?<=app_key))",
    ),
}
_ASSIGNED = (
    r"(?P<sign>[\"'`*\\]{0,3}[ \t]{0,20}(?::=|=>|[:=：])\*{0,2}[ \t]{0,20})\\?"
    r"(?:(?P<quote>[\"'`])(?P<quoted>[^\"'`\n]{4,4000}?)\\?(?P=quote)"
    r"|[\"'`]?(?P<bare>(?:(?!&[\w-]{1,40}=)[!#-&(-+\--:<-\[\]-_a-~]){4,}+))"
)
_HINTS = [(h, h.encode()) for h in {*_NAMES, *(p.hint for p in PATTERNS)} - {_LONG_WORD}]


def find(text: str) -> list[Secret]:
    """In order, and never overlapping."""
    # Most notes have no hint in them, and bytes say so several times faster than any pattern.
    raw = text.encode("utf-8", "surrogatepass").lower()
    hints = {hint for hint, encoded in _HINTS if encoded in raw}
    if _LONG_WORD.encode() in raw.translate(_SHAPES):
        hints.add(_LONG_WORD)
    if not hints:
        return []
    lower = raw.decode("utf-8", "surrogatepass")  # of ASCII only, so positions agree with `text`
    spans = [*_known(text, lower, hints), *_assigned(text, lower, hints)]
    spans.sort(key=lambda span: span[0])
    found: list[Secret] = []
    line, position = 1, 0
    for start, end, kind in spans:
        if found and start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(end, found[-1].end))
        else:
            line, position = line + text.count("\n", position, start), start
            found.append(Secret(line, kind, start, end))
    return found


def redact(text: str) -> str:
    """Each secret becomes `[redacted KIND]`. Every line keeps its number."""
    pieces, position = [], 0
    for _, kind, start, end in find(text):
        breaks = "".join(re.findall(r"\r?\n", text[start:end]))
        pieces += [text[position:start], f"[redacted {kind}]", breaks]
        position = end
    return "".join(pieces) + text[position:]


@functools.cache
def _compiled(*pieces: str) -> re.Pattern[str]:
    return re.compile("".join(pieces), re.ASCII)


def _known(text: str, lower: str, hints: set[str]) -> Iterator[tuple[int, int, str]]:
    for pattern in PATTERNS:
        if pattern.hint in hints:
            for match in _compiled(pattern.expression).finditer(
                lower if pattern.any_case else text
            ):
                start, end = match.span(match.lastindex or 0)
                if pattern.is_real(text[start:end]):
                    yield start, end, pattern.kind


def _assigned(text: str, lower: str, hints: set[str]) -> Iterator[tuple[int, int, str]]:
    for hint, (kind, name) in _NAMES.items():
        for match in _compiled(name, _ASSIGNED).finditer(lower) if hint in hints else ():
            start, end = match.span("quoted" if match["quote"] else "bare")
            if not match["quote"]:
                value = text[start:end]
                value = value if "(" in value.partition(")")[0] else value.partition(")")[0]
                end = start + len(value.rstrip(".:]}>*|"))
            # After a colon or a spaced sign, a plain word is prose or code: "token: expires daily".
            is_setting = match["sign"] == "=" or match["quote"] in ("'", '"')
            if _is_credential(text[start:end], kind, is_setting):
                yield start, end, kind


def _is_credential(value: str, kind: str, is_setting: bool) -> bool:
    if len(value) < (6 if is_setting or kind == "password" else 8) or not _is_literal(value):
        return False
    if is_setting and kind == "password":
        return value.count(" ") < 4
    if " " in value or not value.isascii():
        return False
    if is_setting:
        return _is_opaque(value) or len(value) >= 10 and value.isalpha()
    is_code = kind != "password" and re.search(r"[a-z\d](?:P[a-z]{5,6}Key|Token|Secret)", value)
    is_phrase = len(value) < 24 and _PHRASE.fullmatch(value)
    return _is_opaque(value) and not is_code and not is_phrase
