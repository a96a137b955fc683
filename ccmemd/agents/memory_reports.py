"""A note's history and a project's health, as text for a model."""

import itertools
import sys
from collections.abc import Iterator

from ..attention.concern import Concern, Severity
from ..attention.gathering import by_kind, concerns
from ..attention.kinds.not_urgent.findings import FINDINGS
from ..attention.situation import Situation
from ..checks.findings import Finding
from ..claude.files import as_text
from ..claude.settings import switched_off_by
from ..claude.text_file import plain
from ..index.read import Event, Reader
from ..notes.versions import RENAMED_AWAY, events_of_note, exists_after, history_of
from ..plans.unified_diff import hunks
from ..projects.exclusion_refusals import require_copies
from ..projects.loaded import loaded_in
from ..projects.naming import find_store
from ..projects.note_naming import find_note, known_notes
from ..secrets.conversations import redact
from ..text.display import count, printable, short_path
from ..text.remedy import Remedy
from ..text.times import ago, local
from ..text.tokens import estimate

_ROOM_TO_SAY_WHAT_IS_LEFT = 20  # tokens


def note_history(reader: Reader, folder: str, project: str | None, wanted: str, budget: int) -> str:
    """A note's changes, newest first. Those that lie beyond the budget are not worked out."""
    store = find_store(reader, project, folder)
    require_copies(reader, store)
    file = find_note(store, known_notes(reader, store), wanted, folder, by_part=True)
    events = events_of_note(history_of(reader, store), file)
    text = f"# {printable(file)} in {store.label}: {count(len(events), 'change')}, newest first\n"
    for before, event in reversed(list(zip([None, *events], events, strict=False))):
        if estimate(text) > budget:
            break
        renamed = f" from {printable(event.old_file)}" if event.old_file else ""
        version = f", version {event.version}" if event.version else ""
        text += f"\n## {event.event}{renamed} {local(event.at)} ({ago(event.at)}){version}\n"
        text += "".join(f"{line}\n" for line in _change(reader, before, event))
    return text


def health(reader: Reader, folder: str, budget: int = sys.maxsize) -> str:
    """The concerns and findings of the project that a session in this folder loads."""
    return "\n".join(map(printable, _health(reader, folder, budget)))


def _change(reader: Reader, before: Event | None, event: Event) -> list[str]:
    """The lines of one change's diff."""
    if event.event == RENAMED_AWAY:
        return []
    new: bytes | None
    if exists_after(event):
        old = reader.content(before.digest) if before and exists_after(before) else b""
        new = reader.content(event.digest)
    else:
        old = reader.content(event.digest)
        new = b""
    if old is None or new is None:
        return ["Its content was not kept."]
    return hunks(_redacted(old), _redacted(new), context=1)


def _redacted(content: bytes) -> bytes:
    """A whole version without its secrets. A diff may hold only the middle of one."""
    return redact(plain(as_text(content))).text.encode()


def _health(reader: Reader, folder: str, budget: int) -> Iterator[str]:
    loaded = loaded_in(reader, folder)
    situation = Situation.in_folder(reader, folder, loaded.folder)
    stores = [project.store for project in situation.asked_about]
    notes = situation.notes_in_words(*stores)
    opening = f"The memory of {loaded.label} is {notes} in {loaded.folder}."
    codes = {finding.code for finding in situation.findings}
    problems = []
    of_the_home = []
    # The findings follow one by one, so the concern that counts them is not needed.
    for concern in concerns(situation, lambda kind: kind is not FINDINGS):
        if concern.kind.finding in codes:
            continue
        if not concern.project and not concern.for_model:
            of_the_home.append(concern)
        else:
            problems.append(f"- {concern.kind.severity} [{concern.kind.name}]: {concern.message}")
            problems += [f"  Remedy: {remedy}" for remedy in concern.remedies]
    switch = switched_off_by(loaded.root, folder)
    if switch:
        problems.append(f"- warning: Memory is switched off here by {short_path(switch)}.")
    if loaded.store and loaded.store.is_excluded:
        problems.append("It is excluded in the config, so its notes are neither kept nor checked.")
    is_home_well = all(concern.kind.severity is Severity.ADVICE for concern in of_the_home)
    if is_home_well and not problems and not situation.findings:
        problems.append("Nothing is wrong with it.")
    lines = [opening, *problems, *_home_in_words(of_the_home)]
    yield from lines
    if situation.findings:
        yield from _findings_in_words(situation.findings, budget - estimate("\n".join(lines)))


def _findings_in_words(findings: list[Finding], budget: int) -> Iterator[str]:
    """The findings file by file, the worst first, as far as there is room. Each remedy once."""
    selectors = [finding.store.selector for finding in findings if finding.store][:1]
    dismissing = Remedy.run("check", *selectors, "--dismiss", "FILE:LINE")
    closing = f"The user can silence a finding that is wrong: `{dismissing}`"
    budget -= estimate(closing) + _ROOM_TO_SAY_WHAT_IS_LEFT
    by_file: dict[str, list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: finding.rank):
        by_file.setdefault(finding.file, []).append(finding)
    told: set[Remedy] = set()
    for shown, finding in enumerate(itertools.chain(*by_file.values())):
        place = f"{short_path(finding.file)}:{finding.line}"
        lines = [f"- {finding.severity} [{finding.code}] {place}: {finding.message}"]
        lines += [f"  Remedy: {remedy}" for remedy in finding.remedies if remedy not in told]
        told.update(finding.remedies)
        budget -= estimate("\n".join(lines)) + 1
        if budget < 0:
            yield f"No room for {len(findings) - shown:,} more. Mend these, or raise the budget."
            break
        yield from lines
    yield closing


def _home_in_words(found: list[Concern]) -> Iterator[str]:
    """The concerns of no one project, by kind only, since a message may name other projects."""
    for kind in by_kind(found):
        about = f"{kind.title}: {kind.meaning}"
        yield f"- {kind.severity} [{kind.name}] in the whole home. {about}"
        yield f"  Remedy: {Remedy('To see more', ('status',))}"
