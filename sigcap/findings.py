"""What a quality check has to say about a take."""

from dataclasses import dataclass
from enum import StrEnum


class Severity(StrEnum):
    FAULT = "fault"  # Technical: redone without asking.
    QUERY = "query"  # Put to the operator: the take counts unless they agree.
    NOTE = "note"  # Merely poor: kept and labelled, since dropping it would bias the database.


@dataclass(frozen=True, slots=True)
class Finding:
    code: str
    message: str
    severity: Severity

    @property
    def redo(self) -> bool:
        """True for a fault and for what is put to the operator."""
        return self.severity is not Severity.NOTE
