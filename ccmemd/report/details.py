"""The facts behind `show`: one store in full."""

import contextlib
from typing import NamedTuple

from ..claude import settings, weights
from ..claude.kinds import Kind
from ..disk.view import Disk
from ..index.read import Reader, Span, Store, StoredClaim, StoredFile
from ..index.read.authors import WritingSession, last_sessions
from ..projects.history import events_of, spans_of
from ..projects.lineage import Lineage
from ..text.times import iso


class Details(NamedTuple):
    store: Store
    claims: list[StoredClaim]
    spans: list[Span]
    files: list[StoredFile]
    switched_off_by: str | None
    transcript_bytes: int | None
    project: str
    earlier: list[Store]
    sessions: dict[str, WritingSession]  # by file, the one that wrote what is there now

    def as_json(self) -> dict[str, object]:
        sessions = {file: session.as_json() for file, session in self.sessions.items()}
        return self.store.as_json() | {
            "project": self.project,
            "earlier_stores": [store.name for store in self.earlier],
            "switched_off_by": self.switched_off_by,
            "transcript_bytes": self.transcript_bytes,
            "claims": [
                {"path": c.path, "evidence": c.evidence, "seen_at": iso(c.seen_at)}
                for c in self.claims
            ],
            "timeline": [span.as_json() for span in self.spans],
            "files": [f.as_json() | {"session": sessions.get(f.file)} for f in self.files],
        }


def details_of(reader: Reader, store: Store) -> Details:
    switch = None
    with contextlib.suppress(OSError):
        if store.exists and store.path:
            switch = Disk().ask(store.path, settings.switched_off_by, store.root, store.path)
    weight = weights.transcripts(store.root, store.name) if store.kind == Kind.PROJECT else None
    kept = reader.claims(store.id), spans_of(reader, store), reader.files(store.id)
    lineage = Lineage(reader)
    project = lineage.keys(reader.every_store())[store.id]
    sessions = last_sessions(reader, events_of(reader, store))
    return Details(store, *kept, switch, weight, project, lineage.members(store)[:-1], sessions)
