"""Cited files that a workspace without git lacks. Only the note's words say that it had them."""

import os
import re

from ..claude.files import ABSENT
from .cited import Citation, Cited
from .tracked_files import GENERATED
from .wording import is_about_another_product, is_hypothetical
from .workspace_files import FileList, nearest_files

_FILE = re.compile(r"(?>.*/)[\w@+.-]*[\w-]\.[a-z][a-z0-9]{0,7}")
_USUAL_FOLDERS = ("src", "lib", "app", "docs", "test", "tests", "scripts", "config")


def plainly_cites_own_file(citation: Citation, path: str) -> bool:
    """Whether the words present a path as a file of the workspace. `path` counts from there."""
    passage = citation.passage
    if citation.thing.kind is not Cited.PATH or not _FILE.fullmatch(citation.thing.name):
        return False
    if passage.is_code or passage.lines[0].lstrip().startswith("|") or is_hypothetical(passage):
        return False
    if citation.thing.name.startswith(("/", "~")):
        return True
    # Hidden folders hold the files of other tools, which notes describe in general.
    return not path.startswith(".") and not is_about_another_product(passage)


def missing_files(workspace: str, paths: list[str]) -> set[str]:
    """Those of some paths that certainly name no file of the workspace."""
    suspects = {}
    for path in paths:
        if GENERATED.isdisjoint(path.split("/")) and _is_missing(f"{workspace}/{path}"):
            # Without its top folder, a path is as likely to be another project's, or no path.
            top = path.rpartition("/")[0].partition("/")[0]
            has_top = os.path.isdir(f"{workspace}/{top}")
            if has_top or top in _USUAL_FOLDERS:
                suspects[path] = has_top
    if not suspects:
        return set()
    # In a monorepo, notes spell paths from the folder that the work was in. A workspace too large
    # to list, such as a home folder, may hold one anywhere.
    files = FileList(nearest_files(workspace))
    return {
        path
        for path, has_top in suspects.items()
        if not files.has_one_ending_in(path) and (has_top or not files.is_cut_short)
    }


def _is_missing(path: str) -> bool:
    try:
        os.stat(path)
    except ABSENT:
        return True
    except OSError:
        pass
    return False
