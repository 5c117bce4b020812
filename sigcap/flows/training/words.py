"""What forger training says to the trainee."""

from sigcap.corpus import ENROLMENT_K, ForgeryKind
from sigcap.engine.coach import GOOD_CLOSENESS
from sigcap.flows.messages import Message
from sigcap.flows.training.practice import STAGES, Practice
from sigcap.flows.training.state import Training
from sigcap.phrases import joined, phrase

STAGE_NAMES = {
    ForgeryKind.STILL: phrase("Still image"),
    ForgeryKind.REPLAY: phrase("Moving image"),
    ForgeryKind.TRACED: phrase("Tracing"),
}
STAGE_PROMPTS = {
    ForgeryKind.STILL: phrase("Look at the target, then write it here at a natural pace"),
    ForgeryKind.REPLAY: phrase("Watch the order and the rhythm, then write it here"),
    ForgeryKind.TRACED: phrase("Write over the target, in its rhythm"),
}
_FIRST_HINT = phrase("Write the signature on the pad. An attempt ends when the pen stays up.")
_OUTDATED_HINT = phrase(
    "Your earlier attempts were scored on an older scale, so the curve starts afresh."
)
# The check cannot tell a part of the target from another signature that has less ink.
_FRAGMENT_HINT = phrase(
    "No score yet: this seems to be only part of the target, or another signature. Carry on, "
    "or press R and write the target again. K scores it as it is."
)


def who_hint(training: Training) -> str:
    return joined(
        phrase("Type your code to go on from where you were. If you have none, leave it empty."),
        "" if training.uses_own_file else phrase("Newcomers are asked for their consent first."),
    )


def trainee_line(training: Training) -> str:
    """Who is training, and where their attempts go. It shows no code but the trainee's own."""
    file = phrase("your own training file") if training.uses_own_file else training.study.name
    if training.trainee is None:
        return phrase("New trainee. Attempts are kept in {file}.", file=file)
    if not training.code_is_known:
        return phrase("Going on as the latest trainee. Attempts are kept in {file}.", file=file)
    return phrase(
        "Your code is {code}. Keep it: your attempts are under it, in {file}.",
        code=training.trainee.code,
        file=file,
    )


def missing_forgeries_remark(training: Training) -> Message:
    """Whether the trainee may give forgeries that the study lacks, if it lacks any."""
    if not training.study_lacks_forgeries:
        return Message()
    if training.trainee and training.trainee.is_good:
        code = training.trainee.code
        return Message(
            phrase("{code} is good enough to give forgeries that the study lacks.", code=code),
            "good",
        )
    return Message(
        phrase(
            "With a median closeness of {closeness} over {attempts} attempts at one target, "
            "a trainee can give the forgeries that the study lacks.",
            closeness=GOOD_CLOSENESS,
            attempts=ENROLMENT_K,
        )
    )


def hint(practice: Practice) -> Message:
    """The coach's hint about the last attempt, then any problem or the next stage."""
    if practice.is_judging:
        return Message(phrase("Comparing it with the target…"))
    if practice.has_fragment:
        return Message(_FRAGMENT_HINT, "warn")
    feedback, lines = practice.feedback, []
    is_minor = feedback is not None and feedback.hint.is_minor
    if feedback and not practice.refused:
        lines = [
            phrase("Joined across your pause into one attempt.") if practice.joined else "",
            phrase("Only a fine point is left.") if is_minor else "",
            feedback.hint.text,
        ]
    if practice.problem:
        return Message(joined(*lines, practice.problem), "warn")
    if practice.outdated_attempts and not practice.curve:
        lines += [_FIRST_HINT, _OUTDATED_HINT]
    if stage := practice.suggested_stage:
        lines.append(
            phrase(
                "When you are ready, press {key} for the next stage.", key=STAGES.index(stage) + 1
            )
        )
    return Message(joined(*lines) or _FIRST_HINT, "good" if is_minor else "plain")


def unsaved_remark(practice: Practice) -> Message:
    return Message(joined(practice.problem, phrase("Leave again to give the attempts up.")), "bad")
