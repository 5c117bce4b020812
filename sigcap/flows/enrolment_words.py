"""What the enrolment check says to the signer and to the clerk."""

from pathlib import Path

from sigcap.corpus import ENROLMENT_K
from sigcap.engine.enrolment import EnrolmentOutcome
from sigcap.flows.enrolment import Enrolment, EnrolmentPhase
from sigcap.flows.enrolment_record import EnrolmentRecord
from sigcap.flows.messages import Message
from sigcap.phrases import joined, phrase, plural

OUTCOME_NAMES = {
    EnrolmentOutcome.ACCEPT: phrase("Accept"),
    EnrolmentOutcome.FLAG: phrase("Accept with a flag"),
    EnrolmentOutcome.REJECT: phrase("Reject"),
}
_JOINED = phrase("Two pieces with a pause between them were joined into one take.")
_OUTCOME_MARKS = {
    EnrolmentOutcome.ACCEPT: Message("✓", "good"),
    EnrolmentOutcome.FLAG: Message("!", "warn"),
    EnrolmentOutcome.REJECT: Message("✕", "bad"),
}


def prompt_and_hint(flow: Enrolment) -> tuple[str, str]:
    match flow.phase:
        case EnrolmentPhase.SIGNING:
            hint = phrase("Sign as you always do, then lift the pen and wait for the next.")
            return phrase(
                "Your signature: {number} of {total}", number=len(flow.takes) + 1, total=ENROLMENT_K
            ), hint
        case EnrolmentPhase.ONCE_MORE:
            hint = phrase("It takes the place of number {number}.", number=flow.replacing + 1)
            return phrase("Please sign once more"), hint
        case EnrolmentPhase.FORGING:
            hint = phrase("Hand the pen to someone else. Imitate the shape and the pace.")
            return phrase(
                "Forgery {number} of {total}", number=len(flow.forgeries) + 1, total=ENROLMENT_K
            ), hint
        case _ if flow.waits_for_pen:
            return phrase("That was enough, thank you"), phrase(
                "The result comes once the pen stays up."
            )
        case _:
            return phrase("Thank you"), phrase(
                "Comparing the signatures. The very first time takes longer."
            )


def pad_prompt(flow: Enrolment) -> str:
    if not flow.invites_pen:
        return phrase("Nothing more to write")
    return (
        phrase("Imitate the signature here")
        if flow.phase is EnrolmentPhase.FORGING
        else phrase("Sign inside the frame")
    )


def take_remark(flow: Enrolment) -> Message:
    """What there is to say about the last take."""
    if flow.fragment:
        return Message(
            phrase(
                "Not counted: only part of the signature, or another one. Carry on, or start again."
            ),
            "warn",
        )
    if flow.finding and flow.finding.redo:
        return Message(flow.finding.message, "warn")
    if flow.joined:
        return Message(_JOINED, "good")
    if flow.extra_used_as is not None:
        number = flow.extra_used_as + 1
        if flow.invites_pen:
            return Message(
                phrase(
                    "Your extra take was used as number {number}, and one more is needed.",
                    number=number,
                )
            )
        return Message(phrase("Your extra take was used as number {number}.", number=number))
    if flow.extras:
        return Message(phrase("That was one more than is needed. It is kept in reserve."))
    return Message(flow.finding.message if flow.finding else "")


def verdict_remark(flow: Enrolment) -> Message:
    """What happened to the last takes too late to be read on the pad's page."""
    lines: list[str] = [_JOINED] if flow.joined else []
    if flow.extra_used_as is not None:
        lines.append(
            phrase("An extra take counts as number {number}.", number=flow.extra_used_as + 1)
        )
    if count := len(flow.extras):
        lines.append(
            plural(
                "One extra take is not part of this result.",
                "{count} extra takes are not part of this result.",
                count,
            )
        )
    return Message(joined(*lines))


def headline(record: EnrolmentRecord) -> Message:
    outcome = record.verdict.outcome
    mark, tone = _OUTCOME_MARKS[outcome]
    return Message(joined(mark, OUTCOME_NAMES[outcome]), tone)


def advice(record: EnrolmentRecord) -> str:
    """What to do about the verdict or, if it was overruled, what had been computed."""
    if record.overruling is None:
        return record.verdict.advice
    computed = record.result.verdict
    outcome = OUTCOME_NAMES[computed.outcome].lower()
    return joined(
        phrase("Overruled by the clerk. Computed: {outcome}.", outcome=outcome), computed.reason
    )


def overlay_caption(record: EnrolmentRecord, index: int) -> str:
    """About the take that is in front when the five are overlaid."""
    if index == record.result.odd_one:
        which = phrase("In front: number {number}, the least like the others.", number=index + 1)
    else:
        which = phrase("In front: number {number}.", number=index + 1)
    messages = (finding.message for finding in record.result.findings[index][:2])
    return joined(which, *messages)


def percentile_phrase(percentile: float) -> str:
    if 3 <= percentile <= 97:
        return phrase("higher than {percent:.0f} %", percent=percentile)
    return phrase("among the lowest") if percentile < 3 else phrase("among the highest")


def saved_remark(folder: Path) -> Message:
    return Message(f"Saved in {folder}. It is enough to forge with: keep it safe.", "good")
