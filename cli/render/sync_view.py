"""How `sync` shows its plan, its packets and its report."""

import shlex
from collections import Counter

from ccmemd.sessions.catalog import Found
from ccmemd.sessions.manifest import Status, manifest_file
from ccmemd.sessions.model import Record
from ccmemd.sessions.redaction import redact
from ccmemd.sessions.scope import Scope
from ccmemd.sessions.session import shorten
from ccmemd.sessions.sync.items import NOTE
from ccmemd.sessions.sync.report import Report
from ccmemd.sessions.sync.run import Parcel
from ccmemd.text import times
from ccmemd.text.display import count, short_path

from . import output
from .output import Styled

_WORTH_NAMING = (Status.SECRET_HEAVY, Status.UNKNOWN_SCHEMA)


def show_unplaced(unplaced: list[Found]) -> None:
    number = count(len(unplaced), "session")
    output.paragraph(f"Unknown project: {number} with no recorded folder.")
    sessions = (found.session for found in unplaced)
    rows = [[s.agent, times.ago(s.ended_at), s.title] for s in sessions]
    output.table([], rows, indent="  ")


def show_plan(scope: Scope, sessions: int, report: Report) -> None:
    if report.distill_command:
        output.say("Redacted conversations go to a model, through:")
        output.say("  ", output.command(redact(shlex.join(report.distill_command)).text))
        if report.dry_run:
            output.say("A dry run does not call it: the packets below were distilled offline.")
    else:
        output.say("Distilling offline: no model sees the conversations.")
    place = short_path(scope.here) if scope.here else "every project"
    limit = f" (at most {scope.last_per_agent} per agent)" if scope.last_per_agent else ""
    output.paragraph(f"Scope: {place}, {count(sessions, 'session')}{limit} and notes.")


def show_packets(parcels: list[Parcel], heading: str = "") -> None:
    if heading:
        output.say()
        output.say(Styled(heading, "bold"))
    for _, packet in parcels:
        output.say()
        output.say(Styled(packet.session_id, "bold"))
        for name in ("goal", "thoughts", "outcome"):
            output.say("  ", Styled(name, "dim"))
            for line in getattr(packet, name).split("\n"):
                output.paragraph(line, indent="    ")


def show_report(report: Report) -> None:
    output.say()
    if report.dry_run:
        members = [item.is_note for parcel in report.parcels for item in parcel.cluster]
        _line("To import", _amount(members, len(report.parcels)))
    else:
        stored = [receipt for receipt in report.receipts if not receipt.error]
        _line("Imported", _amount(_are_notes(report.imported), len(stored)))
    for receipt in report.receipts:
        if receipt.error:
            _line("Failed", f"{receipt.packet.session_id}: {receipt.error}", "red")
    _show_skipped(report)
    kinds = ", ".join(f"{kind} ({number:,})" for kind, number in report.redactions.most_common())
    _line("Redacted", kinds or "nothing")
    _line("Sources", "; ".join(source.in_words() for source in report.sources))
    for receipt in report.receipts:
        if receipt.memories:
            number = count(len(receipt.memories), "memory", "memories")
            sample = shorten(redact(receipt.memories[0]).text, 100)
            _line("Retrieved", f"{number}, such as: {sample}")
    _line("Manifest", short_path(manifest_file()))
    for problem in report.problems:
        output.warn(problem)
    if report.dry_run:
        output.say("Dry run: nothing was sent or written.")
    elif report.failed:
        output.say("Run the same command again to retry what failed.")


def _show_skipped(report: Report) -> None:
    if already := report.triage.already_imported:
        _line("Skipped", f"{already:,}: already imported")
    for reason, number in Counter(skip.reason for skip in report.triage.skipped).most_common():
        _line("Skipped", f"{number:,}: {reason}")
        for skip in report.triage.skipped:
            if skip.reason == reason and skip.status in _WORTH_NAMING:
                output.say("  ", short_path(skip.item.file))
    if report.unknown_cwd:
        reason = "no recorded folder; --include-unknown adds them"
        _line("Left out", f"{report.unknown_cwd:,}: {reason}")


def _are_notes(lines: list[Record]) -> list[bool]:
    return [line["schema_family"] == NOTE for line in lines]


def _amount(are_notes: list[bool], clusters: int) -> str:
    if not are_notes:
        return "nothing"
    sessions, notes = count(are_notes.count(False), "session"), count(sum(are_notes), "note")
    return f"{sessions} and {notes}, in {count(clusters, 'cluster')}"


def _line(label: str, text: str, style: str = "") -> None:
    output.paragraph(f"{label}: {text}", style=style)
