"""One person's sitting: what is asked of them next, and what becomes of each take."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto

from sigcap.capture.derive import join
from sigcap.capture.samples import Capture
from sigcap.engine.checks import check_capture
from sigcap.errors import SigcapError
from sigcap.flows.jobs import Runner
from sigcap.flows.live_checks import LiveChecks
from sigcap.signature import Signature
from sigcap.study.records import Draft, OperatorAnswer, Role, Status, Step, TakeRecord
from sigcap.study.storage.connection import StorageError
from sigcap.study.storage.store import new_id
from sigcap.study.study import Study


class Phase(Enum):
    WAITING = auto()  # Between two sets, for a key.
    PRACTISING = auto()
    SIGNING = auto()
    DONE = auto()


@dataclass(frozen=True, slots=True)
class _Piece:
    """What the pen last wrote. It has no draft if nothing was being asked for."""

    capture: Capture
    draft: Draft | None


class Visit:
    """Where the protocol stands is read from the study, so a new Visit resumes an old one."""

    def __init__(
        self, study: Study, code: str, run: Runner, changed: Callable[[], None], early: bool = False
    ) -> None:
        """`changed` is called when the engine's answer alters what there is to show."""
        self.study, self.code = study, code
        self.live = LiveChecks(study, code, run, self._assessed)
        self.paused = False
        self.feedback_visible = study.protocol.show_feedback
        self.replays = 0
        self.frames_used = 0
        self.unsaved: list[Draft] = []
        self.save_error = ""
        self._changed = changed
        self._pieces: list[_Piece] = []
        self._last_id: str | None = None
        study.schedule.begin_visit(code, early=early)
        self._read_position()
        self.phase = self._opening_phase()
        self.last_step = self.step  # The one whose set is on show.
        self._writing_for = self.step, self.phase

    def start(self) -> None:
        """Fill the live panel. This also checks the takes of an interrupted visit again."""
        self.live.check_again()
        self.live.assess_signer()
        self._assess_target()

    # What the pen does

    def pen_started(self) -> None:
        """A take belongs to what was asked when it began, whatever is decided meanwhile."""
        self._writing_for = self.step, self.phase

    def pen_finished(self, capture: Capture) -> None:
        step, phase = self._writing_for
        draft = None
        if step and phase in (Phase.SIGNING, Phase.PRACTISING):
            draft = Draft(
                step,
                capture,
                check_capture(capture),
                practice=phase is Phase.PRACTISING,
                feedback_visible=self.feedback_visible,
                paper_frame=self.frames_used + 1 if self.study.protocol.paper else None,
                replays=self.replays,
            )
            self._save(draft)
        self._last_id = draft.id if draft else None
        self.frames_used += 1
        self._pieces = [*self._pieces[-1:], _Piece(capture, draft)]

    # What the operator does

    def proceed(self) -> None:
        """Begin the next set, or end the practice."""
        if self.phase is Phase.WAITING:
            self.phase, self.last_step = self._opening_phase(), self.step
            self.replays = 0
            self._assess_target()
        elif self.phase is Phase.PRACTISING:
            self.phase = Phase.SIGNING
        self._forget_last()

    def redo(self) -> None:
        if take := self.redoable:
            if take.awaits_answer:
                self.answer(take, OperatorAnswer.AGREED)
            else:
                self._amend(self.study.takes.redo(take.id, "operator's choice"))
                self._last_id = take.id

    def answer(self, take: TakeRecord, answer: OperatorAnswer) -> None:
        if answer is OperatorAnswer.AGREED and take in self.set_takes:
            self._last_id = take.id
        self._amend(self.study.takes.answer(take.id, answer))

    def keep_last(self) -> None:
        """Let the last take count after all, against a fault or a redo."""
        if take := self.keepable:
            self._amend(self.study.takes.restore(take.id))

    def join_last_two(self) -> Capture | None:
        """Make one take of two that a long pause parted."""
        if not self.can_join:
            return None
        first, second = self._pieces
        assert first.draft
        whole = join(first.capture.recording, second.capture.recording)
        parts = tuple(piece.draft.id for piece in self._pieces if piece.draft)
        draft = replace(
            first.draft, pen=whole, findings=check_capture(whole), joins=parts, id=new_id()
        )
        self._save(draft)
        self._pieces, self._last_id = [_Piece(whole, draft)], draft.id
        return whole

    def skip(self, *, whole_set: bool = False) -> None:
        if self.step:
            self.study.schedule.skip(self.step, whole_set=whole_set)
            self._forget_last()
            self._advance()

    def save_held_takes(self) -> None:
        """Try to write what is held. While the disk refuses, it stays held."""
        try:
            while self.unsaved:
                self._amend(self.study.takes.save(self.unsaved[0]))
                del self.unsaved[0]
        except StorageError as error:
            self.save_error = str(error)
        except SigcapError:
            del self.unsaved[0]  # Refused on principle, as a mouse is: retrying cannot help.
            raise

    def end(self) -> None:
        """The person goes home, done or not."""
        self.study.schedule.end_visit(self.code)

    # What there is to show

    @property
    def subject(self) -> str:
        """Whose signature the set on show is of."""
        if self.phase is Phase.DONE and not self.study.protocol.show_feedback:
            return self.code  # What was kept from them until now.
        return (self.last_step and self.last_step.target) or self.code

    @property
    def target_signature(self) -> Signature | None:
        imitating = self.phase in (Phase.PRACTISING, Phase.SIGNING)
        shown = self.step.shown if self.step and imitating else None
        return self.live.signature(shown) if shown else None

    @property
    def may_replay(self) -> bool:
        return self.study.protocol.forger_sees != "still" and self.target_signature is not None

    @property
    def last_take(self) -> TakeRecord | None:
        """The take of this set that was last written or set aside."""
        return next((take for take in self.takes if take.id == self._last_id), None)

    @property
    def wrote_unasked(self) -> bool:
        return bool(self._pieces) and self._last_id is None

    @property
    def question(self) -> TakeRecord | None:
        return next((take for take in self.takes if take.awaits_answer), None)

    @property
    def redoable(self) -> TakeRecord | None:
        """None once the last take has been set aside: the one before it is not to blame."""
        if self.phase is Phase.PRACTISING or self.keepable or not self.set_takes:
            return None
        return self.set_takes[-1]

    @property
    def keepable(self) -> TakeRecord | None:
        take = self.last_take
        return (
            take
            if take and take.status is Status.REDONE and take.role is not Role.PRACTICE
            else None
        )

    @property
    def can_join(self) -> bool:
        return len(self._pieces) == 2 and self._pieces[0].draft is not None and not self.unsaved

    @property
    def set_takes(self) -> list[TakeRecord]:
        """The counted takes of the set on show."""
        step = self.last_step
        if step is None:
            return []
        takes = [take for take in self.takes if take.counts and take.target == step.target]
        if step.target:
            return takes
        parts = [part for part in self.sets if part.role is Role.GENUINE]
        before = sum(part.done for part in parts[: step.set_number - 1])
        in_session = [take for take in takes if take.session == step.session]
        return in_session[before : before + parts[step.set_number - 1].done]

    def _save(self, draft: Draft) -> None:
        self.unsaved.append(draft)
        self.save_held_takes()

    def _forget_last(self) -> None:
        self._pieces, self._last_id = [], None

    def _amend(self, take: TakeRecord) -> None:
        self._assess(take)  # First, so that the engine works while the screen moves on.
        self._advance()

    def _assess(self, take: TakeRecord) -> None:
        if take.target:
            attempt = take.id if take.status is Status.KEPT else None
            self.live.assess_target(take.target, attempt, self.takes)
        else:
            self.live.assess_signer()

    def _read_position(self) -> None:
        self.takes = self.study.takes.by(self.code)
        self.step = self.study.schedule.advance(self.code)
        self.sets = self.study.schedule.sets(self.code)

    def _advance(self) -> None:
        self._read_position()
        step = self.step
        if step is None:
            self.phase = Phase.DONE
        elif self.last_step is None or _set_of(step) != _set_of(self.last_step):
            self.phase = Phase.WAITING
        elif self.phase is not Phase.PRACTISING:
            self.phase = Phase.SIGNING

    def _assessed(self, flagged: list[TakeRecord]) -> None:
        by_id = {take.id: take for take in flagged}
        self.takes = [by_id.get(take.id, take) for take in self.takes]
        self._changed()

    def _assess_target(self) -> None:
        if self.step and self.step.target:
            self.live.assess_target(self.step.target, None, self.takes)

    def _opening_phase(self) -> Phase:
        if self.step is None:
            return Phase.DONE
        return Phase.PRACTISING if self.step.target else Phase.SIGNING


def _set_of(step: Step) -> tuple[str | None, int]:
    return step.target, 0 if step.target else step.set_number
