"""How grave a finding or a concern is. The hook needs this, and nothing else of the checks."""

from enum import StrEnum


class Severity(StrEnum):
    """How grave something is. The gravest comes first."""

    ERROR = "error"
    WARNING = "warning"
    ADVICE = "advice"

    @property
    def rank(self) -> int:
        return list(Severity).index(self)
