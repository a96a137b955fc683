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
    """Return the arguments in a new order: the options, then `--`, then every other word."""
    known = _options_by_name(context)
    options: list[str] = []
    words: list[str] = []
    open_list = None  # the option that takes the words after its first value too
    remaining = iter(arguments)
    for word in remaining:
        if word == "--":
            words += remaining
            break
        found = _as_options(word, known, arguments)
        if not found:
            if open_list:
                options += [open_list, word]
            else:
                words.append(word)
            continue
        options += found
        last = known.get(found[-1].partition("=")[0])
        open_list = last.opts[0] if last and (last.metavar or "").endswith("...") else None
        if _awaits_a_value(found, known):
            value = next(remaining, None)
            if value is None:
                context.fail(f"Option '{found[-1]}' requires a value.")
            options.append(str(value))
    return [*options, "--", *words]


def _options_by_name(context: Any) -> dict[str, TyperOption]:
    known = {}
    for parameter in context.command.get_params(context):
        if isinstance(parameter, TyperOption):
            known.update(dict.fromkeys(parameter.opts, parameter))
    return known


def _awaits_a_value(found: list[str], known: dict[str, TyperOption]) -> bool:
    """Whether the last of these options takes the next word as its value."""
    ends_in_a_value = len(found) > 1 and not known[found[-2]].is_flag
    return not ends_in_a_value and found[-1] in known and not known[found[-1]].is_flag


def _as_options(word: str, known: dict[str, TyperOption], arguments: list[str]) -> list[str]:
    """Split `-yoFILE` into `-y -o FILE`. Return nothing for a word that is no option."""
    if word.startswith("--"):
        return [] if " " in word.partition("=")[0] else [word]
    if not word.startswith("-") or word == "-":
        return []
    if len(word) == 2:
        return [word]
    names = []
    for end, letter in enumerate(word[1:], 2):
        option = known.get(f"-{letter}")
        if option is None:
            return []
        names.append(f"-{letter}")
        if option.is_flag:
            continue
        if "-h" in names:  # -home-ada is not -h and -o
            return []
        value = word[end:].removeprefix("=")
        if not value:
            return names
        return [*names, value] if _is_value(value, option, word, arguments) else []
    return names


def _is_value(value: str, option: TyperOption, word: str, arguments: list[str]) -> bool:
    """Whether the rest of a word is the option's value, and the word not a store's name."""
    if option.type.name.startswith("int"):
        return bool(re.fullmatch(r"-?\d+", value))
    if not _STORE_NAME.fullmatch(word):
        return True
    unambiguous = [one for one in arguments if len(one) == 2 or not _STORE_NAME.fullmatch(one)]
    if any(one.startswith(tuple(option.opts)) for one in unambiguous):
        return False  # the option is given elsewhere on the line
    if "-" in value and not option.required:
        return False
    return not any(word in name for name in _store_names())


def _store_names() -> list[str]:
    """Return the names in the index and on the disk, since nothing may have been scanned yet."""
    names = []
    with contextlib.suppress(OSError):
        names += os.listdir(f"{default_root()}/projects")
    with contextlib.suppress(Exception), Reader() as reader:
        names += [store.name for store in reader.every_store()]
    return names
