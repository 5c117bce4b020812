"""What a visit says: to the signer in the protocol's words, and to the operator in sigcap's.

The signer may be looking at any of it, so none of it gives another person's code.
"""

from sigcap.findings import faults
from sigcap.flows.messages import Message
from sigcap.flows.signer_language import SignerLanguage
from sigcap.flows.slip import request_to_return
from sigcap.flows.visit import Visit
from sigcap.flows.visit_exit import ExitState
from sigcap.flows.visit_state import Phase
from sigcap.flows.visit_takes import UNASKED, WRITTEN_EARLY
from sigcap.flows.visit_undo import VisitAction
from sigcap.phrases import joined, phrase, stored
from sigcap.study.records import Role, Status, TakeRecord

PANEL_HIDDEN = phrase("This protocol shows results when the visit is done.")
CANNOT_CLOSE = Message("A take is not saved yet, and closing now would lose it.", "bad")
EXIT_MESSAGES = {
    ExitState.CHECKING: Message("Checking the last takes…"),
    ExitState.CHECKS_FAILED: Message(
        "The takes are saved, but some could not be checked. Try again, or pause and leave for "
        "now: they are checked when the visit resumes.",
        "warn",
    ),
    ExitState.QUERY_OPEN: Message("Answer the query first: Y or K.", "warn"),
    ExitState.OVER: Message(),
}
_DONE = {
    VisitAction.BEGIN_SET: "The set has begun.",
    VisitAction.END_PRACTICE: "The practice is over: takes count from now on.",
    VisitAction.SKIP: "Skipped.",
    VisitAction.REDO: "The take is set aside, and will be asked for again.",
    VisitAction.KEEP: "The take is kept.",
    VisitAction.COUNT: "The take counts.",
    VisitAction.JOIN: "The take is joined to the one before it, across the pause.",
}


def prompt(visit: Visit, signer_language: SignerLanguage | None = None) -> str:
    """What the signer is asked to do. It asks for writing only while that will be used.

    It is in their language, unless another `signer_language` is given.
    """
    signer_language = signer_language or visit.signer_language
    words, step = signer_language.protocol.prompts, visit.step
    if visit.paused or visit.unsaved:
        return words.paused
    if visit.queries and not visit.invites_writing:
        return words.wait
    if step is None:
        return words.finished
    if visit.phase is Phase.WAITING:
        return words.wait
    last = visit.shown_takes[-1] if visit.shown_takes else None
    is_repeat = last and last.status is Status.REDONE and last.is_like(step)
    phrases = [words.redo] if is_repeat and last and not _was_unasked(last) else []
    if visit.phase is Phase.PRACTISING:
        phrases.append(words.practice)
    else:
        request = words.forgery if step.target else words.genuine
        if step.task:
            request = signer_language.protocol.tasks[step.task].prompt
        phrases.append(request.format(number=step.number, total=step.total))
    if visit.sheet:
        frame = visit.frames_used % len(visit.sheet)
        if visit.paper.needs_new_sheet(visit.sheet):
            phrases.append(words.new_sheet)
        phrases.append(words.paper_frame.format(number=frame + 1))
    return "\n".join(phrases)


def hint(visit: Visit) -> str:
    """The smaller line under the prompt: what comes next, and how the signer goes on to it."""
    words, step = visit.signer_language.protocol.prompts, visit.step
    if step is None and not (visit.paused or visit.unsaved or visit.queries):
        return request_to_return(visit.study, visit.code, visit.signer_language.language)
    if step is None or not visit.may_proceed:
        return ""
    if visit.phase is Phase.PRACTISING:
        return words.gesture_practice if visit.accepts_gesture else ""
    coming = words.next_forgery if step.target else words.next_genuine
    if step.task:
        coming = words.next_task
    return f"{coming}\n\n{words.gesture}" if visit.accepts_gesture else coming


def heading(visit: Visit) -> str:
    phrases = [visit.code]
    if step := visit.step:
        if visit.protocol.sessions > 1:
            phrases.append(f"session {step.session}")
        kind = step.task or ("forgeries" if step.target else "signatures")
        if visit.phase is Phase.WAITING:
            kind = f"next: {kind}"
        phrases.append(f"{kind}, set {step.set_number} of {step.set_total}")
    return " · ".join(phrases)


def panel_caption(visit: Visit) -> str:
    return (
        phrase("This signer")
        if visit.panel_writer == visit.code
        else phrase("The signature being imitated")
    )


def take_name(take: TakeRecord, visit: Visit) -> str:
    """The caption of a take's thumbnail, by which every message calls it too."""
    if take.counts:
        kind = take.task or ("forgery" if take.target else "signature")
        return f"{kind.capitalize()} {visit.number_of(take)}"
    return "Practice" if take.status is Status.KEPT else "Not counted"


def query_heading(visit: Visit) -> str:
    """Such as "Query 1 of 2: Signature 7"."""
    if not (queries := visit.queries):
        return ""
    which = f"Query 1 of {len(queries)}" if len(queries) > 1 else "Query"
    return f"{which}: {take_name(queries[0][0], visit)}"


def comparison_caption(take: TakeRecord) -> str:
    """What `Visit.compared_with` is."""
    return "The original" if take.target else "Their usual signature"


def undo_caption(visit: Visit) -> str:
    return f"Undo {visit.undoable.value}" if visit.undoable else "Undo"


def status_message(visit: Visit) -> Message:
    """What was last done, or else what became of the selected take. A fault's tone is "bad"."""
    if visit.unsaved:
        return Message()
    if visit.exit_state:
        return EXIT_MESSAGES[visit.exit_state]
    if last := visit.last_action:
        text = f"Undone: {last.action.value}." if last.undone else _DONE[last.action]
        if last.replaced_take:
            text += " The set was full, so its last take is set aside."
        return Message(text if last.undone else f"{text} U undoes it.")
    take = visit.selected
    if take is None:
        return Message()
    if take.awaits_answer:
        return Message(f"{take_name(take, visit)} is saved, with a query.")
    if _was_unasked(take):
        kind = "a signature" if visit.role_if_counted(take) is Role.GENUINE else "a forgery"
        kind = f"a take of {take.task}" if take.task else kind
        return Message(
            f"Saved but not counted: it was {take.reason}. C counts it as {kind}.", "bad"
        )
    if take.status is Status.REDONE:
        why = [fault.message for fault in faults(take.findings)]
        return Message(" ".join(["Not counted.", *why]), "bad" if why else "plain")
    if take.role is Role.PRACTICE:
        advice = visit.practice_advice if visit.shows_panel else ""  # It is feedback too.
        return Message(f"Practice: not counted. {advice}".strip(), "plain" if advice else "good")
    return Message(f"{take_name(take, visit)} is saved.", "good")


def notes(visit: Visit) -> list[str]:
    """What the checks noted about the selected take. None of it needs an answer."""
    if (take := visit.selected) is None or take.status is not Status.KEPT:
        return []
    is_practice = take.role is Role.PRACTICE  # Its queries are not asked, and make good advice.
    return [found.message for found in take.findings if is_practice or not found.redo]


def advice_to_signer(visit: Visit) -> str:
    """The status line's faults, notes and advice, for a signer who can see but not read them."""
    take = visit.selected
    if take is None or visit.on_other_monitor or visit.signer_language.language.is_english:
        return ""
    if take.status is Status.REDONE:
        why = (stored(fault.message) for fault in faults(take.findings))
        return joined(phrase("Not counted."), *why)
    advice = visit.practice_advice if visit.shows_panel else ""
    return joined(advice, *map(stored, notes(visit)))


def station_message(visit: Visit) -> Message:
    """What is wrong with the pen or, while no take needs attention, with the calibration."""
    if visit.pen_problem:
        return Message(visit.pen_problem, "bad")
    if visit.queries or status_message(visit).tone == "bad":
        return Message()
    return Message(visit.calibration_problem, "warn")


def unsaved_message(visit: Visit) -> Message:
    if not visit.unsaved:
        return Message()
    held = "The take is held in memory, and saving is tried again every few seconds."
    return Message(f"{visit.save_error} {held}", "bad")


def _was_unasked(take: TakeRecord) -> bool:
    return take.reason in (UNASKED, WRITTEN_EARLY)
