"""Values that are given to a name such as DB_PASSWORD."""

import re
from collections.abc import Iterator

from .formats import Stretch, compiled
from .values import is_literal, is_mixed, is_opaque, is_scrambled, is_stock

# Looking for another name inside each rejected value would take quadratic time.
_LONGEST_SEARCHED_AGAIN = 500
_PHRASE = re.compile(
    r"(?:[A-Za-z]++\d{0,3}+|\d{1,4}+[A-Za-z]{0,7}+)(?:[-_/.:+]\w{1,12}+)++|\d++\D*+"
)
_CODE = re.compile(r"[a-z\d](?:P[a-z]{5,6}Key|Token|Secret)")

# The last word of a name that is given a credential, such as DB_PASSWORD or "apiKey":
# its hint, its kind and its expression.
_KEY_OF = ("api", "access", "account", "private", "auth", "encryption", "master", "signing", "role")
_PASS_OF = ("db", "smtp", "mail", "admin", "user", "auth", "ftp", "ssh", "root", "redis", "mysql")


def _after(word: str, firsts: tuple[str, ...]) -> str:
    """An expression for the word where one of `firsts` goes before it, as in `api_key`."""
    choices = (f"(?<={first}{joint}{word})" for first in firsts for joint in ("", "[ _.-]"))
    return f"{word}(?:{'|'.join(choices)})"


NAMES = (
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
    r"(?:\*\*)?(?:(?P<quote>\\?[\"'`])(?P<quoted>(?:(?!(?P=quote))\\?+.){4,4000}+)(?P=quote)"
    rf"|\\?[\"'`]?(?P<bare>{_BARE}++))"
)
# A password may hold those too, unless the next setting follows or it is an escape such as \n.
_REST = rf"(?:(?:[,;\"'`]|\\(?![nrt\"']))(?![\w -]{{1,40}}[=:\"'])(?=\w){_BARE}{{1,99}}+){{0,9}}+"


def assigned(text: str, lower: str, hints: set[str]) -> Iterator[Stretch]:
    """The values that are given to one of the names, as in a config file or in code."""
    for hint, kind, name in NAMES:
        if hint not in hints:
            continue
        position = 0
        while named := compiled(name).search(lower, position):
            position = named.end()
            match = compiled(_ASSIGNED).match(lower, position)
            if match is None:
                continue
            start, end = match.span("quoted") if match["quote"] else _bare_span(text, match)
            if _is_credential(text[start:end], kind, match["sign"], match["quote"]):
                position = end
                yield Stretch(start, end, kind)
            elif end - start > _LONGEST_SEARCHED_AGAIN:
                position = end


def _bare_span(text: str, match: re.Match[str]) -> tuple[int, int]:
    """Where an unquoted value stands, without the punctuation of the sentence or code around it."""
    start, end = match.span("bare")
    rest = compiled(_REST).match(text, end)
    head = text[start:end]
    if rest and not is_stock(head) and any(map(str.isdigit, head + rest[0])):
        end = rest.end()
    value = text[start:end]
    if not value.partition(")")[0].count("("):
        value = re.split(r"\)(?!\w)", value, maxsplit=1)[0]
    return start, start + len(value.rstrip(".:]}>*|"))


def _is_credential(value: str, kind: str, sign: str | None, quote: str | None) -> bool:
    # After a colon or a spaced sign, a plain word is prose or code: "token: expires daily".
    is_setting = sign == "=" or bool(sign and quote and quote[-1] != "`")
    if len(value) < (6 if is_setting or kind == "password" else 8) or not is_literal(value):
        return False
    if is_setting and kind == "password":
        # A form's label or message is no password: "password": "Mot de passe".
        is_wording = (" " in value and sign != "=") or not value.isascii()
        return value.count(" ") < 4 and (not is_wording or (is_opaque(value) and " " not in value))
    if " " in value or not value.isascii():
        return False
    if is_setting:
        return is_opaque(value) or (len(value) >= 10 and value.isalpha())
    if (_CODE.search(value) and kind != "password") or (
        len(value) < 24 and _PHRASE.fullmatch(value)
    ):
        return False
    if sign is None:
        # Anything can follow a mere space, so the value must look the part by itself.
        if kind == "password":
            return len(value) >= 8 and is_mixed(value) and not re.search(r"[/(\[]", value)
        return bool(re.fullmatch(r"[\w+=.-]{16,}", value)) and is_scrambled(value)
    return is_opaque(value)
