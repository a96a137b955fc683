"""What `forget` does to conversations: their kept copies, and the vectors of any erased text."""

import os

from ..claude import jsonl
from ..index.read import Reader
from ..recall import tables, vectors
from ..refresh import opening
from ..sessions import catalog, kept_files
from ..sessions.kept_files import every_copy, session_of, waiting_folder
from ..sessions.naming import session_named
from ..sessions.restoring import replaced_stubs
from ..sessions.sources import is_only_kept
from ..text.display import count, printable, short_path
from .by_exclusion import ExclusionErasure
from .by_text import TextErasure
from .erasure import Erasure


class SessionErasure(Erasure):
    """The erasure of one conversation."""

    def __init__(self, reader: Reader, name: str) -> None:
        found = catalog.load(reader).found
        known = {one.session.id for one in found} | set(map(session_of, every_copy()))
        self.session = session_named(name, known | kept_files.forgotten())
        own = [one for one in found if one.session.id == self.session]
        self.names = {self.session, *(one.log.session for one in own)} - {""}
        summary = f"Forget session {self.session}"
        if own and own[0].session.title:
            summary += f" ({own[0].session.title})"
        erased = "its kept conversation, its prompts in the index and its backups, and its vectors"
        super().__init__(reader, printable(summary), erased)
        self.remarks.append("From now on `recall`, `sessions` and `sync` leave it out.")
        files = {file for one in own for file in (one.session.file, *one.log.replaces)}
        files.update(log.path for one in own for log in one.subagents)
        files.update(stub for one in own for stub in replaced_stubs(one.session.file))
        for file in sorted(files - set(every_copy())):
            self.warn(
                f"It is still in {printable(short_path(file))}, which is the agent's own file."
            )


def name_conversations(erasure: TextErasure) -> None:
    """Add to the erasure's remarks and warnings which conversations hold its text."""
    holders = [file for file in every_copy() if _holds(erasure, file)]
    if holders:
        conversations = count(len(set(map(session_of, holders))), "kept conversation")
        erasure.remarks.append(f"In {conversations}: each message with it")
    sessions = {session_of(file) for file in holders if os.path.dirname(file) == waiting_folder()}
    # A copy has no output and no subagent's own words, and many a session has no copy.
    recalled = tables.sessions_with(erasure.is_in)
    sessions.update(session.id for session in recalled if not is_only_kept(session))
    for session in sorted(sessions):
        erasure.warn(
            "A session's transcript still has that text, and recall reads it. To leave it out",
            ("forget", "--session", session),
        )


def erase_from_copies(erasure: Erasure) -> None:
    """Delete the kept conversations that are meant, or each kept message that holds a text."""
    with kept_files.locked():
        kept_files.delete_leftovers()
        if isinstance(erasure, SessionErasure):
            kept_files.add_forgotten(erasure.names)
        for file in every_copy():
            if isinstance(erasure, SessionErasure) and session_of(file) in erasure.names:
                kept_files.delete(file)
            elif isinstance(erasure, ExclusionErasure):
                if session_of(file) in erasure.conversations:
                    kept_files.delete(file)
            elif isinstance(erasure, TextErasure) and _holds(erasure, file):
                kept_files.drop_lines(file, lambda line: _is_in_line(erasure, line))


def erase_stray_vectors() -> None:
    """Erase the vectors whose text is gone, which building recall's tables again reveals."""
    if vectors.exist():
        try:
            with opening.open_index(cached=True) as reader:
                tables.complete(reader)
        except BaseException:
            vectors.discard()
            raise


def _holds(erasure: TextErasure, file: str) -> bool:
    try:
        return any(_is_in_line(erasure, line) for line in kept_files.read_body(file))
    except FileNotFoundError:  # it has just expired
        return False


def _is_in_line(erasure: TextErasure, line: bytes) -> bool:
    record = jsonl.parse(line)
    if not record:
        return erasure.is_in(line.decode(errors="replace"))
    return any(map(erasure.is_in, kept_files.texts_in(record)))
