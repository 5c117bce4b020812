"""The outcome of an enrolment check, as other programs read it and as it is saved."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from sigcap.capture.samples import Capture
from sigcap.corpus import Corpus, ForgeryKind, Take, Writer
from sigcap.engine.verdict import Appraisal, Verdict


@dataclass(frozen=True, slots=True)
class Record:
    id: str
    takes: tuple[Capture, ...]
    forgeries: tuple[Capture, ...]
    appraisal: Appraisal
    requests: int  # How often the signer was asked to sign once more.
    overruling: Verdict | None

    @property
    def verdict(self) -> Verdict:
        return self.overruling or self.appraisal.verdict

    def as_json(self) -> dict[str, object]:
        computed = self.appraisal.verdict
        overruled = {"verdict": computed.decision, "reason": computed.reason}
        return self.appraisal.profile.as_json(self.id) | {
            "verdict": self.verdict.decision,
            "reason": self.verdict.reason,
            "advice": self.verdict.advice,
            "overruled": overruled if self.overruling else None,
            "requests": self.requests,
            "takes": [
                {
                    "duration": take.signature.duration,
                    "source": take.recording.device.source,
                    "findings": [asdict(each) | {"redo": each.redo} for each in findings],
                }
                for take, findings in zip(self.takes, self.appraisal.findings, strict=True)
            ],
        }

    def save(self, folder: Path) -> None:
        """Write the takes as a CSV export, with the verdict beside them, into a new folder."""
        from sigcap.exchange.destination import new_folder
        from sigcap.exchange.exporting import write_corpus

        genuine = {f"{self.id}-g{n}": each for n, each in enumerate(self.takes, 1)}
        forged = {f"{self.id}-f{n}": each for n, each in enumerate(self.forgeries, 1)}
        writer = Writer(self.id, _as_takes(genuine, None), _as_takes(forged, ForgeryKind.REPLAY))
        with new_folder(folder) as destination:
            destination.write("verdict.json", json.dumps(self.as_json(), indent=2).encode())
            if genuine:
                write_corpus(Corpus.of(self.id, [writer]), destination, genuine | forged)


def _as_takes(captures: dict[str, Capture], kind: ForgeryKind | None) -> tuple[Take, ...]:
    return tuple(
        Take(
            take_id,
            capture.signature,
            kind=kind,
            device=capture.recording.device.name,
            source=capture.recording.device.source,
        )
        for take_id, capture in captures.items()
    )
