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
        case _:
            return "Thank you", "Comparing the signatures. The very first time takes longer."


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
