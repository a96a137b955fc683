"""Whether a value could be a real credential, or only stands for one."""

import re

# The patterns are compiled when first used. Most texts need none, and a write waits for this.
_FILLER = (
    r"xxxx|0{16}|\*\*\*|\.\.\.|…|••|example|placeholder|redacted|change_?-?me|replace_?-?me"
    r"|(?<![a-z0-9])(?:your|dummy|fake|sample|todo|here|xxx)(?![a-z0-9])|^your|^my[-_]|^test[-_]"
)
_REFERENCE = r"""(?x)
    ^(?:[<{\[(%@#!]\D*$|[<{\[),;\s"'`]|\$[{(]|\$(?:env:)?\w+$
    |~?/[\w.-]+/|\.\.?/|\w+://|\w+:[A-Z_]+$)
    | ^[A-Za-z_][\w.:]*+[(\[<]  # a call, a subscript or a generic type
    | ^[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++$  # the name of a variable
    | ^[A-Za-z_]++(?:\??\.(?:[A-Z0-9]*+_\w++|[A-Za-z_]++))++!?$  # an attribute
    | ^[A-Za-z]:[/\\] | ^%\w++%$ | \.(?:json|txt|pem|key|env|ya?ml|toml|md)$  # a file, or Windows
    | ^0x[\da-fA-F]{40}$  # the public address of a wallet or a coin
    | \$\{ | \{\{"""
# Words that describe a value, and the defaults that every tutorial prints.
_STOCK = (
    r"(?i)(?:[a-z_-]*[_-]|my|api)?(?:token|secret|key|password|passwd|pass|pwd)"
    r"|(?-i:[A-Za-z]+(?:Token|Secret|Key|Password))|none|null|nil|true|false|undefined"
    r"|required|optional|string|hidden|masked|empty|unset|value|default|admin|root|guest|user"
    r"|postgres|mysql|redis|minioadmin|test|testing|dev|foo|bar|foobar|abc123|\d{1,6}"
    r"|argon2(?:id|i|d)?|pbkdf2|sha-?\d{1,3}|base64|(?:n?varchar|string)\d{1,4}"
)


def is_filled(value: str) -> bool:
    """Whether it is no placeholder. A word like "sample" is ignored beside a long random part."""
    if not re.search(_FILLER, value.lower()):
        return True
    parts = re.findall(r"[A-Za-z0-9]{24,}", value)
    return "example" not in value.lower() and any(len(set(part)) > 18 for part in parts)


def is_random(value: str) -> bool:
    """Whether a part of it is long and more than a word, unlike `sk-learn-style-estimators`."""
    parts = re.findall(r"[A-Za-z0-9]{10,}", value)
    mixed = any(not (p.isalpha() and p[1:].islower()) or len(p) >= 20 for p in parts)
    cased = sum(map(str.isupper, value)) > 3 and sum(map(str.isdigit, value)) > 3
    return (mixed or cased) and is_filled(value)


def is_stock(value: str) -> bool:
    return bool(re.fullmatch(_STOCK, value))


def is_literal(value: str) -> bool:
    """Whether it is a value of its own: no placeholder, reference or stock default."""
    return is_filled(value) and not re.search(_REFERENCE, value) and not is_stock(value)


def is_opaque(value: str) -> bool:
    """Whether it is a literal that holds a digit, or is long and random."""
    has_digit = any(map(str.isdigit, value))
    return is_literal(value) and (has_digit or (is_random(value) and len(value) >= 20))


def is_header_value(value: str) -> bool:
    """Whether it is opaque, or longer than any word that could follow "Bearer" in a sentence."""
    return is_opaque(value) or (len(value) >= 16 and value.isalpha() and is_literal(value))


def is_mixed(value: str) -> bool:
    """Whether it has capitals, small letters and digits, as no word or hash does."""
    has_all = all(any(map(test, value)) for test in (str.isupper, str.islower, str.isdigit))
    return has_all and is_filled(value)


def is_scrambled(value: str) -> bool:
    """Whether it has digits all through it, which a name in camel case does not."""
    return is_mixed(value) and len(re.findall(r"\d[A-Za-z]", value)) >= 3
