"""What the check against an enrolment says to the signer and to the clerk."""

import numpy as np

from sigcap.arrays import Floats
from sigcap.capture.samples import Device
from sigcap.findings import DOUBLED, FRAGMENT
from sigcap.flows.enrolment_folder import SavedEnrolment
from sigcap.flows.messages import Message
from sigcap.flows.verification import Verification, VerificationRecord
from sigcap.phrases import joined, phrase

_NOTABLE_RATIO = 1.3  # Of duration or pressure, either way.
_MARKED_HEAT = 1 / 3  # From here on, ink is drawn in colour.
_NARROW_MARGIN = 0.1  # Of the threshold.
# The findings' own messages speak to a forger in a visit.
_NOT_ONE_SIGNATURE = {
    FRAGMENT: phrase("It may be only part of the signature."),
    DOUBLED: phrase("It may hold more than one signature."),
}


def shown_number(clerk_number: str) -> str:
    return " ".join(clerk_number.encode(errors="replace").decode().split())


def title(enrolment: SavedEnrolment) -> str:
    number = shown_number(enrolment.clerk_number)
    return (
        phrase("Check against enrolment {number}", number=number)
        if number
        else phrase("Check against an enrolment")
    )


def prompt_and_hint(flow: Verification) -> tuple[str, str]:
    if flow.waits_for_pen:
        return phrase("That was enough, thank you"), phrase(
            "The result comes once the pen stays up."
        )
    if flow.probe:
        return phrase("Thank you"), phrase(
            "Comparing the signature. The very first time takes longer."
        )
    prompt = phrase("Please sign again") if flow.fault or flow.record else phrase("Please sign")
    if flow.enrolment.by_mouse:
        return prompt, phrase("Sign once with the mouse, as you did when you enrolled, then wait.")
    return prompt, phrase("Sign once with the pen, as you did when you enrolled, then wait.")


def pad_prompt(flow: Verification) -> str:
    return phrase("Nothing more to write") if flow.probe else phrase("Sign inside the frame")


def take_remark(flow: Verification, device: Device | None) -> Message:
    """What is wrong with the device in hand, or else with the last take."""
    fault = None if flow.probe else flow.device_fault(device) or flow.fault
    return Message(fault.message, "warn") if fault else Message()


def headline(record: VerificationRecord) -> Message:
    if record.result.accepted:
        return Message(phrase("✓ Accepted"), "good")
    return Message(phrase("✕ Not accepted"), "bad")


def reason(record: VerificationRecord) -> str:
    result = record.result
    narrowly = abs(result.score / result.threshold - 1) < _NARROW_MARGIN
    if result.accepted and narrowly:
        return phrase("The signature matches the enrolled ones, narrowly.")
    if result.accepted:
        return phrase("The signature matches the enrolled ones.")
    if narrowly:
        return phrase("The signature differs a little too much from the enrolled ones.")
    return phrase("The signature differs from the enrolled ones.")


def advice(record: VerificationRecord) -> str:
    """The score, and what to do about it."""
    result = record.result
    lines = [
        phrase(
            "Score {score:.2f}; up to {limit:.2f} is accepted.",
            score=result.score,
            limit=result.threshold,
        )
    ]
    if record.attempt > 1:
        lines.append(phrase("This is attempt {number}.", number=record.attempt))
    if record.enrolment.is_flagged:
        lines.append(phrase("The enrolment was flagged, so ask for a second proof of identity."))
    elif not result.accepted and record.attempt == 1:
        lines.append(phrase("Allow one more try, or ask for another proof of identity."))
    elif not result.accepted:
        lines.append(phrase("Ask for another proof of identity."))
    return joined(*lines)


def summary(record: VerificationRecord) -> str:
    """One line for a terminal."""
    outcome = "accepted" if record.result.accepted else "not accepted"
    return f"{outcome}: {reason(record)} {advice(record)}"


def remark(record: VerificationRecord) -> Message:
    """What may have affected the result, apart from who signed."""
    lines = [_NOT_ONE_SIGNATURE.get(found.code, found.message) for found in record.findings[:2]]
    return Message(joined(*lines))


def shape_caption(record: VerificationRecord) -> str:
    percent = _marked_percent(record, record.result.shape_heat)
    return phrase(
        "Thicker, coloured ink lies away from the enrolled signatures: {percent:.0f} % of it.",
        percent=percent,
    )


def pace_caption(record: VerificationRecord) -> str:
    result = record.result
    percent = _marked_percent(record, result.pace_heat)
    lines = [
        phrase(
            "Thicker, coloured ink was written faster or slower: {percent:.0f} % of it.",
            percent=percent,
        )
    ]
    if result.duration_ratio > _NOTABLE_RATIO:
        lines.append(phrase("It took {ratio:.1f} times as long.", ratio=result.duration_ratio))
    elif result.duration_ratio < 1 / _NOTABLE_RATIO:
        lines.append(
            phrase(
                "It took {percent:.0f} % of the usual time.", percent=100 * result.duration_ratio
            )
        )
    if (ratio := result.pressure_ratio) and not 1 / _NOTABLE_RATIO <= ratio <= _NOTABLE_RATIO:
        lines.append(
            phrase("The pen was pressed harder.")
            if ratio > 1
            else phrase("The pen was pressed more lightly.")
        )
    return joined(*lines)


def _marked_percent(record: VerificationRecord, heat: Floats) -> float:
    """By the length of the ink, as the eye would judge it."""
    probe = record.probe.signature
    share = np.average(heat >= _MARKED_HEAT, weights=probe.speed * probe.contact + 1e-12)
    return 100 * float(share)
