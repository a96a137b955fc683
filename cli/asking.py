"""Asking before something that a person should have seen first."""

import sys

import typer

from ccmemd.errors import Failure


def confirm(question: str, *, yes: bool) -> None:
    """Returns only on a yes."""
    if yes:
        return
    sys.stdout.flush()
    if not sys.stdin or not sys.stdin.isatty():
        raise Failure("there is no terminal to ask on, so nothing was done", "Pass --yes to agree.")
    if not typer.confirm(question, err=True):
        raise Failure("nothing was done")
