"""The process that the daemon starts to keep, index and embed conversations. It ends when done."""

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
from . import tables


def work_off(stamp: str) -> None:
    """`stamp` is the backlog as the daemon saw it. What is printed goes to the daemon's log."""
    config = configuration.load()
    model = config.recall_model
    daemon = os.getppid()

    def carry_on() -> bool:
        return os.getppid() == daemon and configuration.load().recall_model == model

    with Reader() as reader:
        if config.sessions_keep:
            tables.complete(reader, carry_on)  # which keeps what it reads, so a log is parsed once
        roots = catalog.roots_to_read(reader)
        problems, due_at = keeping.catch_up(roots, Exclusion(reader))
    files = [f"{root}/{name}" for root in roots for name in ("settings.json", "history.jsonl")]
    if model:
        from . import meaning, model_files

        files += model_files.possible_files(model)
        try:
            embedded = meaning.embed_pending(model, carry_on)
            if embedded:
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
