"""Sparing a starting session the parts that found nothing in the same MEMORY.md a while ago.

To load those parts takes longer than all the rest of the hook.
"""

import contextlib
import os

from ... import __version__
from ...claude.files import MEMORY_INDEX, as_text, read_or_none
from ...claude.repository import checkout_of, common_directory, git_directory
from ...disk.digests import checksum
from ...locations import index_file
from .events import Start

_OF_THE_TEXT = "rival_notes"
_OF_THE_WORKSPACE = "stale_notes"
_PUNCTUATION = str.maketrans(dict.fromkeys("`'\"()[]|,;:*\0", " "))
_LONGEST_INDEX = 200_000  # bytes; no session loads as much


def state_seen_by(part: str, start: Start) -> str | None:
    """A checksum of what a part's answer depends on, or None if it is always to be asked.

    Nothing is recorded before the first command has made the data folder.
    """
    if part not in (_OF_THE_TEXT, _OF_THE_WORKSPACE) or not os.path.exists(index_file()):
        return None
    directory = os.path.realpath(start.directory)
    content = read_or_none(f"{start.store}/{MEMORY_INDEX}", follow=True) or b""
    text = as_text(content[:_LONGEST_INDEX])
    facts: list[object] = [__version__, part, text]
    if text and part == _OF_THE_WORKSPACE:
        checkout = checkout_of(directory)
        workspace = checkout or directory
        facts += [workspace, _paths_on_disk(text, workspace), checkout and _git_stamps(checkout)]
    return checksum(facts)


def _paths_on_disk(text: str, workspace: str) -> list[str]:
    """The words that name a file of the workspace, which may be deleted without a commit."""
    words = (word.rstrip(".") for word in text.translate(_PUNCTUATION).split())
    paths = {word.removeprefix(f"{workspace}/") for word in words if "/" in word or "." in word}
    return sorted(path for path in paths if os.path.lexists(f"{workspace}/{path}"))


def _git_stamps(checkout: str) -> list[tuple[int, int]]:
    """Numbers that change with each commit, switch, fetch and staged change."""
    own = git_directory(checkout)
    common = common_directory(checkout)
    files = [f"{own}/{name}" for name in ("HEAD", "logs/HEAD", "index", "FETCH_HEAD")]
    files += [f"{common}/{name}" for name in ("refs/heads", "packed-refs", "reftable", "shallow")]
    stamps = []
    for file in files:
        with contextlib.suppress(OSError):
            status = os.stat(file)
            stamps.append((status.st_mtime_ns, status.st_size))
    return stamps
