"""Which of the operator's keys are on offer at each moment of a visit."""

from enum import Enum

from sigcap.flows.visit import Visit
from sigcap.flows.visit_state import Phase


class VisitKey(Enum):
    """Each value is a caption and a key."""

    END_TAKE = "End take", "Space"
    SKIP = "Skip", "S"
    UNDO = "Undo", "U"
    REPLAY = "Replay", "P"
    BEGIN = "Begin", "Enter"
    START_FORGING = "Start forging", "Enter"
    FINISH_WITH_SLIP = "Finish, with the slip", "Enter"
    FINISH_WITHOUT_SLIP = "No slip", "F"

    # For the selected take
    EARLIER = "Earlier take", "Left"
    LATER = "Later take", "Right"
    REDO = "Redo", "R"
    COUNT = "Count it", "C"
    JOIN = "Join", "J"

    # For the first query
    AGREE = "Redo it", "Y"
    OVERRULE = "Keep", "K"

    # While paused
    LEAVE = "Leave for now", "L"
    END_VISIT = "End the visit", "E"
    SKIP_SET = "Skip set", "Shift+S"
    NEW_SHEET = "New sheet", "N"
    PRINT_TARGET = "Print target…", "T"
    OTHER_MONITOR = "Other monitor", "M"


def keys_on_offer(visit: Visit, writing: bool) -> dict[VisitKey, bool]:
    """The keys to show, each with whether it works now. `writing`: a take is under way.

    Redo, Join and Enter end a take that is under way, and then act.
    """
    if visit.unsaved:
        return {}
    keys = _while_paused(visit) if visit.paused else _while_signing(visit, writing)
    keys[VisitKey.UNDO] = visit.undoable is not None and not writing
    keys[VisitKey.EARLIER] = keys[VisitKey.LATER] = bool(visit.shown_takes) and not writing
    if visit.countable and not writing:
        keys[VisitKey.COUNT] = True
    else:
        asks_for_take = visit.phase is Phase.SIGNING and visit.invites_writing
        keys[VisitKey.REDO] = asks_for_take if writing else visit.redoable is not None
    keys[VisitKey.JOIN] = (visit.selected if writing else visit.joinable) is not None
    if visit.queries:
        keys[VisitKey.AGREE] = keys[VisitKey.OVERRULE] = True
    return keys


def _while_signing(visit: Visit, writing: bool) -> dict[VisitKey, bool]:
    keys = {VisitKey.END_TAKE: writing, VisitKey.SKIP: visit.phase is Phase.SIGNING and not writing}
    if visit.may_replay:
        keys[VisitKey.REPLAY] = True
    if visit.phase is Phase.WAITING:
        keys[VisitKey.BEGIN] = visit.may_proceed
    elif visit.phase is Phase.PRACTISING:
        keys[VisitKey.START_FORGING] = visit.may_proceed
    elif visit.phase is Phase.DONE:
        keys[VisitKey.FINISH_WITH_SLIP] = keys[VisitKey.FINISH_WITHOUT_SLIP] = True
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
