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
    r"""^(?:[<{\[(%@#!]\D*$|[<{\[),;\s"'`]|\$[{(]|\$(?:env:)?\w+$|~?/[\w.-]+/|\.\.?/|\w+://|\w+:[A-Z_]+$)
    | ^[A-Za-z_][\w.:]*+[(\[<]  # a call, a subscript or a generic type
    | ^[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++$  # the name of a variable
    | ^[A-Za-z_]++(?:\??\.(?:[A-Z0-9]*+_\w++|[A-Za-z_]++))++!?$  # an attribute
    | ^[A-Za-z]:[/\\] | ^%\w++%$ | \.(?:json|txt|pem|key|env|ya?ml|toml|md)$  # a file, or Windows
    | \$\{ | \{\{""",
    re.VERBOSE,
)
# Words that describe a value, and the defaults that every tutorial prints.
_STOCK = re.compile(
    r"(?:[a-z_-]*[_-]|my|api)?(?:token|secret|key|password|passwd|pass|pwd)"
    r"|(?-i:[A-Za-z]+(?:Token|Secret|Key|Password))|none|null|nil|true|false|undefined"
    r"|required|optional|string|hidden|masked|empty|unset|value|default|admin|root|guest|user"
    r"|postgres|mysql|redis|minioadmin|test|testing|dev|foo|bar|foobar|abc123|\d{1,6}"
    r"|argon2(?:id|i|d)?|pbkdf2|sha-?\d{1,3}|base64|(?:n?varchar|string)\d{1,4}",
    re.IGNORECASE,
)
_PHRASE = re.compile(
    r"(?:[A-Za-z]++\d{0,3}+|\d{1,4}+[A-Za-z]{0,7}+)(?:[-_/.:+]\w{1,12}+)++|\d++\D*+"
)
_CODE = re.compile(r"[a-z\d](?:P[a-z]{5,6}Key|Token|Secret)")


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


def _is_header_value(value: str) -> bool:
    """No word that could follow "Bearer" in a sentence is this long."""
    return _is_opaque(value) or len(value) >= 16 and value.isalpha() and _is_literal(value)


def _is_mixed(value: str) -> bool:
    """Capitals, small letters and digits, as no word or hash has them."""
    has_all = all(any(map(test, value)) for test in (str.isupper, str.islower, str.isdigit))
    return has_all and _is_filled(value)


def _is_scrambled(value: str) -> bool:
    """Digits all through it, which a name in camel case does not have."""
    return _is_mixed(value) and len(re.findall(r"\d[A-Za-z]", value)) >= 3


def _has_session(cookies: str) -> bool:
    pairs = re.findall(r"(?<![\w.-])([\w.-]++)=\"?([^\s;,\"]{8,}+)", cookies)
    attributes = ("path", "domain", "expires", "max-age", "samesite")
    return any(name.lower() not in attributes and _is_header_value(value) for name, value in pairs)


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
    """The prefix at the start of a word, which may follow an escape such as `\\n` or `%3D`.

    It comes first so that `re` can skip ahead to it.
    """
    return rf"{prefix}(?:(?<![A-Za-z0-9]{prefix})|(?<=\\[nrt]{prefix})|(?<=%\w\w{prefix}))"


# A hint that stands for any 20 letters, digits, hyphens and underscores in a row.
_LONG_WORD = "w" * 20
_SHAPES = bytes(ord("w" if re.match(rb"[\w-]", bytes([b])) else " ") for b in range(256))
_TAIL = "q7Zt4Lw9Rb2Xn6Kd8Vm3Hs5Jc1Fy0Gp4Ue7Ta"
_KEY_JOINT = r"(?:[\s>#]|\\[rn])++"
_COOKIE_VALUE = r"""(?:\\?"[^\s;"]++"|[^\s;'`"]*+)"""
_ARGUMENT = r"""["']?([^\s"'`]{6,200})(?<![.,;)])"""


def _token(kind: str, prefix: str, rest: str, *example: str, in_words: bool = False) -> Pattern:
    """A provider's own format. `in_words` is for a prefix that ordinary names have too."""
    is_real = _is_random if in_words else _is_filled
    return Pattern(kind, _LONG_WORD, _word(prefix) + rest, (*example, _TAIL), is_real)


PATTERNS = (
    Pattern(
        "private key",
        "-----begin",
        # A block without its end reaches as far as its lines look like a key's.
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----)(?s:.)){0,20000}+-----END [A-Z0-9 ]{0,50}-----"
        rf"|(?:{_KEY_JOINT}(?:[A-Za-z0-9+/=]{{16,}}+|[A-Za-z0-9+/]++=++(?!\w)"
        r"|(?:Proc-Type|DEK-Info): \S++))++)",
        ("-----BEGIN RSA PRIVATE", " KEY-----\n", _TAIL, "\n-----END RSA PRIVATE", " KEY-----"),
        _has_key_material,
    ),
    _token("private key", "AGE-SECRET-KEY-", r"1\w{30,}+", "AGE-SECRET-", "KEY-1"),
    _token("API key", "sk-", r"[\w-]{17,}+(?:\.[\w-]{16,}+)*+", "sk-", "ant-", in_words=True),
    _token("GitHub token", "gh", r"[pousr]\\?_[A-Za-z0-9]{20,}+", "ghp", "_"),
    _token("GitHub token", "github_pat_", r"\w{30,}+", "github_", "pat_"),
    _token("GitLab token", "glpat-", r"[\w-]{20,}+(?:\.\d\d\.\w++)?", "glpat", "-"),
    _token("Slack token", "x", r"(?:ox[abceprs]|app)-\d[\w-]{14,}+", "xox", "b-2718281828-"),
    _token("Google API key", "AIza", r"[\w-]{35,}+", "AI", "za"),
    _token("Google secret", "GOCSPX-", r"[\w-]{24,}+", "GOC", "SPX-"),
    _token("Google token", r"ya29\.", r"[\w-]{30,}+", "ya", "29."),
    _token("Stripe key", "[sr]k_live_", r"[A-Za-z0-9]{16,}+", "sk_", "live_"),
    _token("webhook secret", "whsec_", r"[A-Za-z0-9+/=]{24,}+", "wh", "sec_"),
    _token("SendGrid key", r"SG\.", r"[\w-]{22}\.[\w-]{30,}+", "S", "G.", _TAIL[:22], "."),
    _token("npm token", "npm_", r"[A-Za-z0-9]{36,}+", "npm", "_"),
    _token("PyPI token", "pypi-Ag", r"[\w-]{30,}+", "pypi", "-Ag"),
    _token("Hugging Face token", "hf_", r"[A-Za-z0-9]{30,}+", "hf", "_", in_words=True),
    Pattern(
        "Telegram token",
        ":aa",
        r":(?<=\d{8}:)(AA[\w-]{33,}+)",
        ("2718281828", ":A", "A", _TAIL),
    ),
    Pattern(
        "webhook URL",
        "hooks",
        r"hooks(?:\.slack\.com/services/\w++/\w++|(?<=/api/webhooks)/\d++)/([\w-]{20,}+)",
        ("https://hooks.slack", ".com/services/T1/B2/", _TAIL),
    ),
    Pattern(
        "AWS key",
        _LONG_WORD,
        _word("A") + r"[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])",
        ("AK", "IA", _TAIL[:16].upper()),
    ),
    Pattern(
        "AWS key",
        _LONG_WORD,
        # The secret half has no prefix, but it stands near the other half or after its name.
        r"(?:[KS]IA[A-Z0-9]{16}|_access_key|_ACCESS_KEY)(?s:.){0,80}?"
        r"(?<![\w/+.~-])([A-Za-z0-9/+]{40})(?![\w/+-]|\.\w)",
        ("aws_secret", "_access_key ", _TAIL, "/+a"),
        _is_mixed,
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
        r"authorization[\"'`*\\\]]{0,3}[ \t]{0,9}[:=,][ \t\"'`*\\]{0,9}"
        r"(?:(?:bearer|basic|token|api-?key|bot)[ \t]++[\"'`]?|(?=[\w.=]{24}))"
        r"([\w.~+/=|:%-]{8,}+)",
        ("Authorization: ", "Bearer ", _TAIL),
        _is_header_value,
        any_case=True,
    ),
    Pattern(
        "bearer token",
        "bearer ",
        r"bearer [\"'`]?([\w.~+/=%-]{20,}+)",
        ("Bearer", " ", _TAIL),
        lambda value: _is_random(value) and _is_opaque(value),
        any_case=True,
    ),
    Pattern(
        "cookie",
        "cookie",
        r"cookies?[\"'`*]{0,3}[ \t]{0,9}[:= ][ \t\"'`*]{0,9}"
        rf"([\w.-]{{1,99}}+={_COOKIE_VALUE}(?:; ?[\w.-]++(?:={_COOKIE_VALUE})?)*+)",
        ("Cookie: ", "theme=dark; sid=", _TAIL),
        _has_session,
        any_case=True,
    ),
    Pattern(
        "password in a URL",
        "@",
        r"://[^\s/:]{0,200}+:([^\s/?<>\"'`]{3,200})@[\w\[]",
        ("postgres://ada:", _TAIL[:12], "@db.internal/shop"),
        _is_literal,
    ),
    Pattern(
        "password in a URL",
        "@",
        # Outside the web, people paste a password without escaping its slashes.
        r"://(?<!http://)(?<!https://)(?<!file://)[\w.-]{1,99}+:(?!\d++[/?])"
        r"([^\s@<>\"'`]{3,200}+)@\w",
        ("postgres://ada:", _TAIL[:6], "/", _TAIL[6:12], "@db.internal/shop"),
        _is_opaque,
    ),
    *(
        Pattern("password", program, program + option + _ARGUMENT, (example, _TAIL), _is_literal)
        for program, option, example in (
            ("curl", r" .{0,200}?(?<= )(?:-u|--user) [\"']?[\w.@-]{1,99}+:", "curl -u ada:"),
            ("mysql", r"\w{0,9}+ [^\n|&;`]{0,200}?(?<= )-p", "mysql -u ada -p"),
            ("sshpass", r" -p ?", "sshpass -p "),
        )
    ),
    Pattern(
        "token in a URL",
        "@",
        r"https?://([A-Za-z0-9_-]{32,200}+):?@\w",
        ("https://", _TAIL, "@git.internal/shop"),
        _is_random,
    ),
)

# The last word of a name that is given a credential, such as DB_PASSWORD or "apiKey":
# its hint, its kind and its expression.
_KEY_OF = ("api", "access", "account", "private", "auth", "encryption", "master", "signing", "role")
_PASS_OF = ("db", "smtp", "mail", "admin", "user", "auth", "ftp", "root", "redis", "mysql")


def _after(word: str, firsts: tuple[str, ...]) -> str:
    choices = (f"(?<={first}{joint}{word})" for first in firsts for joint in ("", "[ _.-]"))
    return f"{word}(?:{'|'.join(choices)})"


_NAMES = (
    ("pass", "password", rf"passw(?:or)?d|passphrase|{_after('pass', _PASS_OF)}"),
    ("pwd", "password", r"pwd(?<=[_;]pwd)"),
    *((word, "password", word) for word in ("密码", "密碼", "パスワード", "비밀번호")),
    ("secret", "secret", r"secret(?:[ _-]?(?:access[ _-]?)?key(?:_base)?)?"),
    ("token", "token", r"token"),
    ("cookie", "cookie", r"cookie(?=[^\w\n]{1,9}+[\w.%-]{24,4000}+(?!=))"),
    ("key", "API key", rf"{_after('key', _KEY_OF)}|key(?<=app_key)"),
)
# Printable ASCII and the alphabets of Europe, but for what usually ends a value: " ' ` , ; \\
_BARE = r"(?:(?!&[\w-]{1,40}=|</)[!#-&(-+\--:<-\[\]-_a-~\xc0-\u052f])"
_ASSIGNED = (
    r"(?:_prod(?:uction)?|_staging|_dev|_live|_\d| \([\w ]{1,20}\))?"
    r"(?:(?P<sign>[\"'`*\\]{0,3}[ \t]{0,20}(?::=|=>|[:=：])\*{0,2}[ \t]{0,20})"
    r"|[`*]{0,3}[ \t]{1,20}\|[ \t]{1,20}| is:? | |>)"  # a table, a sentence, an option, XML
    r"(?:(?P<quote>\\?[\"'`])(?P<quoted>(?:(?!(?P=quote))\\?+.){4,4000}+)(?P=quote)"
    rf"|\\?[\"'`]?(?P<bare>{_BARE}++))"
)
# A password may hold those too, unless the next setting follows or it is an escape such as \n.
_REST = rf"(?:(?:[,;\"'`]|\\(?![nrt\"']))(?![\w -]{{1,40}}[=:\"'])(?=\w){_BARE}{{1,99}}+){{0,9}}+"
_HINTS = [
    (hint, hint.encode())
    for hint in {*(name[0] for name in _NAMES), *(p.hint for p in PATTERNS)} - {_LONG_WORD}
]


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
    for hint, kind, name in _NAMES:
        position = 0
        while hint in hints and (named := _compiled(name).search(lower, position)):
            position = named.end()
            if match := _compiled(_ASSIGNED).match(lower, position):
                start, end = match.span("quoted") if match["quote"] else _bare_span(text, match)
                if _is_credential(text[start:end], kind, match["sign"], match["quote"]):
                    position = end
                    yield start, end, kind


def _bare_span(text: str, match: re.Match[str]) -> tuple[int, int]:
    """Without the punctuation of the sentence or the code around it."""
    start, end = match.span("bare")
    rest = _compiled(_REST).match(text, end)
    head = text[start:end]
    if rest and not _STOCK.fullmatch(head) and any(map(str.isdigit, head + rest[0])):
        end = rest.end()
    value = text[start:end]
    if not value.partition(")")[0].count("("):
        value = re.split(r"\)(?!\w)", value, maxsplit=1)[0]
    return start, start + len(value.rstrip(".:]}>*|"))


def _is_credential(value: str, kind: str, sign: str | None, quote: str | None) -> bool:
    # After a colon or a spaced sign, a plain word is prose or code: "token: expires daily".
    is_setting = sign == "=" or bool(sign and quote and quote[-1] != "`")
    if len(value) < (6 if is_setting or kind == "password" else 8) or not _is_literal(value):
        return False
    if is_setting and kind == "password":
        # A form's label or message is no password: "password": "Mot de passe".
        is_wording = " " in value and sign != "=" or not value.isascii()
        return value.count(" ") < 4 and (not is_wording or _is_opaque(value) and " " not in value)
    if " " in value or not value.isascii():
        return False
    if is_setting:
        return _is_opaque(value) or len(value) >= 10 and value.isalpha()
    if _CODE.search(value) and kind != "password" or len(value) < 24 and _PHRASE.fullmatch(value):
        return False
    if sign is None:
        # Anything can follow a mere space, so the value must look the part by itself.
        if kind == "password":
            return len(value) >= 8 and _is_mixed(value) and not re.search(r"[/(\[]", value)
        return bool(re.fullmatch(r"[\w+=.-]{24,}", value)) and _is_scrambled(value)
    return _is_opaque(value)
