"""What a visit says: to the signer in the protocol's words, and to the operator in ours."""

from sigcap.capture.sheets import Sheet
from sigcap.flows.visit import Phase, Visit
from sigcap.study.records import Role, TakeRecord


def prompt(visit: Visit, sheet: Sheet | None = None) -> str:
    words, step = visit.study.protocol.prompts, visit.step
    if visit.paused or visit.unsaved:
        return words.paused
    if step is None:
        due = visit.study.overview.progress_of(visit.study.signers.get(visit.code)).due_back
        return f"{words.finished} {words.come_back.format(date=due) if due else ''}".strip()
    if visit.phase is Phase.WAITING:
        return words.next_forgery if step.target else words.next_genuine
    request = words.forgery if step.target else words.genuine
    parts = [words.redo] if visit.keepable else []
    if visit.phase is Phase.PRACTISING:
        parts.append(words.practice)
    else:
        parts.append(request.format(number=step.number, total=step.total))
    if sheet:
        frame = visit.frames_used % len(sheet)
        parts += [words.new_sheet] if visit.frames_used and not frame else []
        parts.append(words.paper_frame.format(number=frame + 1))
    return " · ".join(parts)


def heading(visit: Visit) -> str:
    parts = [visit.code]
    if step := visit.step:
        if visit.study.protocol.sessions > 1:
            parts.append(f"session {step.session}")
        kind = "forgeries" if step.target else "signatures"
        parts.append(f"{kind}, set {step.set_number} of {step.set_total}")
    return " · ".join(parts)


def name_of(take: TakeRecord, visit: Visit) -> str:
    """Such as "Signature 7" or "Forgery 2 of D0137"."""
    alike = [each.id for each in visit.takes if each.counts and each.target == take.target]
    number = alike.index(take.id) + 1
    return (
        f"Signature {number}" if take.role is Role.GENUINE else f"Forgery {number} of {take.target}"
    )
