"""What forger training says to the trainee."""

from sigcap.corpus import ENROLMENT_K, ForgeryKind
from sigcap.engine.coach import GOOD_CLOSENESS
from sigcap.flows.messages import Message
from sigcap.flows.training import STAGES, Practice, Training

STAGE_NAMES = dict(zip(STAGES, ("Still image", "Moving image", "Tracing"), strict=True))
STAGE_PROMPTS = {
    ForgeryKind.STILL: "Look at the target, then write it here at a natural pace",
    ForgeryKind.REPLAY: "Watch the order and the rhythm, then write it here",
    ForgeryKind.TRACED: "Write over the target, in its rhythm",
}
_FIRST_HINT = "Write the signature on the pad. An attempt ends when the pen stays up."
_OUTDATED_HINT = "Your earlier attempts were scored on an older scale, so the curve starts afresh."
_FRAGMENT_HINT = (
    "This is only part of the signature, so it has no score yet. Carry on where you stopped, "
    "or press R and write it again. If it is whole, K scores it."
)


def who_hint(training: Training) -> str:
    asked = "" if training.uses_own_file else " Newcomers are asked for their consent first."
    return f"Type your code to go on from where you were. If you have none, leave it empty.{asked}"


def trainee_line(training: Training) -> str:
    """Who is training, and where their attempts go. It shows no code but the trainee's own."""
    kept_in = "your own training file" if training.uses_own_file else training.study.name
    if training.trainee is None:
        return f"New trainee. Attempts are kept in {kept_in}."
    if not training.code_is_known:
        return f"Going on as the latest trainee. Attempts are kept in {kept_in}."
    code = training.trainee.code
    return f"Your code is {code}. Keep it: your attempts are under it, in {kept_in}."


def missing_forgeries_remark(training: Training) -> Message:
    """Whether the trainee may give forgeries that the study lacks, if it lacks any."""
    if not training.study_lacks_forgeries:
        return Message()
    if training.trainee and training.trainee.is_good:
        code = training.trainee.code
        return Message(f"{code} is good enough to give forgeries that the study lacks.", "good")
    return Message(
        f"With a median closeness of {GOOD_CLOSENESS} over {ENROLMENT_K} attempts at one target, "
        "a trainee can give the forgeries that the study lacks."
    )


def hint(practice: Practice) -> Message:
    """The coach's hint about the last attempt, then any problem or the next stage."""
    if practice.is_judging:
        return Message("Comparing it with the target…")
    if practice.has_fragment:
        return Message(_FRAGMENT_HINT, "warn")
    feedback, lines = practice.feedback, []
    is_minor = feedback is not None and feedback.hint.is_minor
    if feedback and not practice.refused:
        opening = "Only a fine point is left. " if is_minor else ""
        if practice.joined:
            opening = f"Joined across your pause into one attempt. {opening}"
        lines.append(opening + feedback.hint.text)
    if practice.problem:
        return Message(" ".join([*lines, practice.problem]), "warn")
    if practice.outdated_attempts and not practice.marks:
        lines += [_FIRST_HINT, _OUTDATED_HINT]
    if stage := practice.suggested_stage:
        lines.append(f"When you are ready, press {STAGES.index(stage) + 1} for the next stage.")
    return Message(" ".join(lines) or _FIRST_HINT, "good" if is_minor else "plain")


def unsaved_remark(practice: Practice) -> Message:
    return Message(f"{practice.problem} Leave again to give the attempts up.", "bad")
