"""Arguments and options that several commands share."""

import contextlib
import os
from collections.abc import Callable
from typing import Annotated, Any

import typer

from ccmemd.index.read import Reader
from ccmemd.text import times


def here() -> str:
    """The current folder, which the library never asks for. One that was deleted counts as `/`."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return "/"


def checked(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    """A parser whose ValueError becomes a usage error with the same words."""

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
    """An argument that may be left out."""
    return typer.Argument(None, metavar=metavar, help=help)


def duration(name: str, help: str) -> Any:
    """For a `float` of seconds."""
    return text(name, "DURATION", help, times.parse_duration)


def moment(name: str, help: str, *, end: bool = False) -> Any:
    """For a `float` since the epoch, from a date, a time or a duration back from now."""
    return text(name, "TIME", help, lambda typed: times.parse_moment(typed, end=end))


def complete_store(incomplete: str) -> list[str]:
    with contextlib.suppress(Exception), Reader() as reader:
        words = (word for store in reader.stores() for word in (store.workspace, store.name))
        return [word for word in words if word and word.startswith(incomplete)]
    return []


def store_argument(help: str = "A name, a workspace's path, or a unique part of one.") -> Any:
    return typer.Argument(
        metavar="STORE", help=help, autocompletion=complete_store, show_default=False
    )


def store_option(help: str) -> Any:
    return typer.Option("--store", metavar="STORE", help=help, autocompletion=complete_store)


Store = Annotated[str, store_argument()]
StoreOrHere = Annotated[str | None, store_argument("Default: this folder's store.")]
StoreOrAll = Annotated[str | None, store_argument("Default: every store.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Cached = Annotated[bool, typer.Option("--cached", help="With no daemon, do not scan first.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the plan and change nothing.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Show every step of a long plan.")]
