"""What a quality check found in a take, and how serious it is."""

from dataclasses import dataclass
from enum import StrEnum


class Severity(StrEnum):
    FAULT = "fault"  # A technical failure. The take is redone without asking.
    QUERY = "query"  # Put to the operator. The take counts unless they agree with the query.
    NOTE = "note"  # Kept and labelled, since dropping poor takes would bias the database.


FRAGMENT = "fragment"  # The code of the query about a forgery that is only part of one.

# A take by the wrong hand or of the wrong name spoils a database more than an incomplete one.
_GRAVEST_CODES = ("not_this_signer", "own_signature", "wrong_target", FRAGMENT, "cut_short")


@dataclass(frozen=True, slots=True)
class Finding:
    """One result of `sigcap.check`.

    Attributes
    ----------
    code : str
        A fixed name for what was found, such as "not_this_signer".
    message : str
        A sentence for the operator.
    severity : Severity
        A fault, a query or a note.

    Examples
    --------
    >>> Finding("not_this_signer", "This is unlike their other takes.", Severity.QUERY).redo
    True
    """

    code: str
    message: str
    severity: Severity

    @property
    def redo(self) -> bool:
        """Whether the take should be made again: True for a fault or a query."""
        return self.severity is not Severity.NOTE

    @property
    def rank(self) -> tuple[int, int]:
        """A key that sorts the gravest finding first."""
        codes = (*_GRAVEST_CODES, self.code)
        return list(Severity).index(self.severity), codes.index(self.code)
