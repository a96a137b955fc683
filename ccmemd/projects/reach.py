"""How a session that began elsewhere reaches into an excluded folder.

Whatever it read there may come back in any later message, so such a session is excluded as a
whole. A command's words are judged as they are read and never recorded, since any may be private.
"""

import contextlib
import fnmatch
import os
import re
from collections.abc import Iterator

from ..claude import fields, jsonl, prompts, tool_calls, transcript_files
from ..claude.files import open_regular
from ..claude.jsonl import Record
from ..claude.names import as_path, typed_path
from ..claude.transcripts import KEPT_LINE
from ..index.read.excluded import Visit
from ..locations import path_and_parents
from .exclusion import Exclusion

_WORD = re.compile(r"""(?:\\.|"[^"\n]*+"|'[^'\n]*+'|[^\s;&|<>()`=\\"'])++""")
_QUOTING = re.compile(r"""\\(.)|"([^"\n]*+)"|'([^'\n]*+)'""")
_SEVERAL_WORDS = re.compile(r"""[\s;&|<>()="']""")
_GOES_TO = ("cd", "pushd", "-C")
_MATCHED_FILE = re.compile(r"^([^\n:]{1,400}+):", re.MULTILINE)  # as grep prints one


class Reach:
    """Finds the excluded folders in one session's commands and their output."""

    def __init__(self, exclusion: Exclusion) -> None:
        self._exclusion = exclusion
        self._names = set(map(os.path.basename, exclusion.known_folders))
        self._went_to = ""  # in the last command, whose output names files from there

    def of_command(self, command: str, cwd: str, at: float | None) -> set[str]:
        """The excluded folders in which a command line names something."""
        self._went_to = cwd
        folders = set()
        previous = ""
        for word in _words(command):
            if previous in _GOES_TO:
                self._went_to = typed_path(word, self._went_to) or self._went_to
                folders.add(self._went_to)
            elif "/" in word or word in self._names:
                folders.update(self._folders_of(word, cwd))
            previous = word
        return self._excluded_among(folders, at)

    def of_output(self, output: str, cwd: str, at: float | None) -> set[str]:
        """The excluded folders from whose files a search quotes."""
        files = {file for file in _MATCHED_FILE.findall(output) if "/" in file}
        folders = {folder for file in files for folder in self._folders_of(file, cwd)}
        return self._excluded_among(folders, at)

    def _folders_of(self, word: str, cwd: str) -> Iterator[str]:
        """The folders that a word may lie in or name. A `cd` may have ended with its subshell."""
        for path in filter(None, {typed_path(word, cwd), typed_path(word, self._went_to)}):
            yield path if os.path.basename(path) in self._names else os.path.dirname(path)
            if "*" in path:
                yield from (one for one in self._exclusion.known_folders if _leads_into(path, one))

    def _excluded_among(self, folders: set[str], at: float | None) -> set[str]:
        """Each is cut back to the top of what is excluded, so that it holds no word of the text."""

        def is_excluded(folder: str) -> bool:
            return self._exclusion.has_session([folder], at=at)

        return {
            min(filter(is_excluded, path_and_parents(folder)), key=len)
            for folder in filter(is_excluded, folders)
        }


def visit_in(exclusion: Exclusion, transcript: str, offsets: dict[str, int]) -> Visit | None:
    """What excludes a session of Claude Code's, in its own work or in a subagent's.

    `offsets` says by file how much is known to hold no visit, and is advanced.
    """
    if not exclusion:
        return None
    moments = (fields.moment(record.get("timestamp")) for record, _ in _records(transcript))
    began_at = next(filter(None, moments), None)
    judged: set[str] = set()
    for file in (transcript, *(one.path for one in transcript_files.of_subagents(transcript))):
        reach = Reach(exclusion)
        for record, end in _records(file, offsets.get(file, 0)):
            for folder in _folders_in(record, reach, began_at) - judged:
                judged.add(folder)
                if exclusion.has_session([folder], transcript, began_at):
                    return Visit(folder, transcript, began_at)
            offsets[file] = end
    return None


def is_excluded_copy(exclusion: Exclusion, file: str) -> bool:
    """Whether a kept conversation is that of an excluded session."""
    reach = Reach(exclusion)
    transcript = ""
    cwd = ""
    paths: set[str] = set()
    began_at = None
    for record, _ in _records(file):
        transcript = transcript or fields.text(record.get("transcript"))
        began_at = began_at or fields.moment(record.get("at"))
        cwd = fields.text(record.get("cwd")) or cwd
        paths |= _paths_in_kept_line(record, cwd, reach, began_at)
    return exclusion.has_session(paths, transcript, began_at)


def _paths_in_kept_line(line: Record, cwd: str, reach: Reach, at: float | None) -> set[str]:
    paths = {cwd, *(as_path(line.get(key)) for key in ("store", "folder"))}
    text = fields.text(line.get("text"))
    if line.get("role") == "edit":
        paths.add(typed_path(text, cwd))
    elif line.get("role") == "command":
        paths.update(reach.of_command(text, cwd, at))
    return set(filter(None, paths))


def _folders_in(record: Record, reach: Reach, at: float | None) -> set[str]:
    """The folders in which a transcript's record works."""
    cwd = as_path(record.get("cwd") or record.get("relocatedCwd")) or ""
    folders = {cwd, *tool_calls.folders_in(record)} - {""}
    if KEPT_LINE in record:
        line = fields.table(record[KEPT_LINE])
        folders |= _paths_in_kept_line(line, as_path(line.get("cwd")) or cwd, reach, at)
    commands = [use.command for use in tool_calls.uses_in(record)]
    commands += filter(None, map(prompts.typed_command, prompts.prompt_texts(record)))
    for command in filter(None, commands):
        folders |= reach.of_command(command, cwd, at)
    for reply in tool_calls.replies_in(record):
        folders |= reach.of_output("\n".join(reply.texts), cwd, at)
    return folders


def _records(file: str, offset: int = 0) -> Iterator[tuple[Record, int]]:
    """Each record with its line's end. A file that cannot be read has none, and is not copied."""
    with contextlib.suppress(OSError), open_regular(file, follow=True) as stream:
        if offset > os.fstat(stream.fileno()).st_size:
            offset = 0
        stream.seek(offset)
        for line, end in jsonl.read_lines(stream, offset):
            yield from ((record, end) for record, _ in jsonl.records_in(line) if record)


def _words(command: str) -> Iterator[str]:
    """A command's words without their quotes, and the words within one, such as a script's."""
    for quoted in _WORD.findall(command):
        word = _QUOTING.sub(lambda found: found[1] or found[2] or found[3] or "", quoted)
        yield word
        if word != quoted and _SEVERAL_WORDS.search(word):
            yield from filter(None, _SEVERAL_WORDS.split(word))


def _leads_into(pattern: str, folder: str) -> bool:
    """Whether a shell's pattern matches something inside a folder."""
    wanted = pattern.split("/")
    names = folder.split("/")
    return len(wanted) > len(names) and all(map(fnmatch.fnmatchcase, names, wanted))
