"""One undo for everything that an operator does in a visit.

No action has an inverse of its own. The visit's takes and skips are read before and after it, and
undoing puts back whatever differs.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum

from sigcap.study.records import JOIN_UNDONE, Role, Step, TakeRecord
from sigcap.study.schedule import Skip
from sigcap.study.study import Study


class VisitAction(Enum):
    """Each value completes "Undo ..."."""

    BEGIN_SET = "the start of the set"
    END_PRACTICE = "the end of the practice"
    SKIP = "the skip"
    REDO = "the redo"
    KEEP = "keeping it"
    COUNT = "counting it"
    JOIN = "the join"


_STEPS_OF_A_SET = VisitAction.BEGIN_SET, VisitAction.END_PRACTICE


@dataclass(frozen=True, slots=True)
class VisitChange:
    """What one action changed."""

    action: VisitAction
    step: Step | None  # What was being asked for,
    shown_step: Step | None  # and the set that was on show.
    earlier_takes: list[TakeRecord] = field(default_factory=list)  # As they were before.
    added_takes: list[str] = field(default_factory=list)
    added_skips: list[Skip] = field(default_factory=list)

    def can_be_undone_at(self, step: Step | None) -> bool:
        """What concerns only a set's start or its practice cannot be undone once it is over."""
        is_of_practice = all(take.role is Role.PRACTICE for take in self.earlier_takes)
        joined_practice = self.action is VisitAction.JOIN and is_of_practice and self.step
        if not joined_practice and self.action not in _STEPS_OF_A_SET:
            return True
        return step is not None and step.is_in_set_of(self.step)


class UndoHistory:
    def __init__(self, study: Study, code: str, step: Step | None) -> None:
        """The skips of an interrupted visit can still be undone when it resumes at `step`."""
        self._study, self._code = study, code
        self._changes = [
            VisitChange(
                VisitAction.SKIP if skip.takes else VisitAction.END_PRACTICE,
                step if step and step.target == skip.target else None,
                None,
                added_skips=[skip],
            )
            for skip in study.schedule.skips(code)
        ]

    def latest(self, step: Step | None) -> VisitChange | None:
        """What `undo` would undo while `step` is being asked for.

        It reaches back over no finished set: nobody remembers what they did before one.
        """
        for change in reversed(self._changes):
            if change.can_be_undone_at(step):
                return change
            if change.action is VisitAction.BEGIN_SET:
                break
        return None

    @contextmanager
    def recording(
        self, action: VisitAction, step: Step | None, shown_step: Step | None
    ) -> Iterator[VisitChange]:
        """Do the block as one transaction that can be undone. The change is filled in after it."""
        study, change = self._study, VisitChange(action, step, shown_step)
        with study.transaction():
            takes = {take.id: take for take in study.takes.by(self._code)}
            skips = study.schedule.skips(self._code)
            yield change
            for take in study.takes.by(self._code):
                if take.id not in takes:
                    change.added_takes.append(take.id)
                elif take != takes[take.id]:
                    change.earlier_takes.append(takes[take.id])
            skips_now = study.schedule.skips(self._code)
            change.added_skips.extend(skip for skip in skips_now if skip not in skips)
        self._changes.append(change)

    def undo(self, change: VisitChange) -> None:
        study = self._study
        with study.transaction():
            for take_id in change.added_takes:  # Only a join adds one. None is ever deleted.
                study.takes.exclude(take_id, JOIN_UNDONE)
            for take in change.earlier_takes:
                study.takes.revert(take)
            for skip in change.added_skips:
                study.schedule.undo_skip(skip)
        self._changes.remove(change)
