"""The statements that are worth keeping."""

from enum import StrEnum
from typing import NamedTuple

LONGEST_FINDING = 400
MOST_FINDINGS = 20  # of one session or note


class FindingKind(StrEnum):
    DECISION = "decision"
    ROOT_CAUSE = "root cause"
    PREFERENCE = "preference"
    INSTRUCTION = "instruction"
    TO_DO = "to-do"
    SUMMARY = "summary"
    NOTE = "note"


class SyncFinding(NamedTuple):
    kind: FindingKind
    text: str
