"""The facts behind `show`: one store in full."""

import contextlib
from typing import NamedTuple

from ..attention import gathering
from ..attention.concern import Concern
from ..attention.remedies import everyday_steps
from ..attention.situation import Situation
from ..claude import disk_usage, settings
from ..disk.view import Disk
from ..index.read import Reader, Span, Store, StoredClaim, StoredFile
from ..index.read.authors import WritingSession, last_sessions
from ..projects.history import events_of, spans_of
from ..text.remedy import Remedy
from ..text.times import iso
from ..whereabouts.guesses import Whereabouts


class Details(NamedTuple):
    store: Store
    notes: int
    claims: list[StoredClaim]
    spans: list[Span]
    files: list[StoredFile]
    switched_off_by: str | None
    transcript_bytes: int | None
    project: str
    earlier: tuple[Store, ...]
    sessions: dict[str, WritingSession]  # by file, the one that wrote what is there now
    concerns: list[Concern]
    concerns_as_json: list[dict[str, object]]
    everyday_steps: list[Remedy]

    def as_json(self) -> dict[str, object]:
        sessions = {file: session.as_json() for file, session in self.sessions.items()}
        return self.store.as_json() | {
            "project": self.project,
            "earlier_stores": [store.name for store in self.earlier],
            "switched_off_by": self.switched_off_by,
            "transcript_bytes": self.transcript_bytes,
            "concerns": self.concerns_as_json,
            "claims": [
                {"path": claim.path, "evidence": claim.evidence, "seen_at": iso(claim.seen_at)}
                for claim in self.claims
            ],
            "timeline": [span.as_json() for span in self.spans],
            "files": [one.as_json() | {"session": sessions.get(one.file)} for one in self.files],
        }


def details_of(reader: Reader, store: Store) -> Details:
    situation = Situation(reader, [store], whereabouts=Whereabouts(reader, subject=store))
    projects = situation.projects
    project = projects.of(store)
    found = [concern for concern in gathering.concerns(situation) if concern.project]
    has_transcripts = store.kind.traits.is_default
    offered = {remedy.arguments for concern in found for remedy in concern.remedies}
    return Details(
        store=store,
        notes=projects.notes_in(store),
        claims=reader.claims(store.id),
        spans=spans_of(reader, store),
        files=reader.files(store.id),
        switched_off_by=_switched_off_by(store),
        transcript_bytes=disk_usage.transcripts(store.root, store.name)
        if has_transcripts
        else None,
        project=projects.key_of(store),
        earlier=project.earlier,
        sessions=last_sessions(reader, events_of(reader, store)),
        concerns=found,
        concerns_as_json=[gathering.as_json(concern, projects) for concern in found],
        everyday_steps=[step for step in everyday_steps(project) if step.arguments not in offered],
    )


def _switched_off_by(store: Store) -> str | None:
    with contextlib.suppress(OSError):
        if store.exists and store.path:
            return Disk().ask(store.path, settings.switched_off_by, store.root, store.path)
    return None
