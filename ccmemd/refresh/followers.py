"""What follows a reconcile. Each follower works from the index, so it catches up after a crash."""

from collections.abc import Iterator

from ..checks import recount as checks
from ..config import Config
from ..index import upkeep
from ..index.database import Index
from ..index.scan import witnesses, worktrees
from . import authorship, excluded_copies


def after_changes(index: Index, *, everything: bool = False) -> Iterator[None]:
    yield from witnesses.identify_repositories(index)
    yield from worktrees.look_at_launches(index)
    yield from checks.catch_up(index, everything=everything)
    yield from authorship.catch_up(index, everywhere=everything)
    yield from excluded_copies.catch_up(index, everything=everything)


def after_scan(index: Index, config: Config) -> Iterator[None]:
    yield from after_changes(index, everything=True)
    yield from upkeep.keep_up(index, config)
