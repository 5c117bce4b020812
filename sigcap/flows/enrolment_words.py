"""What the enrolment check says to the signer and to the clerk."""

from pathlib import Path

from sigcap.corpus import ENROLMENT_K
from sigcap.engine.enrolment import EnrolmentOutcome
from sigcap.flows.enrolment import Enrolment, EnrolmentRecord, Stage
from sigcap.flows.messages import Message

OUTCOME_NAMES = {
    EnrolmentOutcome.ACCEPT: "Accept",
    EnrolmentOutcome.FLAG: "Accept with a flag",
    EnrolmentOutcome.REJECT: "Reject",
}
_JOINED = "Two pieces with a pause between them were joined into one take."
_OUTCOME_MARKS = {
    EnrolmentOutcome.ACCEPT: Message("✓", "good"),
    EnrolmentOutcome.FLAG: Message("!", "warn"),
    EnrolmentOutcome.REJECT: Message("✕", "bad"),
}


def prompt_and_hint(flow: Enrolment) -> tuple[str, str]:
    match flow.stage:
        case Stage.SIGNING:
            hint = "Sign as you always do, then lift the pen and wait for the next."
            return f"Your signature: {len(flow.takes) + 1} of {ENROLMENT_K}", hint
        case Stage.ONCE_MORE:
            return "Please sign once more", f"It takes the place of number {flow.replacing + 1}."
        case Stage.FORGING:
            hint = "Hand the pen to someone else. Imitate the shape and the pace."
            return f"Forgery {len(flow.forgeries) + 1} of {ENROLMENT_K}", hint
        case _ if flow.waits_for_pen:
            return "That was enough, thank you", "The result comes once the pen stays up."
        case _:
            return "Thank you", "Comparing the signatures. The very first time takes longer."


def pad_prompt(flow: Enrolment) -> str:
    if not flow.invites_pen:
        return "Nothing more to write"
    return "Imitate the signature here" if flow.stage is Stage.FORGING else "Sign inside the frame"


def take_remark(flow: Enrolment) -> Message:
    """What there is to say about the last take."""
    if flow.fragment:
        return Message(
            "Only part of the signature, so not counted. Carry on, or write it again.", "warn"
        )
    if flow.finding and flow.finding.redo:
        return Message(flow.finding.message, "warn")
    if flow.joined:
        return Message(_JOINED, "good")
    if flow.extra_used_as is not None:
        more = ", and one more is needed" if flow.invites_pen else ""
        return Message(f"Your extra take was used as number {flow.extra_used_as + 1}{more}.")
    if flow.extras:
        return Message("That was one more than is needed. It is kept in reserve.")
    return Message(flow.finding.message if flow.finding else "")


def verdict_remark(flow: Enrolment) -> Message:
    """What happened to the last takes too late to be read on the pad's page."""
    lines = [_JOINED] if flow.joined else []
    if flow.extra_used_as is not None:
        lines.append(f"An extra take counts as number {flow.extra_used_as + 1}.")
    if count := len(flow.extras):
        extra = "One extra take is" if count == 1 else f"{count} extra takes are"
        lines.append(f"{extra} not part of this result.")
    return Message(" ".join(lines))


def headline(record: EnrolmentRecord) -> Message:
    decision = record.verdict.decision
    mark, tone = _OUTCOME_MARKS[decision]
    return Message(f"{mark} {OUTCOME_NAMES[decision]}", tone)


def advice(record: EnrolmentRecord) -> str:
    """What to do about the verdict or, if it was overruled, what had been computed."""
    if record.overruling is None:
        return record.verdict.advice
    computed = record.result.verdict
    outcome = OUTCOME_NAMES[computed.decision].lower()
    return f"Overruled by the clerk. Computed: {outcome}. {computed.reason}"


def overlay_caption(record: EnrolmentRecord, index: int) -> str:
    """About the take that is in front when the five are overlaid."""
    odd = ", the least like the others" if index == record.result.odd_one else ""
    messages = (finding.message for finding in record.result.findings[index][:2])
    return " ".join([f"In front: number {index + 1}{odd}.", *messages])


def percentile_phrase(percentile: float) -> str:
    if 3 <= percentile <= 97:
        return f"higher than {percentile:.0f} %"
    return "among the lowest" if percentile < 3 else "among the highest"


def saved_remark(folder: Path) -> Message:
    return Message(f"Saved in {folder}. It is enough to forge with: keep it safe.", "good")
