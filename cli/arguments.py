"""Telling options from store names, which begin with a hyphen too."""

import contextlib
import os
import re
from typing import Any

from typer.core import TyperOption

from ccmemd.index.read import Reader
from ccmemd.locations import default_root

_STORE_NAME = re.compile(r"-(?!-)[A-Za-z0-9-]+(:.*)?")


def options_first(context: Any, arguments: list[str]) -> list[str]:
    """The options, then `--`, then every other word."""
    known = {
        name: option
        for option in context.command.get_params(context)
        if isinstance(option, TyperOption)
        for name in option.opts
    }
    options, words, rest = [], [], iter(arguments)
    for word in rest:
        if word == "--":
            words += list(rest)
        elif not (found := _as_options(word, known, arguments)):
            words.append(word)
        else:
            options += found
            last = known.get(found[-1])
            has_value = len(found) > 1 and not known[found[-2]].is_flag
            if last and not last.is_flag and not has_value:
                if (value := next(rest, None)) is None:
                    context.fail(f"Option '{found[-1]}' requires a value.")
                options.append(str(value))
    return [*options, "--", *words]


def _as_options(word: str, known: dict[str, TyperOption], arguments: list[str]) -> list[str]:
    """`-yoFILE` as `-y -o FILE`. Empty for a word that is no option."""
    if word.startswith("--"):
        return [] if " " in word.partition("=")[0] else [word]
    if not word.startswith("-") or len(word) <= 2:
        return [word] if word.startswith("-") and len(word) == 2 else []
    names = []
    for position, letter in enumerate(word[1:], 2):
        if (option := known.get(f"-{letter}")) is None:
            return []
        names.append(f"-{letter}")
        if not option.is_flag:
            value = word[position:].removeprefix("=")
            # -home-ada is not -h and -o.
            if "-h" in names or value and not _is_value(value, option, word, arguments):
                return []
            return [*names, value] if value else names
    return names


def _is_value(value: str, option: TyperOption, word: str, arguments: list[str]) -> bool:
    if option.type.name.startswith("int"):
        return bool(re.fullmatch(r"-?\d+", value))
    if not _STORE_NAME.fullmatch(word):
        return True
    plain = (other for other in arguments if len(other) == 2 or not _STORE_NAME.fullmatch(other))
    is_given = any(other.startswith(tuple(option.opts)) for other in plain)
    if is_given or "-" in value and not option.required:
        return False
    return not any(word in name for name in _store_names())


def _store_names() -> list[str]:
    """From the disk as well, since nothing may have been scanned yet."""
    names = []
    with contextlib.suppress(OSError):
        names += os.listdir(f"{default_root()}/projects")
    with contextlib.suppress(Exception), Reader() as reader:
        names += [store.name for store in reader.every_store()]
    return names
