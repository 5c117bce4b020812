"""What the check against an enrolment says to the signer and to the clerk."""

import numpy as np

from sigcap.arrays import Floats
from sigcap.capture.samples import Device
from sigcap.flows.enrolment_folder import SavedEnrolment
from sigcap.flows.messages import Message
from sigcap.flows.verification import Verification, VerificationRecord

_NOTABLE_RATIO = 1.3  # Of duration or pressure, either way.
_MARKED_HEAT = 1 / 3  # From here on, ink is drawn in colour.
_NARROW_MARGIN = 0.1  # Of the threshold.
# The findings' own messages speak to a forger in a visit.
_NOT_ONE_SIGNATURE = {
    "fragment": "It may be only part of the signature.",
    "doubled": "It may hold more than one signature.",
}


def title(enrolment: SavedEnrolment) -> str:
    number = " ".join(enrolment.clerk_number.encode(errors="replace").decode().split())
    return f"Check against enrolment {number}" if number else "Check against an enrolment"


def prompt_and_hint(flow: Verification) -> tuple[str, str]:
    if flow.waits_for_pen:
        return "That was enough, thank you", "The result comes once the pen stays up."
    if flow.probe:
        return "Thank you", "Comparing the signature. The very first time takes longer."
    tool = "mouse" if flow.enrolment.by_mouse else "pen"
    prompt = "Please sign again" if flow.fault or flow.record else "Please sign"
    return prompt, f"Sign once with the {tool}, as you did when you enrolled, then wait."


def pad_prompt(flow: Verification) -> str:
    return "Nothing more to write" if flow.probe else "Sign inside the frame"


def take_remark(flow: Verification, device: Device | None) -> Message:
    """What is wrong with the device in hand, or else with the last take."""
    fault = None if flow.probe else flow.device_fault(device) or flow.fault
    return Message(fault.message, "warn") if fault else Message()


def headline(record: VerificationRecord) -> Message:
    if record.result.accepted:
        return Message("✓ Accepted", "good")
    return Message("✕ Not accepted", "bad")


def reason(record: VerificationRecord) -> str:
    result = record.result
    narrowly = abs(result.score / result.threshold - 1) < _NARROW_MARGIN
    if result.accepted:
        return f"The signature matches the enrolled ones{', narrowly' if narrowly else ''}."
    if narrowly:
        return "The signature differs a little too much from the enrolled ones."
    return "The signature differs from the enrolled ones."


def advice(record: VerificationRecord) -> str:
    """The score, and what to do about it."""
    result = record.result
    lines = [f"Score {result.score:.2f}; up to {result.threshold:.2f} is accepted."]
    if record.attempt > 1:
        lines.append(f"This is attempt {record.attempt}.")
    if record.enrolment.is_flagged:
        lines.append("The enrolment was flagged, so ask for a second proof of identity.")
    elif not result.accepted:
        again = "Allow one more try, or ask" if record.attempt == 1 else "Ask"
        lines.append(f"{again} for another proof of identity.")
    return " ".join(lines)


def summary(record: VerificationRecord) -> str:
    """One line for a terminal."""
    outcome = "accepted" if record.result.accepted else "not accepted"
    return f"{outcome}: {reason(record)} {advice(record)}"


def remark(record: VerificationRecord) -> Message:
    """What may have affected the result, apart from who signed."""
    lines = [_NOT_ONE_SIGNATURE.get(found.code, found.message) for found in record.findings[:2]]
    return Message(" ".join(lines))


def shape_caption(record: VerificationRecord) -> str:
    share = _marked_share(record, record.result.shape_heat)
    return f"Thicker, coloured ink lies away from the enrolled signatures: {share} of it."


def pace_caption(record: VerificationRecord) -> str:
    result = record.result
    share = _marked_share(record, result.pace_heat)
    lines = [f"Thicker, coloured ink was written faster or slower: {share} of it."]
    if result.duration_ratio > _NOTABLE_RATIO:
        lines.append(f"It took {result.duration_ratio:.1f} times as long.")
    elif result.duration_ratio < 1 / _NOTABLE_RATIO:
        lines.append(f"It took {100 * result.duration_ratio:.0f} % of the usual time.")
    if (ratio := result.pressure_ratio) and not 1 / _NOTABLE_RATIO <= ratio <= _NOTABLE_RATIO:
        lines.append(f"The pen was pressed {'harder' if ratio > 1 else 'more lightly'}.")
    return " ".join(lines)


def _marked_share(record: VerificationRecord, heat: Floats) -> str:
    """By the length of the ink, as the eye would judge it."""
    probe = record.probe.signature
    share = np.average(heat >= _MARKED_HEAT, weights=probe.speed * probe.contact + 1e-12)
    return f"{100 * share:.0f} %"
