"""Notes that cite a file which the workspace no longer has."""

import functools
import os
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...claude.notes import fenced_lines
from ...claude.repository import committed_files
from ...locations import absolute, is_within
from ..checked_store import CheckedStore
from ..findings import Aspect, Problem, Severity, check
from ..lookups import Lookups
from ..workspace_files import GENERATED, FileList, nearest_files

# A whole word with a folder and an extension, so no part of a URL, a glob or a <placeholder>.
_WORD = re.compile(r"(?<![^\s`'\"(\[|,;：，、（])[\w.~/@+-]{4,500}+(?![*{<$\\\[])")
_FILE = re.compile(r"(?!.*\.\.)(?>.*/)[\w@+.-]*[\w-]\.[a-z][a-z0-9]{0,7}")
_SAYS_IT_IS_GONE = re.compile(
    r"\b(?:removed|deleted|renamed|moved|replaced|formerly|legacy|no longer|not exist|never"
    r"|gitignored?|do not create|don't create)\b|~~",
    re.IGNORECASE,
)
_IS_HYPOTHETICAL = re.compile(
    r"\b(?:would|could|might|will|if|e\.g|example|examples|such as|planned|plan to|proposed|todo"
    r"|not yet|optional|goes? (?:in|to|under)|create|creates|generates?|generated)\b",
    re.IGNORECASE,
)
_IS_ANOTHERS = re.compile(
    r"(?i:\b(?:upstream|their|its own|third.party|another|other (?:repo|project|product|tool)\w*"
    r"|on the (?:server|host)|in the (?!same )\S{1,80} (?:repo|repository|project|package))\b)"
    r"|https?://|\b(?!It|That|There|Here|Let)[A-Z][\w.-]{0,40}['’]s\b"
    r"|\b(?!It |This |The )[A-Z][\w.-]{0,40} (?:keeps|stores|reads|writes|uses|loads|looks|expects"
    r"|has|ships|puts)\b"
)
_TABLE_ROW = re.compile(r"\s{0,8}\|")
_USUAL_FOLDERS = ("src", "lib", "app", "docs", "test", "tests", "scripts", "config")


class _Citation(NamedTuple):
    path: str
    number: int  # of its line
    line: str
    heading: str
    lead_in: str  # the sentence that opens the list in which it stands


class _Wording(NamedTuple):
    """What the words of a line say about the paths in it or below it."""

    is_hypothetical: bool
    is_about_another: bool


@check("stale-reference", Severity.ADVICE, Aspect.NOTE)
def stale_reference(checked: CheckedStore, file: str, text: str) -> Iterator[Problem]:
    workspace = checked.store.path
    if not workspace or not checked.store.exists or "/" not in text:
        return
    # A line, or a heading, may bear on thousands of paths.
    wording_of = functools.cache(_wording_of)
    remedy = checked.removal(file, "Bring the note up to date, or retire it")
    for citation in _citations(text):
        is_gone = _is_gone(checked, file, workspace, citation.path)
        if is_gone and _was_there(checked.lookups, workspace, citation, wording_of):
            message = f"It cites {citation.path}, which is not there."
            yield Problem(message, remedy, line=citation.number)


def _citations(text: str) -> Iterator[_Citation]:
    """Each path once, but for those in code blocks and on lines that say that a file is gone."""
    seen = set()
    heading = ""
    lead_in = ""
    for number, (line, is_code) in enumerate(fenced_lines(text), 1):
        if line.startswith("#") and not is_code:
            heading = line
            lead_in = ""
        elif line.strip() and not line.startswith((" ", "-", "*", "|")):
            lead_in = line if line.rstrip().endswith(":") else ""
        if is_code or "/" not in line or _SAYS_IT_IS_GONE.search(line):
            continue
        for word in _WORD.findall(line):
            path = word.rstrip(".").removeprefix("./")
            if path not in seen and _FILE.fullmatch(path):
                seen.add(path)
                yield _Citation(path, number, line, heading, lead_in)


def _is_gone(checked: CheckedStore, file: str, workspace: str, cited: str) -> bool:
    lookups = checked.lookups
    if GENERATED.intersection(cited.removeprefix(workspace).split("/")):
        return False
    if cited.startswith(("/", "~")):
        path = absolute(cited)
        return is_within(path, workspace) and lookups.is_missing(path)
    if checked.directory.locate(cited, file) or not lookups.is_missing(f"{workspace}/{cited}"):
        return False
    # Without its top folder, a path is as likely to be another project's, or no path at all.
    top = cited.partition("/")[0]
    has_top = lookups.ask(workspace, os.path.isdir, f"{workspace}/{top}")
    if not has_top and top not in _USUAL_FOLDERS:
        return False
    # In a monorepo, notes spell paths from the folder that the work was in.
    files = _file_list(lookups, nearest_files, workspace)
    if files is None or files.has_one_ending_in(cited):
        return False
    # A workspace too large to list, such as a home folder, may hold it anywhere.
    return bool(has_top) or not files.is_cut_short


def _was_there(
    lookups: Lookups, workspace: str, citation: _Citation, wording_of: Callable[[str], _Wording]
) -> bool:
    """Whether the workspace once had a cited file.

    Git's history decides. Without one, the words must plainly be about this workspace.
    """
    is_absolute = citation.path.startswith(("/", "~"))
    path = os.path.relpath(absolute(citation.path), workspace) if is_absolute else citation.path
    committed = _file_list(lookups, committed_files, workspace)
    if committed and committed.count:
        return committed.has_one_ending_in(path)
    wordings = [wording_of(text) for text in (citation.heading, citation.lead_in, citation.line)]
    if any(wording.is_hypothetical for wording in wordings) or _TABLE_ROW.match(citation.line):
        return False
    if is_absolute:
        return True
    # Hidden folders hold the files of other tools, which notes describe in general.
    return not path.startswith(".") and not any(one.is_about_another for one in wordings)


def _wording_of(line: str) -> _Wording:
    words = _WORD.sub(lambda word: "" if "/" in word[0] else word[0], line)
    return _Wording(bool(_IS_HYPOTHETICAL.search(words)), bool(_IS_ANOTHERS.search(words)))


@functools.lru_cache(maxsize=2)
def _file_list(lookups: Lookups, lister: Callable[[str], list[str]], path: str) -> FileList | None:
    """The files that `lister` finds at a path, or None if the disk does not answer."""
    paths = lookups.ask(path, lister, path)
    return None if paths is None else FileList(paths)
