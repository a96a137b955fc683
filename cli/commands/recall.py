"""The `recall` command, which answers a question from notes and past conversations."""

from typing import Annotated

import typer

from ccmemd.refresh import opening

from .. import options, session_options
from ..render import output


def recall(
    question: Annotated[
        list[str], typer.Argument(metavar="QUESTION", help="In plain words.", show_default=False)
    ],
    budget: Annotated[
        int,
        typer.Option(
            "--budget",
            min=50,
            metavar="TOKENS",
            help="The most to print. A token is taken as 4 ASCII characters, or 1 other.",
        ),
    ] = 2000,
    agents: session_options.Agents = None,
    last: session_options.Last = None,
    since: float | None = session_options.SINCE,
    here: session_options.Here = False,
    as_json: options.Json = False,
    cached: options.Cached = False,
) -> None:
    """Print the best passages from notes and past conversations.

    The result is Markdown, with secrets redacted. The first call builds a search index. After
    `ccmemd setup meaning` it matches meaning as well as words.

    Examples:
      ccmemd recall why did we drop redis
      ccmemd recall "flaky login test" --here --budget 500
    """
    from ccmemd.recall import page, words

    asked = " ".join(question)
    if not words.keywords(asked):
        raise typer.BadParameter("it has no word to look for", param_hint="QUESTION")
    scope = session_options.scope(agents, last, since, here)
    with opening.open_index(cached=cached) as reader:
        answer = page.recall(reader, asked, scope, budget)
    if as_json:
        output.print_json([passage.as_json() for passage in answer.passages])
    else:
        output.print_document(answer.markdown)
    for warning in answer.warnings:
        output.warn(warning)
