"""Whether a word that a sentence, a list or a table offers as a credential looks like one."""

import re

from .values import is_literal, is_mixed, is_scrambled, is_stock

_SHORTEST = 6
LONGEST = 200
_NO_PASSWORD = r"""(?x)
    [(\[{<>|\\] | :: | -> | ^[-.~/] | /.*/ | \w=\w  # code, an option or a path
    | \.[a-z]{2,5}(?:$|[:/#?])  # a file, a host or an address
    | \d\.\d+\.\d | @v?\d+\. | @sha256 | \d{4}-\d\d  # a version, an IP address or a date
    | ^v?\d[\d.:,/x+-]*(?:[a-z%]{1,3}|[KMGT]i?B|[AP]M)$  # an amount
    | ^[A-Z]{2,9}(?:-\d{1,5}|\d)$ | ^(?:PR|MR|[Ii]ssue)?\#\d+$  # a ticket or a standard
    | ^\#[\da-fA-F]{6,8}$  # a colour
    """
# Words that say something about a credential, or where it is kept.
_DESCRIBING = (
    r"(?i)"
    r"(?:the|an?|is|are|in|of|to|or|and|for|as|by|on|at|no|not|via|per|from|with|see|ask|same|must"
    r"|only|use[sd]?|set|your|min|max|chars?|characters?|digits?|bits?|bytes?|days?|less|hash"
    r"|secrets?|credentials?|vault|env|file|manager|reset|wrong|unknown|blank|random|private"
    r"|incorrect|invalid|missing|pending|mandatory|disabled|plain(?:text)?|cleartext|[bs]crypt"
    r"|1password|bitwarden|keepass\w*|lastpass|keychain|keyring|doppler|oauth2?|auth0|[2m]fa"
    r"|(?:aes|rsa|[hre]s|md|ed|utf|sha)\d*|[a-z]{3,}(?<!e)ed)"
)
# Ordinary words that could answer "Password:" and are not in the list above.
_ADJECTIVE = (
    r"(?i)\w+(?:[ai]ble|[ao]ry|ive|ing|ly|ous|ical|where|tion)|secure|strong|simple|complex|unique"
    r"|different|identical|personal|normal|standard|custom|shared|manual|automatic|absent|present"
    r"|correct|current|static|dynamic|nothing|anything|whatever|forgotten|unknown|unused"
)
# What else may follow "The password is": adjectives, participles, and a few nouns.
_PREDICATE = (
    r"(?i)(?:un|in|non)\w+|\w+(?:[ae]nt|al|ic|ful|less|ate|ite|ure|en|[ow]wn|ar|est|ness|ment|ity)"
    r"|(?:short|long|strong|weak|bett|easi|saf|simpl|old|new)er|enough|legacy|obsolete|opaque|within"
    r"|(?:low|upp)ercase|overkill|insane|behind|inside|outside|offline|online|before|always|either"
    r"|(?:re|over)?built|rebound|shorthand|garbage|nonsense|secrets|active|compulsory|faulty|flaky"
)
# Things with a number in their name that one connects, signs in or encrypts with.
_NUMBERED_NAME = (
    r"(?i)(?:postgres(?:ql)?|mysql|mariadb|oracle|sqlite|python|node|java|jdk|net|dotnet|php|ruby"
    r"|windows|win|ubuntu|debian|office|microsoft|route|chacha|x?salsa|poly|curve|secp|pkcs|tls|ssl"
    r"|ssh|wpa|iso|rfc|fips|esp|stm|arm|amd|int|uint|float|port|server|host|client|user|version|v"
    r"|worker|agent|layer|level|phase|step|stage|task|issue|ticket|rule|[bs]crypt)-?\d+\W?"
)
_PLACE = r"[a-z\d_-]{2,}[@/:][a-z][\w-]*"  # deploy@host2, or team/db2
_GROUPS_OF_FOUR = r"[A-Za-z0-9]{4}(?: [A-Za-z0-9]{4}){3,7}"


def stands_out(word: str) -> bool:
    """Whether letters, digits and signs are mixed as in a password, and in little else."""
    if len(word) < 8 or not _is_possible(word) or re.search(r"[\s/=:,]|\.\w", word):
        return False
    is_a_handle = re.fullmatch(r"@\w+", word)
    if is_a_handle or not re.search(r"[!@#$%^&]|\w\*\w", word):
        return False
    return is_mixed(word) or bool(re.fullmatch(r"[a-z]{3,}(?:[!@$]\d{3,}|\d+!+)", word))


def could_be_password(word: str) -> bool:
    """Whether it is more than a word of the language, and no name or description either."""
    if stands_out(word) or _is_generated(word) or _is_chosen_number(word):
        return True
    if " " in word or not _is_possible(word) or re.fullmatch(_PLACE, word):
        return False
    if word.isdigit():
        return True
    parts = re.split(r"[-_/.:+]", word.rstrip("!?"))
    if any(map(_describes, parts)):
        return is_scrambled(word)
    has_letter = re.search(r"[^\W\d_]", word)
    has_more = re.search(r"\d|\w[!@#$%^&*]+\w", word)
    is_several_words = (len(parts) >= 4 and "_" not in word) or (len(word) >= 20 and word.isalpha())
    return bool(has_letter and (has_more or is_several_words))


def is_jumbled(word: str) -> bool:
    """Whether it is a password even beside a weak hint, since no word or name looks like it."""
    is_a_product = re.match(r"[A-Z]{1,2}[a-z]{2,3}[A-Z][a-z]{2}", word)  # YubiKey5C, ChaCha20
    return stands_out(word) or _is_generated(word) and _is_possible(word) and not is_a_product


def is_jumbled_or_numbered(word: str) -> bool:
    """Whether it is jumbled, or a word with a number after it, such as `hunter22`."""
    if is_jumbled(word):
        return True
    is_numbered = re.fullmatch(r"[A-Z]?[a-z]{3,}-?\d{2,}\W?", word)
    return bool(is_numbered) and could_be_password(word) and not re.fullmatch(_NUMBERED_NAME, word)


def could_be_plain_password(word: str) -> bool:
    """Whether it is a single word that says nothing about a password, such as `swordfish`."""
    is_one_word = word.isalpha() and word[1:].islower()
    return is_one_word and _is_possible(word) and not _describes(word)


def could_be_adjective(word: str) -> bool:
    """Whether a plain word may be saying what the password is like, as `temporary` does."""
    return bool(re.fullmatch(_ADJECTIVE, word))


def could_be_predicate(word: str) -> bool:
    """Whether a plain word may end a sentence that only says something about the password."""
    return could_be_adjective(word) or bool(re.fullmatch(_PREDICATE, word))


def could_be_passphrase(text: str) -> bool:
    """Whether it is a few unrelated words, or the groups of four of an app password."""
    words = text.split(" ")
    if not 3 <= len(words) <= 24 or not all(word.isalnum() and word.isascii() for word in words):
        return False
    return is_literal(text) and not any(map(_describes, words))


def is_app_password(text: str) -> bool:
    """Whether it is groups of four characters that are plainly no words."""
    if not re.fullmatch(_GROUPS_OF_FOUR, text):
        return False
    is_no_prose = re.search(r"[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z]", text)
    return bool(is_no_prose) and is_literal(text)


def could_be_key(word: str) -> bool:
    """Whether it is long and random, as a token or an API key is."""
    if stands_out(word):
        return True
    if not re.fullmatch(r"[\w+/=.:-]{16,}", word) or not is_literal(word):
        return False
    is_hexadecimal = re.search(r"(?<![\dA-Za-z])[\da-f][\da-f-]{31,}$", word)
    is_random = is_hexadecimal or len(re.findall(r"\d[A-Za-z]", word)) >= 3
    has_long_part = is_hexadecimal or re.search(r"[A-Za-z\d]{12}|^(?:[A-Z\d]{4,6}-){3}", word)
    return bool(is_random and has_long_part) and not word.startswith(("pk_", "sha256:"))


def _is_chosen_number(word: str) -> bool:
    """Whether it is six digits that are neither a round amount nor a stock example."""
    is_ordinary = word.endswith("000") or len(set(word)) == 1 or word in "0123456789 9876543210"
    return bool(re.fullmatch(r"\d{6}", word)) and not is_ordinary


def _is_generated(word: str) -> bool:
    """Whether it is a jumble with no word in it. Such a one may hold any sign."""
    if not re.fullmatch(r"[!-~]{8,64}", word) or re.search(r"[a-z]{4}|[A-Z]{5}", word):
        return False
    runs = re.findall(r"[a-z]+|[A-Z]+|\d+", word)
    has_both_cases = word not in (word.lower(), word.upper())
    is_camel_case = re.fullmatch(r"[a-z]*(?:[A-Z][a-z]+)+\d*", word)
    return has_both_cases and len(runs) >= max(6, len(word) / 2) and not is_camel_case


def _is_possible(word: str) -> bool:
    is_of_a_size = _SHORTEST <= len(word) <= LONGEST
    return is_of_a_size and is_literal(word) and not re.search(_NO_PASSWORD, word)


def _describes(word: str) -> bool:
    return bool(re.fullmatch(_DESCRIBING, word) or (not word.isdigit() and is_stock(word)))
