"""What a visit says: to the signer in the protocol's words, and to the operator in sigcap's."""

from sigcap.findings import Severity
from sigcap.flows.messages import Message
from sigcap.flows.visit import ExitState, Phase, Visit
from sigcap.study.records import Role, TakeRecord

PANEL_HIDDEN = "This protocol shows results when the visit is done."
CANNOT_CLOSE = Message("A take is not saved yet, and closing now would lose it.", "bad")
EXIT_REMARKS = {
    ExitState.CHECKING: Message("Checking the last takes…"),
    ExitState.CHECKS_FAILED: Message(
        "The takes are saved, but some could not be checked. Try again, or pause and leave for "
        "now: they are checked when the visit resumes.",
        "warn",
    ),
    ExitState.QUERY_OPEN: Message("Decide about the take in question first: Y or K.", "warn"),
    ExitState.OVER: Message(),
}


def prompt(visit: Visit) -> str:
    """What the signer is asked to do."""
    words, step = visit.study.protocol.prompts, visit.step
    if not visit.records_pen:
        return words.paused
    if step is None:
        due = visit.study.overview.progress_of(visit.study.signers.get(visit.code)).due_back
        come_back = words.come_back.format(date=due) if due else ""
        return f"{words.finished} {come_back}".strip()
    if visit.phase is Phase.WAITING:
        return words.next_forgery if step.target else words.next_genuine
    phrases = [words.redo] if visit.restorable else []
    if visit.phase is Phase.PRACTISING:
        phrases.append(words.practice)
    else:
        request = words.forgery if step.target else words.genuine
        phrases.append(request.format(number=step.number, total=step.total))
    if visit.sheet:
        frame = visit.frames_used % len(visit.sheet)
        if visit.frames_used and frame == 0:
            phrases.append(words.new_sheet)
        phrases.append(words.paper_frame.format(number=frame + 1))
    return " · ".join(phrases)


def heading(visit: Visit) -> str:
    phrases = [visit.code]
    if step := visit.step:
        if visit.study.protocol.sessions > 1:
            phrases.append(f"session {step.session}")
        kind = "forgeries" if step.target else "signatures"
        phrases.append(f"{kind}, set {step.set_number} of {step.set_total}")
    return " · ".join(phrases)


def panel_caption(visit: Visit) -> str:
    whose = "This signer" if visit.panel_writer == visit.code else "The target, not the forger"
    return f"{whose}: {visit.panel_writer}"


def query_remark(visit: Visit) -> Message:
    if (take := visit.query) is None:
        return Message()
    reasons = " ".join(finding.message for finding in take.findings if finding.redo)
    return Message(f"{take_name(take, visit)}. {reasons}", "warn")


def take_remark(visit: Visit) -> Message:
    """What became of the last take."""
    if visit.wrote_unasked:
        join = " If it belongs to the last take, join them (J)." if visit.can_join else ""
        return Message(f"That was not recorded: no take was being asked for.{join}", "warn")
    take = visit.last_take
    if take is None or visit.unsaved:
        return Message()
    if visit.restorable:
        faults = [found.message for found in take.findings if found.severity is Severity.FAULT]
        return Message(" ".join(["Not counted.", *faults]), "bad" if faults else "plain")
    if notes := [finding.message for finding in take.findings if not finding.redo]:
        return Message("\n".join(notes), "warn")
    if visit.query:
        return Message()
    return Message("Practice: not counted." if take.role is Role.PRACTICE else "Saved.", "good")


def calibration_remark(visit: Visit) -> Message:
    """Why the tablet is not calibrated, unless a take needs the operator's attention."""
    if visit.query or visit.restorable or take_remark(visit).tone == "warn":
        return Message()
    return Message(visit.calibration_problem, "warn")


def unsaved_remark(visit: Visit) -> Message:
    if not visit.unsaved:
        return Message()
    held = "The take is held in memory, and saving is tried again every few seconds."
    return Message(f"{visit.save_error} {held}", "bad")


def take_name(take: TakeRecord, visit: Visit) -> str:
    """Such as "Signature 7" or "Forgery 2 of D0137"."""
    same_kind = [other.id for other in visit.takes if other.counts and other.target == take.target]
    number = same_kind.index(take.id) + 1
    if take.role is Role.GENUINE:
        return f"Signature {number}"
    return f"Forgery {number} of {take.target}"
