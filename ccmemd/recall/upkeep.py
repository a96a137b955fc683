"""The process that the daemon starts to keep conversations and embed text. It ends when done."""

import contextlib
import os
import sys

from .. import config as configuration
from ..errors import Failure, explain
from ..index.read import Reader
from ..projects.exclusion import Exclusion
from ..refresh import recall_backlog
from ..sessions import catalog, keeping
from ..text.display import count


def work_off(stamp: str) -> None:
    """`stamp` is the backlog as the daemon saw it. What is printed goes to the daemon's log."""
    model, daemon = configuration.load().recall_model, os.getppid()
    with Reader() as reader:
        roots = catalog.roots_to_read(reader)
        problems, due_at = keeping.catch_up(roots, Exclusion(reader))
    files = [f"{root}/{name}" for root in roots for name in ("settings.json", "history.jsonl")]

    def carry_on() -> bool:
        return os.getppid() == daemon and configuration.load().recall_model == model

    if model:
        from . import meaning, model_files

        files += model_files.possible_files(model)
        try:
            if embedded := meaning.embed_pending(model, carry_on):
                print(f"embedded {count(embedded, 'passage')}")
        except Failure as failure:  # trying again is of no use until something changes
            problems.append(f"cannot embed: {failure.cause}")
    for problem in problems:
        print(problem)
    if carry_on():
        recall_backlog.record_done(stamp, due_at, files)


if __name__ == "__main__":
    try:
        with contextlib.suppress(KeyboardInterrupt):
            work_off(sys.argv[1])
    except (Failure, OSError) as error:
        sys.exit(explain(error))
