"""The files in which results are kept. Any of them may be deleted, and is made again."""

import contextlib
import functools
import json
import os
import time
from typing import Any

from .. import __version__, locations
from ..claude.files import read_or_none
from ..claude.repository import common_directory
from ..disk import atomic, locks
from ..disk.digests import digest_of

# Raise the number when other things come to be found: in git, as citations or as contradictions.
_EDITION = f"{__version__}/6"
_LARGEST = 200 << 20
_KEPT_SECONDS = 90 * 86_400


class KeptFile:
    """One JSON object about a folder. With `may_keep` false it is empty, and stays so."""

    def __init__(self, subject: str, folder: str, may_keep: bool) -> None:
        self._folder = os.path.join(locations.derived_folder(), "citations")
        self._file = f"{self._folder}/{digest_of(os.fsencode(folder))[:32]}.{subject}.json"
        self._may_keep = may_keep

    @classmethod
    def of_history(cls, checkout: str, may_keep: bool = True) -> "KeptFile":
        """What each commit removed. All worktrees of a repository share it."""
        return cls("history", common_directory(checkout), may_keep)

    @classmethod
    def of_answers(cls, checkout: str, may_keep: bool = True) -> "KeptFile":
        """What is lost as of a checkout's HEAD."""
        return cls("answers", checkout, may_keep)

    def discard(self) -> None:
        with contextlib.suppress(OSError):
            os.unlink(self._file)

    def read(self) -> dict[str, Any]:
        if not self._may_keep:
            return {}
        with contextlib.suppress(ValueError, TypeError):
            edition, content = json.loads(read_or_none(self._file, limit=_LARGEST) or b"")
            if edition == _EDITION:
                return dict(content)
        return {}

    def write(self, content: dict[str, Any]) -> None:
        """Replace it. A full or read-only disk only makes the next look slower."""
        if not self._may_keep:
            return
        with contextlib.suppress(OSError):
            locations.make_data_folder()
            locations.make_private(locations.derived_folder())
            locations.make_private(self._folder)
            with locks.held(f"{self._folder}.lock"):
                with atomic.replacing(self._file, is_cache=True) as stream:
                    stream.write(json.dumps([_EDITION, content]).encode())
                _discard_old_ones(self._folder)


# Once in a process, since `check` may write two files for each store.
@functools.cache
def _discard_old_ones(folder: str) -> None:
    """Nothing else would remove the files of a deleted repository or worktree."""
    for entry in list(os.scandir(folder)):
        if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
            os.unlink(entry.path)
