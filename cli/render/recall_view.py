"""Printing recall's page. A question with no options gets here without loading typer."""

from typing import TYPE_CHECKING

from ccmemd.refresh import opening

from . import output

if TYPE_CHECKING:
    from ccmemd.recall.page import Page

DEFAULT_BUDGET = 2000  # tokens


def is_plain_question(arguments: list[str]) -> bool:
    """Whether the arguments of `recall` have a word to look for, and no option."""
    if any(argument.startswith("-") for argument in arguments):
        return False
    from ccmemd.recall.question import Question

    return bool(Question(" ".join(arguments)).words)


def answer_plain_question(arguments: list[str]) -> None:
    from ccmemd.recall import page
    from ccmemd.sessions.scope import Scope

    with opening.open_index() as reader:
        found = page.recall(reader, " ".join(arguments), Scope(), DEFAULT_BUDGET)
    print_page(found)


def print_page(page: "Page") -> None:
    output.print_document(page.markdown)
    for warning in page.warnings:
        output.warn(warning)
