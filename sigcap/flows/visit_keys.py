"""Which of the operator's keys are on offer at each moment of a visit."""

from enum import Enum

from sigcap.flows.visit import Phase, Visit


class VisitKey(Enum):
    """Each value is a caption and a key."""

    END_TAKE = "End take", "Space"
    REDO = "Redo", "R"
    JOIN = "Join", "J"
    SKIP = "Skip", "S"
    REPLAY = "Replay", "P"
    BEGIN = "Begin", "Enter"
    START_FORGING = "Start forging", "Enter"
    FINISH = "Finish", "Enter"

    LEAVE = "Leave for now", "L"
    END_VISIT = "End the visit", "E"
    SKIP_SET = "Skip set", "Shift+S"
    NEW_SHEET = "New sheet", "N"
    PRINT_TARGET = "Print target…", "T"
    OTHER_MONITOR = "Other monitor", "M"

    AGREE = "Redo it", "Y"
    OVERRULE = "Keep", "K"
    RESTORE = "Count it after all", "U"


_ENTER_KEYS = {
    Phase.WAITING: VisitKey.BEGIN,
    Phase.PRACTISING: VisitKey.START_FORGING,
    Phase.DONE: VisitKey.FINISH,
}


def keys_on_offer(visit: Visit, writing: bool) -> dict[VisitKey, bool]:
    """The keys to show, each with whether it works now. `writing`: a take is under way."""
    keys = _while_paused(visit) if visit.paused else _while_signing(visit, writing)
    if visit.unsaved:
        keys = dict.fromkeys(keys, False)
    if visit.query:
        keys[VisitKey.AGREE] = keys[VisitKey.OVERRULE] = True
    if visit.restorable:
        keys[VisitKey.RESTORE] = not writing  # Or its replacement is being written.
    return keys


def _while_signing(visit: Visit, writing: bool) -> dict[VisitKey, bool]:
    """During a take, Redo and Join end that take and then act on it."""
    signing = visit.phase is Phase.SIGNING
    keys = {
        VisitKey.END_TAKE: writing,
        VisitKey.REDO: signing if writing else visit.redoable is not None,
        VisitKey.JOIN: visit.last_take is not None if writing else visit.can_join,
        VisitKey.SKIP: signing and not writing,
    }
    if visit.may_replay:
        keys[VisitKey.REPLAY] = True
    if not signing:
        keys[_ENTER_KEYS[visit.phase]] = not writing
    return keys


def _while_paused(visit: Visit) -> dict[VisitKey, bool]:
    keys = {
        VisitKey.LEAVE: True,
        VisitKey.END_VISIT: True,
        VisitKey.SKIP_SET: visit.step is not None,
        VisitKey.OTHER_MONITOR: True,
    }
    if visit.sheet:
        keys[VisitKey.NEW_SHEET] = True
        if visit.signature_to_trace is not None:
            keys[VisitKey.PRINT_TARGET] = True
    return keys
