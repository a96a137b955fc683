"""`restore --session`: the plan that makes a kept conversation a transcript again."""

import glob
import itertools
import os
from collections import Counter

from ..claude import settings, transcript_files
from ..claude.running_sessions import of_running_sessions
from ..errors import Failure
from ..index.read import Reader
from ..plans.plan import Plan
from ..projects.departures import Departures
from ..projects.exclusion import Exclusion
from ..refresh.set_aside import session_of
from ..text.display import count, printable, short_path
from ..text.remedy import Remedy
from . import catalog, copying, kept_files
from .kept_files import CopyHeader
from .model import Fact, Role
from .naming import session_named
from .rebuilding import rebuilt_transcript
from .session import Session
from .sources import is_only_kept, label_of, resume_arguments


def plan_transcript(reader: Reader, name: str) -> Plan:
    roots = catalog.roots_to_read(reader)
    listed = {found.session.id: found.session for found in catalog.load(reader).found}
    kept = set(map(session_of, kept_files.every_copy()))
    session_id = session_named(name, listed.keys() | kept)
    plan = Plan(f"Restore the conversation of session {printable(session_id)}")
    known = listed.get(session_id)
    resume = resume_arguments(known) if known and not is_only_kept(known) else None
    if known and resume:
        sentence = f"{label_of(known.agent)} still has it. To resume it"
        plan.remarks.append(Remedy(sentence, resume[1:], resume[0]))
        return plan
    copies = kept_files.copies_of(session_id)
    header = kept_files.read_header(copies[-1]) if copies else None
    if not header:
        raise Failure(
            f"no copy of session {printable(session_id)} was kept",
            Remedy("To keep Claude Code's conversations from now on", ("setup", "conversations")),
        )
    facts = copying.joined(copies)
    session = Session("", session_id, header.transcript, kept_files.SCHEMA)
    session.add_all(facts)
    if session.is_excluded_by(Exclusion(reader)):
        raise Failure(f"session {printable(session_id)} belongs to an excluded project")
    if not any(fact.text and not fact.is_taken_back for fact in facts):
        raise Failure(f"the copy of session {printable(session_id)} holds no message")
    directory = session.project_now(Departures(reader))
    path = _stub_of(session_id, roots) or _new_file(header, session, directory, roots)
    if any(of_running_sessions(root, [path]) for root in roots):
        raise Failure(f"session {printable(session_id)} is running", "End it first.")
    stub = plan.found(path)
    if stub:
        aside = _free_name_for_stub(path)
        _write(plan, aside, stub.content)
        plan.warn(f"It replaces what is left of the transcript, which moves to {short_path(aside)}")
    _write(plan, path, rebuilt_transcript(session_id, facts, directory, header.modified_at))
    _describe(plan, facts)
    where = f" in {short_path(directory)}" if directory and os.path.isdir(directory) else ""
    plan.remarks.append(Remedy(f"To resume it{where}", ("--resume", session_id), "claude"))
    return plan


def replaced_stubs(transcript: str) -> list[str]:
    """The files that hold what a transcript was before it was restored."""
    return glob.glob(_stub_file(glob.escape(transcript), "*"))


def _stub_file(transcript: str, number: str) -> str:
    """It lies among the session's own files, so that it expires and is purged with them."""
    return f"{transcript.removesuffix('.jsonl')}/tool-results/ccmemd-replaced-{number}.txt"


def _free_name_for_stub(transcript: str) -> str:
    names = (_stub_file(transcript, str(number)) for number in itertools.count(1))
    return next(name for name in names if not os.path.lexists(name))


def _write(plan: Plan, path: str, content: bytes) -> None:
    """The journal keeps no conversation, since neither an expiry nor a purge would reach it."""
    plan.keeps_no_copy.add(os.path.realpath(path))
    plan.write(path, content)


def _describe(plan: Plan, facts: list[Fact]) -> None:
    roles = Counter(fact.role for fact in facts if fact.text and not fact.is_taken_back)
    messages = count(roles[Role.USER] + roles[Role.AGENT], "message")
    lacks = "tool output, the files that were read, pictures, thinking and redacted secrets"
    if roles[Role.COMMAND] or roles[Role.EDIT]:
        work = f"{count(roles[Role.COMMAND], 'command')} and {count(roles[Role.EDIT], 'edit')}"
        plan.remarks.append(f"It holds {messages}, and lists {work}.")
    else:
        plan.remarks.append(f"It holds {messages}, and no command or edit.")
    plan.remarks.append(f"It lacks {lacks}. `/rewind` cannot restore code from it.")
    if roles[Role.SUMMARY]:
        plan.remarks.append("It was compacted, so the model gets it from the last summary on.")


def _stub_of(session: str, roots: list[str]) -> str | None:
    """What is left of the transcript. A second file with its name would break `--resume`."""
    files = (
        file for root in roots for file in transcript_files.in_root(root, with_subagents=False)
    )
    return next((file.path for file in files if file.session == session), None)


def _new_file(header: CopyHeader, session: Session, directory: str | None, roots: list[str]) -> str:
    """Its old path, unless its project has moved or its root is no longer one."""
    is_a_root = os.path.realpath(header.root) in map(os.path.realpath, roots)
    root = header.root if is_a_root else roots[0]
    folder = f"{root}/projects/{os.path.basename(os.path.dirname(header.transcript))}"
    if directory and directory != session.project:
        folder = settings.transcript_folder(root, directory)
    return f"{folder}/{session.id}.jsonl"
