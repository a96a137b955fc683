"""What is said of a wrong command line. If something was left out, an example shows it."""

import re
from typing import Any

import typer
from typer.exceptions import TyperException

from .render import output


def complain_of(error: TyperException) -> None:
    cause = " ".join(error.format_message().split()).removeprefix("Invalid value: ")
    context = getattr(error, "ctx", None)
    example = _example(error, cause, context) if context else None
    if example:
        output.complain(f"{cause.rstrip('.')}. For example:", f"  {example}")
    else:
        output.complain(cause, f"See `{context.command_path if context else 'ccmemd'} --help`.")


def _example(error: TyperException, cause: str, context: Any) -> str | None:
    """Return an example from the help, if possible with an option that the message names."""
    # A command that checks its own arguments raises this with no parameter.
    is_from_command = isinstance(error, typer.BadParameter) and error.param is None
    lacks_a_value = cause.endswith("requires a value.")
    if not (cause.startswith("Missing ") or is_from_command or lacks_a_value):
        return None
    named = set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", cause))
    examples = _examples(context.command)
    fitting = [line for line in examples if named & set(line.split())]
    if fitting:
        return fitting[0]
    return examples[0] if examples and not lacks_a_value else None


def _examples(command: Any) -> list[str]:
    subcommands = getattr(command, "commands", None)
    if subcommands:
        return [line for one in subcommands.values() for line in _examples(one)]
    return re.findall(r"(?m)^ +(ccmemd .*)", command.epilog or "")
