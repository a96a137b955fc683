"""The statements that are worth keeping."""

from enum import StrEnum
from typing import NamedTuple

LONGEST_FINDING = 400
MOST_FINDINGS = 20  # of one session or note


class Kind(StrEnum):
    DECISION = "decision"
    ROOT_CAUSE = "root cause"
    PREFERENCE = "preference"
    INSTRUCTION = "instruction"
    TO_DO = "to-do"
    SUMMARY = "summary"
    NOTE = "note"


class Finding(NamedTuple):
    kind: Kind
    text: str
