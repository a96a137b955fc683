"""Masking secrets in what is printed, and `--show-secrets`, which turns that off."""

import functools
from collections.abc import Callable
from typing import Any

from typer.core import TyperOption

from ccmemd.errors import Failure
from ccmemd.text.remedy import Remedy

from . import output

COMMANDS = {
    *("check", "diff", "export", "forget", "import", "log", "mirror", "note", "promote", "relink"),
    *("restore", "review", "tidy", "undo"),
}
_is_on = True


def option() -> TyperOption:
    return TyperOption(
        param_decls=["--show-secrets"],
        is_flag=True,
        default=False,
        expose_value=False,
        callback=_choose,
        help="Print secrets instead of masking them.",
    )


def is_on() -> bool:
    return _is_on


def masked(text: str) -> str:
    """A title, a name or a remark with its secrets masked, unless `--show-secrets` is given."""
    from ccmemd.secrets import redact

    return redact(text) if _is_on else text


def complain_of(error: Exception) -> None:
    """Print an error, which may list the notes that a name could mean."""
    if not isinstance(error, Failure):
        output.complain_of(error)
        return
    advice = [
        one._replace(sentence=masked(one.sentence), arguments=tuple(map(masked, one.arguments)))
        for one in map(Remedy.of, error.advice)
    ]
    output.complain(masked(error.cause), *advice)


def print_json(value: object) -> None:
    """Print JSON that names notes, with its secrets masked."""
    from ccmemd.secrets import find

    # One search of all the distinct texts takes a fraction of the time of a search of each.
    if _is_on and find("\n\n\n".join(_texts_in(value))):
        value = _with_each_text(value, functools.cache(masked))
    output.print_json(value)


def _texts_in(value: object) -> list[str]:
    """The distinct texts anywhere in a value."""
    texts: dict[str, None] = {}
    values = [value]
    for one in values:
        if isinstance(one, str):
            texts[one] = None
        elif isinstance(one, dict):
            values += one.values()
        elif one and isinstance(one, (list, tuple)):
            values += one
    return list(texts)


def _with_each_text(value: object, change: Callable[[str], str]) -> object:
    if isinstance(value, dict):
        return {key: _with_each_text(inner, change) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_with_each_text(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value


def _choose(_context: Any, _option: Any, show_secrets: bool) -> None:
    global _is_on
    _is_on = not show_secrets
