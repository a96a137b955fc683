"""Notes that cite a file which the workspace no longer has."""

import contextlib
import functools
import itertools
import os
import re
from collections.abc import Callable, Iterator

from ...claude.notes import fenced_lines
from ...claude.repository import committed_files
from ...locations import absolute, is_within
from ..checked_store import CheckedStore
from ..findings import Aspect, Problem, Severity, check
from ..lookups import Lookups

# A whole word with a folder and an extension, so no part of a URL, a glob or a <placeholder>.
_WORD = re.compile(r"(?<![^\s`'\"(\[|,;：，、（])[\w.~/@+-]{4,500}+(?![*{<$\\\[])")
_FILE = re.compile(r"(?!.*\.\.)(?:.*/)[\w@+.-]*[\w-]\.[a-z][a-z0-9]{0,7}")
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
    r"|on the (?:server|host)|in the (?!same )\S+ (?:repo|repository|project|package))\b)"
    r"|https?://|\b(?!It|That|There|Here|Let)[A-Z][\w.-]*['’]s\b"
    r"|\b(?!It |This |The )[A-Z][\w.-]* (?:keeps|stores|reads|writes|uses|loads|looks|expects"
    r"|has|ships|puts)\b"
)
_GENERATED = frozenset(["node_modules", "dist", "build", "target", "out", "tmp", ".venv", ".git"])
_MOST_ENTRIES = 20_000
_USUAL_FOLDERS = ("src", "lib", "app", "docs", "test", "tests", "scripts", "config")


@check("stale-reference", Severity.ADVICE, Aspect.NOTE)
def stale_reference(checked: CheckedStore, file: str, text: str) -> Iterator[Problem]:
    store, seen = checked.store, set()
    if not (workspace := store.path) or not store.exists or "/" not in text:
        return
    heading = lead_in = ""
    for number, (line, is_code) in enumerate(fenced_lines(text), 1):
        if line.startswith("#") and not is_code:
            heading, lead_in = line, ""
        elif line.strip() and not line.startswith((" ", "-", "*", "|")):
            lead_in = line if line.rstrip().endswith(":") else ""
        if is_code or "/" not in line or _SAYS_IT_IS_GONE.search(line):
            continue
        for word in _WORD.findall(line):
            cited = word.rstrip(".").removeprefix("./")
            if cited not in seen and _FILE.fullmatch(cited):
                seen.add(cited)
                if not _is_gone(checked, file, workspace, cited):
                    continue
                if _was_there(checked.lookups, workspace, cited, line, f"{heading} {lead_in}"):
                    remedy = checked.removal(file, "Bring the note up to date, or retire it")
                    yield Problem(f"It cites {cited}, which is not there.", remedy, line=number)


def _was_there(lookups: Lookups, workspace: str, cited: str, line: str, context: str) -> bool:
    """Git's history decides. Without one, the words must plainly be about this workspace."""
    is_absolute = cited.startswith(("/", "~"))
    path = os.path.relpath(absolute(cited), workspace) if is_absolute else cited
    if committed := _listing(lookups, committed_files, workspace):
        return f"/{path}\0" in committed
    words = _WORD.sub(lambda word: "" if "/" in word[0] else word[0], f"{context} {line}")
    if _IS_HYPOTHETICAL.search(words) or line.lstrip().startswith("|"):
        return False
    # Hidden folders hold the files of other tools, which notes describe in general.
    return is_absolute or not (path.startswith(".") or _IS_ANOTHERS.search(words))


@functools.lru_cache(maxsize=2)
def _listing(lookups: Lookups, lister: Callable[[str], str | None], path: str) -> str | None:
    return lookups.ask(path, lister, path)


def _is_gone(checked: CheckedStore, file: str, workspace: str, cited: str) -> bool:
    lookups = checked.lookups
    if _GENERATED.intersection(cited.removeprefix(workspace).split("/")):
        return False
    if cited.startswith(("/", "~")):
        return is_within(path := absolute(cited), workspace) and lookups.is_missing(path)
    if checked.directory.locate(cited, file) or not lookups.is_missing(f"{workspace}/{cited}"):
        return False
    # Without its top folder, a path is as likely to be another project's, or no path at all.
    top = cited.partition("/")[0]
    has_top = lookups.ask(workspace, os.path.isdir, f"{workspace}/{top}")
    if not has_top and top not in _USUAL_FOLDERS:
        return False
    # In a monorepo, notes spell paths from the folder that the work was in.
    files = _listing(lookups, _list_files, workspace)
    if files is None or f"/{cited}\0" in files:
        return False
    # A workspace too large to list, such as a home folder, may hold it anywhere.
    return bool(has_top) or files.count("\0") < _MOST_ENTRIES


def _list_files(workspace: str) -> str:
    """Those nearest the top, each followed by NUL."""
    files: list[str] = []
    folders = [workspace]
    for folder in folders:
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in itertools.islice(entries, max(0, _MOST_ENTRIES - len(files))):
                files.append(f"{entry.path[len(workspace) :]}\0")
                if entry.is_dir(follow_symlinks=False) and entry.name not in _GENERATED:
                    folders.append(entry.path)
    return "".join(files)
