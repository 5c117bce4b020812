"""What a finished enrolment check prints and saves."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sigcap.capture.samples import Capture
from sigcap.engine.enrolment import EnrolmentResult, Verdict
from sigcap.flows.enrolment_folder import VERDICT_FILE, write_folder


@dataclass(frozen=True, slots=True)
class EnrolmentRecord:
    """A finished check, to print or save. `overruling` is the clerk's verdict, if they gave one."""

    id: str
    takes: tuple[Capture, ...]
    forgeries: tuple[Capture, ...]
    result: EnrolmentResult
    requests: int  # How often the signer was asked to sign once more.
    overruling: Verdict | None
    extras: tuple[Capture, ...] = ()  # Written when none was asked for; no part of the verdict.
    clerk_number: str = ""  # The clerk's own name for this enrolment: any text, so never a path.

    @property
    def verdict(self) -> Verdict:
        return self.overruling or self.result.verdict

    @property
    def extra_takes(self) -> int:
        return len(self.extras)

    def as_json(self) -> dict[str, object]:
        computed = self.result.verdict
        overruled = {"verdict": computed.outcome, "reason": computed.reason}
        return self.result.profile.as_json(self.id) | {
            "verdict": self.verdict.outcome,
            "reason": self.verdict.reason,
            "advice": self.verdict.advice,
            "strength": self.result.strength,
            "overruled": overruled if self.overruling else None,
            "requests": self.requests,
            "extra_takes": self.extra_takes,
            "clerk_number": self.clerk_number or None,
            "takes": [
                {
                    "duration": take.signature.duration,
                    "source": take.recording.device.source,
                    "findings": [found.as_json() for found in findings],
                }
                for take, findings in zip(self.takes, self.result.findings, strict=True)
            ],
        }

    def save(self, folder: Path) -> None:
        """Write the takes as a CSV export, with the verdict beside them, into a new folder."""
        documents = {VERDICT_FILE: self.as_json()}
        write_folder(folder, self.id, documents, self.takes, self.forgeries, self.extras)

    def save_under(self, parent: Path) -> Path:
        """Save into a folder in `parent` that is named after the time, and return it."""
        folder = parent / f"enrolment-{datetime.now():%Y%m%d-%H%M%S}-{self.id}"
        self.save(folder)
        return folder
