"""Keeping conversations in a command, which otherwise a daemon does in the background."""

from ccmemd import config
from ccmemd.index.read import Reader
from ccmemd.refresh import recall_backlog

from .render import output


def catch_up(reader: Reader) -> None:
    if recall_backlog.may_keep(config.load()):
        from ccmemd.projects.exclusion import Exclusion
        from ccmemd.sessions import catalog, keeping

        roots = catalog.roots_to_read(reader)
        for problem in keeping.catch_up(roots, Exclusion(reader)).problems:
            output.warn(problem)
