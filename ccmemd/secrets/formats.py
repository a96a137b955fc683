"""Credentials that a prefix or their surroundings give away."""

import functools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .values import is_filled, is_header_value, is_literal, is_mixed, is_opaque, is_random
from .words import (
    could_be_passphrase,
    could_be_password,
    could_be_plain_password,
    is_jumbled_or_numbered,
    stands_out,
)


def _has_session(cookies: str) -> bool:
    """Whether any of these cookies has a value that could open a session."""
    pairs = re.findall(r"(?<![\w.-])([\w.-]++)=\"?([^\s;,\"]{8,}+)", cookies)
    attributes = ("path", "domain", "expires", "max-age", "samesite")
    return any(name.lower() not in attributes and is_header_value(value) for name, value in pairs)


def _has_key_material(block: str) -> bool:
    return any(map(is_filled, re.findall(r"[A-Za-z0-9+/]{12,}", block)))


def _is_paired(value: str) -> bool:
    """Whether what follows `admin/` is a password, and not the rest of a path."""
    is_numbered_word = re.fullmatch(r"[a-z]{3,}\d{2,}", value)
    return could_be_password(value) and bool(is_mixed(value) or is_numbered_word)


def _is_any_word(value: str) -> bool:
    return could_be_password(value) or could_be_plain_password(value)


class Stretch(NamedTuple):
    """`text[start:end]` is a credential."""

    start: int
    end: int
    kind: str


class Pattern(NamedTuple):
    kind: str
    hint: str  # in lower case; a text without it is not searched
    expression: str  # its first group, if it has one, is the value
    example: tuple[str, ...]  # in pieces, so that no scanner takes this file for a leak
    is_real: Callable[[str], bool] = is_filled
    any_case: bool = False


def _word(prefix: str) -> str:
    """The prefix at the start of a word, which may follow an escape such as `\\n` or `%3D`.

    It comes first so that `re` can skip ahead to it.
    """
    return rf"{prefix}(?:(?<![A-Za-z0-9]{prefix})|(?<=\\[nrt]{prefix})|(?<=%\w\w{prefix}))"


# A hint that stands for any 20 letters, digits, hyphens and underscores in a row.
LONG_WORD = "w" * 20
# The random part of each example.
_TAIL = "q7Zt4Lw9Rb2Xn6Kd8Vm3Hs5Jc1Fy0Gp4Ue7Ta"
_KEY_JOINT = r"(?:[\s>#]|\\[rn])++"
_COOKIE_VALUE = r"""(?:\\?"[^\s;"]++"|[^\s;'`"]*+)"""
_FIRST_OF_A_PAIR = r"[*_]*+:[*_ ]*+`?[\w.+@-]{2,60}+`?(?: / |:)"
_SECOND_OF_A_PAIR = r"[*`]{0,3} ?/ ?[*`]{0,3}([\w!@#$%^&+-]{6,60}+)(?![/(]|\.\w| \w)"
_FIRST_ARGUMENT = r"""\( ?["'][\w.+@-]{1,60}+["'], ?(?=["'])"""
_ARGUMENT = r"""["']?([^\s"'`]{6,200})(?<![.,;)])"""

_VALUE = r"""[*_`"'“]{0,3}+([^\s`"“”<]{6,200})(?<![*_'.,;:)])"""
# "the vault with": a few more words of the sentence, and then the one that brings in the means.
_MEANS = r"[a-z]*+ (?:[^\s;]{1,40}+(?<![.!?]) ){0,8}?(?:with|using|by|use) (?:[a-z@.]{2,40}+ and )?"
_THEN_TYPE = r"(?:s|ed)?,? (?:[a-z]{1,12}+,? ){0,3}?(?:enter|type) (?:in )?"


def _token(kind: str, prefix: str, rest: str, *example: str, in_words: bool = False) -> Pattern:
    """The pattern of a provider's tokens. `in_words` is for a prefix that other names have too."""
    is_real = is_random if in_words else is_filled
    return Pattern(kind, LONG_WORD, _word(prefix) + rest, (*example, _TAIL), is_real)


def _password(
    hint: str, opening: str, example: str, is_real: Callable[[str], bool] = could_be_password
) -> Pattern:
    """The pattern of a password that follows an opening, which is in lower case."""
    pieces = (example, _TAIL[:6], "#", _TAIL[6:12])
    return Pattern("password", hint, opening + _VALUE, pieces, is_real, any_case=True)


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
        LONG_WORD,
        _word("A") + r"[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])",
        ("AK", "IA", _TAIL[:16].upper()),
    ),
    Pattern(
        "AWS key",
        LONG_WORD,
        # The secret half has no prefix, but it stands near the other half or after its name.
        r"(?:[KS]IA[A-Z0-9]{16}|_access_key|_ACCESS_KEY)(?s:.){0,80}?"
        r"(?<![\w/+.~-])([A-Za-z0-9/+]{40})(?![\w/+-]|\.\w)",
        ("aws_secret", "_access_key ", _TAIL, "/+a"),
        is_mixed,
    ),
    Pattern(
        "JSON web token",
        LONG_WORD,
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
        is_header_value,
        any_case=True,
    ),
    Pattern(
        "bearer token",
        "bearer ",
        r"bearer [\"'`]?([\w.~+/=%-]{20,}+)",
        ("Bearer", " ", _TAIL),
        lambda value: is_random(value) and is_opaque(value),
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
        is_literal,
    ),
    Pattern(
        "password in a URL",
        "@",
        # Outside the web, people paste a password without escaping its slashes.
        r"://(?<!http://)(?<!https://)(?<!file://)[\w.-]{1,99}+:(?!\d++[/?])"
        r"([^\s@<>\"'`]{3,200}+)@\w",
        ("postgres://ada:", _TAIL[:6], "/", _TAIL[6:12], "@db.internal/shop"),
        is_opaque,
    ),
    *(
        Pattern("password", program, program + option + _ARGUMENT, (example, _TAIL), is_literal)
        for program, option, example in (
            ("curl", r" .{0,200}?(?<= )(?:-u|--user) [\"']?[\w.@-]{1,99}+:", "curl -u ada:"),
            ("mysql", r"\w{0,9}+ [^\n|&;`]{0,200}?(?<= )-p", "mysql -u ada -p"),
            ("sshpass", r" -p ?", "sshpass -p "),
            ("redis-cli", r" [^\n|&;`]{0,200}?(?<= )-a ", "redis-cli -a "),
            ("docker login", r" [^\n|&;`]{0,200}?(?<= )-p ", "docker login -p "),
        )
    ),
    Pattern(
        "password",
        "sudo -s",
        r"echo " + _ARGUMENT + r"[\"']? ?\| ?sudo -S",
        ("echo ", _TAIL, " | sudo -S true"),
        is_literal,
    ),
    *(
        # A user and a password, as test accounts are written down.
        Pattern("password", hint, user + _SECOND_OF_A_PAIR, (example, _TAIL[:12], ","), _is_paired)
        for hint, user, example in (
            ("@", r"@[\w-]{1,60}+(?:\.[a-z][\w-]{0,60}+){1,5}+(?=[*`]{0,3} )", "ada@corp.test / "),
            ("admin", r"admin(?<![\w/.-]admin)", "admin/"),
            ("root", r"root(?<![\w/.-]root)", "root / "),
        )
    ),
    _password(
        "p:",
        r"[ul](?<![\w-][ul])(?:ser|ogin)?[*_]*+:[*_ ]*+\S{1,60}+[\s,;/|*_-]{1,12}+p:[*_ ]*+",
        "u: ada p: ",
    ),
    *(
        # A name and its password as the arguments of a call, or as a tuple.
        _password(hint, opening + _FIRST_ARGUMENT, f'{example}("ada", "', is_jumbled_or_numbered)
        for hint, opening, example in (
            ("auth", r"auth(?:enticate)?[\"']? ?[=:]? ?", "auth="),
            ("log", r"log_?in", "smtp.login"),
            ("cred", r"credentials? ?=? ?", "NetworkCredential"),
        )
    ),
    _password("--pass", r"--pass(?:word|wd|phrase)? ", "--password "),
    _password(
        "identified ", r"identified (?:with \w++ )?by (?=['\"])", "IDENTIFIED BY '", _is_any_word
    ),
    _password(
        "</",
        r"pass(?:word|phrase)[^<\n]{0,60}+</(?:dt|t[dh])>\s{0,40}+<(?:dd|td)>(?:<code>)?",
        "<dt>Password</dt><dd>",
        is_jumbled_or_numbered,
    ),
    *(
        # A name and its password, after a word that often has other pairs after it.
        _password(hint, label + _FIRST_OF_A_PAIR, f"{example}: ada / ", is_jumbled_or_numbered)
        for hint, label, example in (
            ("u/p", _word("u/p"), "u/p"),
            ("auth", _word("auth"), "Basic auth"),
            ("admin", _word("admin"), "Admin"),
            ("wi", _word("wi") + "-?fi", "Wi-Fi"),
        )
    ),
    *(
        # A sentence that says what the value opens, and never calls it a password.
        _password(hint, _word(hint) + rest + _MEANS, f"{example} with ", is_jumbled_or_numbered)
        for hint, rest, example in (
            ("unlock", "", "Unlock the vault"),
            ("log", "(?:s|ged)? ?[io]n(?:to)?(?= )", "Log in"),
            ("sign", "(?:s|ed)? in(?:to)?(?= )", "Sign in"),
            ("ssh", " in", "SSH in as root"),
            ("get", " in", "Get into the router"),
            ("authenticat", "", "Authenticate"),
            ("connect", "", "Connect to the NAS"),
            ("decrypt", "", "Decrypt it"),
            ("encrypt", "", "It is encrypted"),
            ("protect", "", "It is protected"),
        )
    ),
    *(
        _password(verb, _word(verb) + " (?:in )?", f"Then {verb} ", stands_out)
        for verb in ("enter", "type")
    ),
    *(
        _password(hint, _word(hint) + _THEN_TYPE, f"When {hint}ed, type ", is_jumbled_or_numbered)
        for hint in ("ask", "prompt")
    ),
    Pattern(
        "seed phrase",
        " phrase",
        r"(?:seed|recovery|mnemonic) phrase(?: for [^:\n]{1,60}+)?(?: is)?[\s:*`\"]{1,20}+"
        r"((?:[a-z]{3,8}+ ){11,23}[a-z]{3,8}+)",
        ("Seed phrase: ", "otter lamp fig " * 3, "otter lamp fig"),
        could_be_passphrase,
        any_case=True,
    ),
    Pattern(
        "token in a URL",
        "@",
        r"https?://([A-Za-z0-9_-]{32,200}+):?@\w",
        ("https://", _TAIL, "@git.internal/shop"),
        is_random,
    ),
)


@functools.cache
def compiled(*pieces: str) -> re.Pattern[str]:
    return re.compile("".join(pieces), re.ASCII)


def known(text: str, lower: str, hints: set[str]) -> Iterator[Stretch]:
    """The credentials in a known format. `lower` is the text with its ASCII in lower case."""
    for pattern in PATTERNS:
        if pattern.hint in hints:
            for match in compiled(pattern.expression).finditer(lower if pattern.any_case else text):
                start, end = match.span(match.lastindex or 0)
                if pattern.is_real(text[start:end]):
                    yield Stretch(start, end, pattern.kind)
