"""What `forget` does to conversations: their kept copies, and the vectors of any erased text."""

import functools

from ..claude import jsonl
from ..index.read import Reader
from ..recall import tables, vectors
from ..refresh import forgotten, opening
from ..refresh.set_aside import session_of
from ..sessions import catalog, kept_files
from ..sessions.kept_files import every_copy
from ..sessions.model import Log
from ..sessions.naming import session_named
from ..sessions.reading import turn_key
from ..sessions.restoring import replaced_stubs
from ..sessions.sources.claude_code import log_of_copy
from ..text.display import count, named, printable, short_path
from .by_exclusion import ExclusionErasure
from .by_text import TextErasure
from .erasure import Erasure
from .turns import FoundTurns


class SessionErasure(Erasure):
    """The erasure of one conversation."""

    def __init__(self, reader: Reader, name: str) -> None:
        found = catalog.load(reader).found
        known = {one.session.id for one in found} | set(map(session_of, every_copy()))
        self.session = session_named(name, known | forgotten.sessions())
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


def include_turns(erasure: Erasure, found: FoundTurns, which: str) -> None:
    """Have an erasure take these turns too. `which` says in words what they are."""
    erasure.turn_keys = found.keys
    if found.sessions:
        erasure.remarks.append(f"In {count(len(found.sessions), 'conversation')}: {which}")
    if found.own_files:
        files = named(sorted(printable(short_path(file)) for file in found.own_files), most=3)
        erasure.remarks.append(
            f"From now on ccmemd passes over them in the agents' own files, which stay: {files}"
        )


def erase_from_copies(erasure: Erasure) -> None:
    """Delete the kept conversations or the turns that are meant, and see that none comes back."""
    with kept_files.locked():
        kept_files.delete_leftovers()
        if isinstance(erasure, SessionErasure):
            forgotten.add(session_ids=erasure.names)
            _delete_copies(erasure.names)
        elif isinstance(erasure, ExclusionErasure):
            _delete_copies(erasure.conversations)
        elif erasure.turn_keys or isinstance(erasure, TextErasure):
            if erasure.turn_keys:
                forgotten.add(turn_keys=erasure.turn_keys)
            for file in every_copy():
                is_erased = functools.partial(_is_erased, erasure, log_of_copy(file))
                if any(map(is_erased, kept_files.read_body(file))):
                    kept_files.drop_lines(file, is_erased)


def erase_stray_vectors() -> None:
    """Erase the vectors whose text is gone, which building recall's tables again reveals."""
    if vectors.exist():
        try:
            with opening.open_index(cached=True) as reader:
                tables.complete(reader)
        except BaseException:
            vectors.discard()
            raise


def _delete_copies(sessions: set[str]) -> None:
    for file in every_copy():
        if session_of(file) in sessions:
            kept_files.delete(file)


def _is_erased(erasure: Erasure, copy: Log, line: bytes) -> bool:
    """A text is also sought itself, since a line may be damaged, or newer than the plan."""
    record = jsonl.parse(line)
    fact = kept_files.as_fact(record)
    if (fact.text or fact.title) and turn_key(copy, fact) in erasure.turn_keys:
        return True
    texts = kept_files.texts_in(record) if record else [line.decode(errors="replace")]
    return isinstance(erasure, TextErasure) and any(map(erasure.is_in, texts))
