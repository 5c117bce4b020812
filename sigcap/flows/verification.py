"""Checking one signature against a saved enrolment.

`Verification` holds the state and the rules, and `verification_words` turns them into text.
"""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NoReturn

from sigcap.capture.recorder import END_DELAY_S
from sigcap.capture.samples import Capture, Device, Source
from sigcap.corpus import most_typical
from sigcap.engine.checks import check_capture
from sigcap.engine.usable import Flaw, why_unusable
from sigcap.engine.verification import VerificationResult, verify_signature
from sigcap.findings import CUT_SHORT, Finding, Severity
from sigcap.flows.enrolment import MAX_FAULTS
from sigcap.flows.enrolment_folder import SavedEnrolment, write_folder
from sigcap.flows.jobs import Runner, ahead
from sigcap.flows.pauses import judge_pause
from sigcap.flows.pieces import Joiner
from sigcap.phrases import phrase
from sigcap.signature import Signature

# Longer than any pause of NFI's forgers. Without a cap, a stranger's shorter signature would look
# unfinished and hold up the desk for most of a minute.
MAX_PAUSE_S = 10.0

_NEEDS_PEN = Finding(
    "other_device",
    phrase(
        "The enrolment was signed with a pen, and a mouse cannot be compared with it: use the pen."
    ),
    Severity.FAULT,
)
_NEEDS_MOUSE = Finding(
    "other_device",
    phrase(
        "The enrolment was signed with a mouse, and a pen cannot be compared with it:"
        " use the mouse, or enrol again with the pen."
    ),
    Severity.FAULT,
)
_OTHER_PEN = Finding(
    "other_pen",
    phrase("This is not the pen or tablet of the enrolment, which can make a signature differ."),
    Severity.NOTE,
)
_NO_PRESSURE = Finding(
    "no_pressure",
    phrase(
        "The enrolment has pressure and this signature has none, so a forgery passes more easily."
    ),
    Severity.NOTE,
)


@dataclass(frozen=True, slots=True)
class VerificationRecord:
    """A finished check, to print or save."""

    enrolment: SavedEnrolment
    probe: Capture
    result: VerificationResult
    findings: tuple[Finding, ...]
    attempt: int  # Counted from 1. Only a clerk can allow another.

    def as_json(self) -> dict[str, object]:
        return {
            "accepted": self.result.accepted,
            "score": self.result.score,
            "threshold": self.result.threshold,
            "enrolment": self.enrolment.id,
            "clerk_number": self.enrolment.clerk_number or None,
            "attempt": self.attempt,
            "duration": self.probe.signature.duration,
            "findings": [found.as_json() for found in self.findings],
        }

    def save(self, folder: Path) -> None:
        """Write the signature and the result. Its writer gets a new id, being anyone at all."""
        write_folder(folder, uuid.uuid4().hex[:12], {"check.json": self.as_json()}, [self.probe])


class Verification:
    """The first take without a fault is the probe. Later ink counts only if it continues that."""

    def __init__(
        self,
        enrolment: SavedEnrolment,
        run: Runner,
        changed: Callable[[], None],
        *,
        kiosk: bool = False,
        is_writing: Callable[[], bool] = lambda: False,
    ) -> None:
        """The result waits while `is_writing`, since that may be the rest of the signature."""
        self.enrolment = enrolment
        self.record: VerificationRecord | None = None
        self.is_signing = True  # False while the result is on show.
        self.probe: Capture | None = None
        self.fault: Finding | None = None  # Why the last take has to be written again.
        self.failure = ""  # Why a kiosk gave up.
        self.revealed: Signature | None = None  # The typical enrolled take, once asked for.
        self._run, self._changed, self._kiosk = run, changed, kiosk
        self._is_writing = is_writing
        self._faults: list[Capture] = []
        self._judging: Capture | None = None
        self._result: VerificationResult | None = None
        self._joiner = Joiner(run, lambda _: enrolment.references, self._settled)

    # What happens

    def judge_pause(self, so_far: Signature, then: Callable[[float], None]) -> None:
        """The pad's PauseJudge. Whoever signs may be a forger, and is given a forger's time.

        A mere line or flick gets a signer's, so that a slip does not run into the signature.
        """
        imitating = why_unusable(so_far) is None

        def capped(seconds: float) -> None:
            then(min(seconds, MAX_PAUSE_S))

        judge_pause(self._run, so_far, self.enrolment.references, imitating, END_DELAY_S, capped)

    def foresee(self, capture: Capture) -> None:
        """Use the pause before a take ends to get its result ready."""
        if self.is_signing and not self.probe and not why_unusable(capture.signature):
            ahead(self._run)(self._job(capture))

    def add(self, capture: Capture) -> None:
        """Take what was just written."""
        if self.is_signing and not self.failure:
            self._place(capture)
            self._changed()
            self._joiner.add(capture)

    def proceed(self) -> None:
        """Do whatever was waiting for the engine or the pen. It is harmless to call at any time."""
        if self.is_signing and self.probe and not self._joiner.waiting:
            if self._judging is not self.probe:
                self._judge(self.probe)
                return
            if self._result and not self._is_writing():
                self._conclude(self.probe, self._result)
        self._changed()

    def conclude_now(self) -> None:
        """Give the result that is ready, although the pen goes on writing."""
        if self.waits_for_pen and self.probe and self._result:
            self._conclude(self.probe, self._result)
            self._changed()

    def sign_again(self) -> None:
        if self.can_sign_again:
            self._joiner.clear()
            self.probe = self.fault = self._judging = self._result = None
            self.is_signing = True
            self._changed()

    def decline(self) -> None:
        """Go back to the last result, without the signature that was asked for."""
        if self.clerk_can_decline:
            self.is_signing = False
            self._changed()

    def reveal(self) -> None:
        """Let the clerk see the enrolled signature. Nobody may sign after that."""
        if not self.is_signing and not self._kiosk:
            references = self.enrolment.references
            self.revealed = references[most_typical(references)]
            self._changed()

    # Where the check stands

    def device_fault(self, device: Device | None) -> Finding | None:
        """Why nothing written with this device can be checked, if that is so."""
        if device is None or (device.source is Source.MOUSE) == self.enrolment.by_mouse:
            return None
        return _NEEDS_MOUSE if self.enrolment.by_mouse else _NEEDS_PEN

    @property
    def waits_for_pen(self) -> bool:
        """Whether the result is ready, and held back by ink that may belong to the probe."""
        return self.is_signing and self._result is not None

    @property
    def can_sign_again(self) -> bool:
        return not (self.is_signing or self._kiosk or self.revealed)

    @property
    def clerk_can_decline(self) -> bool:
        """Not once there is a probe: a result cannot be dodged."""
        return self.is_signing and self.record is not None and self.probe is None

    @property
    def is_over(self) -> bool:
        """A kiosk ends with its result, or with a failure, so that its caller never hangs."""
        return self._kiosk and bool(self.record or self.failure)

    # Placing and judging

    def _place(self, capture: Capture) -> None:
        if self.probe:
            return
        findings = check_capture(capture)
        self.fault = self.device_fault(capture.recording.device) or next(
            (each for each in findings if each.severity is Severity.FAULT or _is_cut(each)), None
        )
        if self.fault is None:
            self.probe = capture
        elif why_unusable(capture.signature) is not Flaw.DOT:  # A stray touch costs nothing.
            self._faults.append(capture)
            if self._kiosk and len(self._faults) > MAX_FAULTS:
                self.failure = f"No signature could be checked. {self.fault.message}"

    def _settled(self, capture: Capture, pieces: Sequence[Capture]) -> None:
        if pieces and self.is_signing and (self.probe is None or self.probe in pieces):
            self._faults = [each for each in self._faults if each not in pieces]
            self.probe = self._result = None
            self._place(capture)
        self.proceed()

    def _judge(self, probe: Capture) -> None:
        def judged(result: VerificationResult) -> None:
            if probe is self.probe:  # Otherwise it has grown since.
                self._result = result
                self.proceed()

        self._judging = probe
        self._changed()
        self._run(self._job(probe), judged, self._fail)

    def _job(self, probe: Capture) -> Callable[[], VerificationResult]:
        return partial(verify_signature, probe.signature, self.enrolment.references)

    def _fail(self, error: BaseException) -> NoReturn:
        self.probe = None
        self.failure = "The signatures could not be compared." if self._kiosk else ""
        self._changed()
        raise error

    def _conclude(self, probe: Capture, result: VerificationResult) -> None:
        findings = (*result.findings, *self._device_notes(probe), *check_capture(probe))
        attempt = self.record.attempt + 1 if self.record else 1
        self.record = VerificationRecord(self.enrolment, probe, result, findings, attempt)
        self.is_signing = False

    def _device_notes(self, probe: Capture) -> list[Finding]:
        takes = self.enrolment.takes
        had_pressure = all(take.signature.pressure is not None for take in takes)
        if had_pressure and probe.signature.pressure is None:
            return [_NO_PRESSURE]
        is_known = any(take.device == probe.recording.device.name for take in takes)
        return [] if is_known else [_OTHER_PEN]


def _is_cut(finding: Finding) -> bool:
    """A visit puts this to its operator. Here it would only refuse an honest signer."""
    return finding.code == CUT_SHORT
