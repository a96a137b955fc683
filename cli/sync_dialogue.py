"""What `sync` shows and asks on a terminal."""

import os
import shlex
import sys
from collections import Counter
from dataclasses import dataclass

import typer

from ccmemd.secrets.conversations import redact
from ccmemd.sessions.catalog import LoggedSession
from ccmemd.sessions.scope import Scope
from ccmemd.text import times
from ccmemd.text.display import count, short_path, shorten
from ccmemd.titan.manifest import ImportStatus, manifest_file
from ccmemd.titan.packets import Packet
from ccmemd.titan.run import SyncAmount, SyncDialogue, SyncReport

from . import confirm
from .render import masking, output
from .render.output import Styled

_WORTH_NAMING = (ImportStatus.SECRET_HEAVY, ImportStatus.UNKNOWN_SCHEMA)


@dataclass
class TerminalDialogue(SyncDialogue):
    dry_run: bool
    yes: bool
    as_json: bool

    def wants_unplaced(self, unplaced: list[LoggedSession]) -> bool:
        # --yes agrees to the plan, and does not widen it.
        if self.dry_run or self.yes or not confirm.has_terminal():
            return False
        number = count(len(unplaced), "session")
        output.paragraph(f"Unknown project: {number} with no recorded folder.")
        sessions = [found.session for found in unplaced]
        rows = [[one.agent, times.ago(one.ended_at), one.title] for one in sessions]
        output.table([], rows, indent="  ")
        sys.stdout.flush()
        return typer.confirm("Include them?", err=True)

    def agree(self, question: str) -> None:
        confirm.agreed(question, yes=self.yes)
        sys.stdout.flush()

    def show_plan(self, scope: Scope, sessions: int, report: SyncReport) -> None:
        if self.as_json:
            return
        if report.distill_command:
            output.say("Redacted conversations go to a model, through:")
            output.say("  ", output.command(redact(shlex.join(report.distill_command)).text))
            if report.dry_run:
                output.say("A dry run does not call it: the packets below were distilled offline.")
        else:
            output.say("Distilling offline: no model sees the conversations.")
        place = short_path(os.path.realpath(scope.here)) if scope.here else "every project"
        limit = f" (at most {scope.last_per_agent} per agent)" if scope.last_per_agent else ""
        output.paragraph(f"Scope: {place}, {count(sessions, 'session')}{limit} and notes.")

    def show_packets(self, packets: list[Packet], heading: str = "") -> None:
        if self.as_json:
            return
        if heading:
            output.say()
            output.say(Styled(heading, "bold"))
        for packet in packets:
            output.say()
            output.say(Styled(packet.session_id, "bold"))
            _show_field("goal", packet.goal)
            _show_field("thoughts", packet.thoughts)
            _show_field("outcome", packet.outcome)

    def show_report(self, report: SyncReport) -> None:
        if self.as_json:
            masking.print_json(report.as_json())
        else:
            _show_report(report)


def _show_field(name: str, text: str) -> None:
    output.say("  ", Styled(name, "dim"))
    for line in text.split("\n"):
        output.paragraph(line, indent="    ")


def _show_report(report: SyncReport) -> None:
    output.say()
    _line("To import" if report.dry_run else "Imported", _in_words(report.amount))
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


def _show_skipped(report: SyncReport) -> None:
    if report.triage.already_imported:
        _line("Skipped", f"{report.triage.already_imported:,}: already imported")
    for reason, number in Counter(skip.reason for skip in report.triage.skipped).most_common():
        _line("Skipped", f"{number:,}: {reason}")
        for skip in report.triage.skipped:
            if skip.reason == reason and skip.status in _WORTH_NAMING:
                output.say("  ", short_path(skip.item.file))
    if report.unknown_cwd:
        reason = "no recorded folder; --include-unknown adds them"
        _line("Left out", f"{report.unknown_cwd:,}: {reason}")


def _in_words(amount: SyncAmount) -> str:
    if not amount.sessions and not amount.notes:
        return "nothing"
    items = f"{count(amount.sessions, 'session')} and {count(amount.notes, 'note')}"
    return f"{items}, in {count(amount.clusters, 'cluster')}"


def _line(label: str, text: str, style: str = "") -> None:
    output.paragraph(f"{label}: {text}", style=style)
