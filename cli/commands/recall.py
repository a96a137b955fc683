"""`recall`."""

from typing import Annotated

import typer

from ccmemd import config
from ccmemd.refresh import opening
from ccmemd.text import display
from ccmemd.text.progress import progress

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
    since: session_options.Since = None,
    here: session_options.Here = False,
    as_json: options.Json = False,
    cached: options.Cached = False,
) -> None:
    """Print the best passages from notes and past conversations.

    The result is Markdown, with secrets redacted. The first call builds a search index.

    Examples:
      ccmemd recall why did we drop redis
      ccmemd recall "flaky login test" --here --budget 500
    """
    from ccmemd.sessions import notes, roots
    from ccmemd.sessions.recall import page, search

    asked = " ".join(question)
    if not (keywords := search.keywords(asked)):
        raise typer.BadParameter("it has no word to look for", param_hint="QUESTION")
    scope = session_options.scope(agents, last, since, here)
    with opening.open_index(cached=cached) as reader, progress("Indexing") as report:
        folders = roots.roots_of(config.load(), reader)
        results = search.find(asked, scope, folders, notes.from_index(reader), report)
    answer = page.compose(results.passages, keywords, budget)
    if as_json:
        output.print_json([passage.as_json() for passage in answer.passages])
    else:
        output.print_document(answer.markdown)
    if results.unplaced:
        output.warn(
            f"Not searched: {display.count(results.unplaced, 'session')} with no recorded folder."
        )
    for problem in results.problems:
        output.warn(problem)
