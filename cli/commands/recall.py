"""The `recall` command, which answers a question from notes and past conversations."""

from typing import Annotated

import typer

from ccmemd.refresh import opening

from .. import options, session_options
from ..render import masking, output, recall_view


def recall(
    question: Annotated[
        list[str] | None,
        typer.Argument(metavar="QUESTION", help="In plain words.", show_default=False),
    ] = None,
    around: Annotated[
        str | None,
        typer.Option(
            "--around",
            metavar="ID",
            help="Instead of a question: read on from the passage with this id in brackets.",
        ),
    ] = None,
    budget: Annotated[
        int,
        typer.Option(
            "--budget",
            min=50,
            metavar="TOKENS",
            help="The most to print. A token is taken as 4 ASCII characters, or 1 other.",
        ),
    ] = recall_view.DEFAULT_BUDGET,
    agents: session_options.Agents = None,
    last: session_options.Last = None,
    since: float | None = session_options.SINCE,
    here: session_options.Here = False,
    as_json: options.Json = False,
    cached: options.Cached = False,
) -> None:
    """Print the best passages from notes and past conversations.

    It finds what was said, the commands that ran, their errors and the files that were edited. The
    result is Markdown, with secrets redacted. The first call builds a search index. After
    `ccmemd setup meaning` it matches meaning as well as words.

    Examples:
      ccmemd recall why did we drop redis
      ccmemd recall "flaky login test" --here --budget 500
      ccmemd recall --around ygehde9
    """
    from ccmemd.recall import page
    from ccmemd.recall.question import Question

    asked = " ".join(question or ())
    if (around is None) == (not question):
        raise typer.BadParameter("give either a question or --around ID", param_hint="QUESTION")
    if question and not Question(asked).words:
        raise typer.BadParameter("it has no word to look for", param_hint="QUESTION")
    scope = session_options.scope(agents, last, since, here)
    with opening.open_index(cached=cached) as reader:
        if around is None:
            answer = page.recall(reader, asked, scope, budget)
        else:
            answer = page.around(reader, around, scope, budget)
    if not as_json:
        recall_view.print_page(answer)
        return
    masking.print_json([passage.as_json() for passage in answer.passages])
    if answer.remark:
        output.warn(answer.remark)
    for warning in answer.warnings:
        output.warn(warning)
