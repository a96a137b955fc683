"""How Claude Code spells a workspace's path, in its records and as a store name."""

import functools
import os
import re

LONGEST_PLAIN_NAME = 200
_LONGEST_PATH = 4096
_KEPT = bytes(b if bytes([b]).isalnum() else ord("-") for b in range(256))


def flatten(text: str) -> str:
    """Every UTF-16 unit that is not an ASCII letter or digit becomes a hyphen."""
    if not text.isascii():
        text = "".join("--" if ord(character) > 0xFFFF else character for character in text)
    return text.encode("ascii", "replace").translate(_KEPT).decode()


def encode(path: str) -> str:
    name = flatten(path)
    if len(name) <= LONGEST_PLAIN_NAME:
        return name
    return f"{name[:LONGEST_PLAIN_NAME]}-{_base36(abs(_hash(path)))}"


def is_decodable(name: str) -> bool:
    return len(name) <= LONGEST_PLAIN_NAME and bool(re.fullmatch(r"-[A-Za-z0-9-]*", name))


def as_path(value: object) -> str | None:
    """A recorded value as a tidy absolute path, if it could be one on this system."""
    return _tidy(value) if isinstance(value, str) and len(value) <= _LONGEST_PATH else None


def typed_path(typed: str, cwd: str) -> str | None:
    """A path as it is given to a tool or a shell in a folder, as a tidy absolute one."""
    first, slash, rest = typed.partition("/")
    if first in ("~", "$HOME", "${HOME}"):
        return as_path(f"{os.path.expanduser('~')}{slash}{rest}")
    return as_path(os.path.join(cwd, typed))


@functools.lru_cache(maxsize=256)  # line after line names the same few
def _tidy(value: str) -> str | None:
    if not value.startswith("/") or "\0" in value:
        return None
    try:
        fits = len(os.fsencode(value)) <= _LONGEST_PATH
    except UnicodeError:
        return None
    return "/" + os.path.normpath(value).lstrip("/") if fits else None


def _hash(path: str) -> int:
    units = path.encode("utf-16-le", "surrogatepass")
    value = 0
    for low, high in zip(units[::2], units[1::2], strict=True):
        value = (value * 31 + low + (high << 8)) & 0xFFFFFFFF
    return value - (1 << 32) if value >> 31 else value


def _base36(number: int) -> str:
    rest, digit = divmod(number, 36)
    return (_base36(rest) if rest else "") + "0123456789abcdefghijklmnopqrstuvwxyz"[digit]
