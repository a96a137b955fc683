"""The lines of a text that hold a credential, which a fix must neither copy nor edit."""

from . import find


def secret_lines(text: str) -> set[int]:
    """The numbers of the lines that hold a credential, counted from 1."""
    numbers: set[int] = set()
    for secret in find(text):
        further_lines = text.count("\n", secret.start, secret.end)
        numbers.update(range(secret.line, secret.line + further_lines + 1))
    return numbers
