"""What a quality check found in a take, and how serious it is."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from enum import StrEnum


class Severity(StrEnum):
    FAULT = "fault"  # A technical failure. The take is redone without asking.
    QUERY = "query"  # Put to the operator. The take counts unless they agree with the query.
    NOTE = "note"  # Kept and labelled, since dropping poor takes would bias the database.


# The codes of a take that is not one whole signature, on which the flows act.
FRAGMENT, CUT_SHORT, DOUBLED = "fragment", "cut_short", "doubled"

# What each code means to someone who only has the takes. A finding's own message is for the
# operator, and may name other people.
MEANINGS = {
    "dot": "The take is only a dot",
    "line": "The take is only a straight line",
    "too_short": "The take is too short to be modelled",
    "too_long": "The take is too long to be modelled",
    "samples_lost": "Some of the writing did not arrive from the tablet, and was interpolated",
    "spikes": "The position leaps out and back, more abruptly than a hand can",
    "tiny": "The writing is very small",
    CUT_SHORT: "The take may have ended before the writing did",
    "left_frame": "Much of the ink lies outside the frame",
    "contact_flickers": "Contact dropped out several times in mid-stroke",
    "position_stuck": "The position stood still while the pen moved on",
    "pressure_clipped": "The pressure was at its limit for a fifth of the ink or more",
    "pressure_light": "The pressure was very light",
    "pressure_constant": "The pressure never changes",
    "not_this_signer": "The take is so unlike the signer's others that it may be someone else's",
    DOUBLED: "The take seems to hold two attempts, or a false start",
    "unusual": "The take is further from the signer's others than nearly all good takes are",
    "copy": "The take is identical to another",
    "drift": "Its set differs from the earlier ones in pace, size or shape",
    "unstable_signer": "The signer's first takes differ much from each other",
    "own_signature": "The forgery looks more like the forger's own signature",
    "wrong_target": "The forgery looks more like an earlier target's signature",
    FRAGMENT: "The forgery covers only part of the signature",
    "unlike_target": "The forgery's outline is far from the signature's",
    "forgery_breaks": "The forgery has many more lifts and halts than the signature",
    "forgery_slow": "The forgery took over 8 times as long as the signature",
}

# A take by the wrong hand or of the wrong name spoils a database more than an incomplete one.
_GRAVEST_CODES = ("not_this_signer", "own_signature", "wrong_target", FRAGMENT, CUT_SHORT)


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
    def observation(self) -> str:
        """The message without the advice after its colon, for when the signer has gone."""
        seen, colon, _ = self.message.partition(": ")
        return f"{seen}." if colon and self.code in MEANINGS else self.message

    @property
    def rank(self) -> tuple[int, int]:
        """A key that sorts the gravest finding first."""
        codes = (*_GRAVEST_CODES, self.code)
        return list(Severity).index(self.severity), codes.index(self.code)

    def as_json(self) -> dict[str, object]:
        """The fields, and `redo`."""
        return asdict(self) | {"redo": self.redo}


def faults(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity is Severity.FAULT]


def gravest(findings: Iterable[Finding]) -> Finding | None:
    return min(findings, key=lambda finding: finding.rank, default=None)
