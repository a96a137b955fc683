"""Arguments and options that several commands share."""

import contextlib
import os
import re
from collections.abc import Callable
from typing import Annotated, Any

import typer

from ccmemd.index.read import Reader
from ccmemd.text import times


def here() -> str:
    """Return the current folder, which the library never asks for, or `/` if it was deleted."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return "/"


def checked(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    """Return a parser whose ValueError becomes a usage error with the same words."""

    def parser(text: str) -> Any:
        try:
            return parse(text)
        except ValueError as error:
            raise typer.BadParameter(str(error)) from None

    return parser


def flag(name: str, help: str) -> Any:
    return typer.Option(False, name, help=help)


def text(name: str, metavar: str, help: str, parser: Callable[[str], Any] | None = None) -> Any:
    return typer.Option(None, name, metavar=metavar, help=help, parser=parser and checked(parser))


def word(metavar: str, help: str) -> Any:
    """Declare an argument that may be left out."""
    return typer.Argument(None, metavar=metavar, help=help)


def duration(name: str, help: str) -> Any:
    """Declare an option that takes a duration, and gives it in seconds."""
    return text(name, "DURATION", help, times.parse_duration)


def moment(name: str, help: str, *, end: bool = False) -> Any:
    """Declare an option that takes a date, a time or an age, and gives seconds since the epoch."""
    return text(name, "TIME", help, lambda typed: times.parse_moment(typed, end=end))


def complete_store(incomplete: str) -> list[str]:
    with contextlib.suppress(Exception), Reader() as reader:
        names = [name for store in reader.stores() for name in (store.workspace, store.name)]
        return [name for name in names if name and name.startswith(incomplete)]
    return []


def store_argument(help: str = "A name, a workspace's path, or a unique part of one.") -> Any:
    return typer.Argument(
        metavar="STORE", help=help, autocompletion=complete_store, show_default=False
    )


def store_option(help: str) -> Any:
    return typer.Option("--store", metavar="STORE", help=help, autocompletion=complete_store)


def _parse_version(text: str) -> int:
    match = re.fullmatch(r"[vV]?([0-9]{1,18})", text.strip())
    if not match:
        raise ValueError(f"{text!r} is not a version: write one as `ccmemd log` shows it, like v12")
    return int(match[1])


Store = Annotated[str, store_argument()]
StoreOrHere = Annotated[str | None, store_argument("Default: this folder's store.")]
StoreOrAll = Annotated[str | None, store_argument("Default: every store.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Cached = Annotated[bool, typer.Option("--cached", help="With no daemon, do not scan first.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the plan and change nothing.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Show every step of a long plan.")]
Version = Annotated[
    int | None,
    typer.Option(
        "--version",
        parser=checked(_parse_version),
        metavar="VERSION",
        help="This version, as `ccmemd log` shows it.",
    ),
]
