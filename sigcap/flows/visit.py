"""One signer's visit: what is asked of them next, and what becomes of each take.

`Visit` has a method for each thing that can happen, and read-only properties for what follows.
`visit_words` turns that state into text, `visit_keys` into the keys on offer, and `live_checks`
has each take checked in the background.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from sigcap.capture.calibration import why_uncalibrated
from sigcap.capture.derive import join
from sigcap.capture.samples import Capture
from sigcap.engine.checks import check_capture
from sigcap.errors import SigcapError
from sigcap.flows.jobs import Runner
from sigcap.flows.live_checks import LiveChecks
from sigcap.signature import Signature
from sigcap.study.errors import StorageError
from sigcap.study.records import Draft, OperatorAnswer, Role, Status, Step, TakeRecord, new_id
from sigcap.study.schedule import SetProgress
from sigcap.study.study import Study


class Phase(Enum):
    WAITING = auto()  # Between two sets, for a key.
    PRACTISING = auto()  # Before a set of forgeries. These takes do not count.
    SIGNING = auto()
    DONE = auto()


class TakeOutcome(Enum):
    KEPT = auto()
    ENDED_SET = auto()
    NOT_KEPT = auto()  # It has a fault, could not be saved, or was not asked for.


class ExitState(Enum):
    """What has come of the operator's request to leave or end the visit."""

    CHECKING = auto()  # The signer stays until their last takes have been checked.
    CHECKS_FAILED = auto()
    QUERY_OPEN = auto()
    OVER = auto()


class Visit:
    """Progress is read from the study, so a new Visit resumes an interrupted one."""

    def __init__(
        self,
        study: Study,
        code: str,
        run: Runner,
        checked: Callable[[bool], None],
        early: bool = False,
    ) -> None:
        """`checked` is called after each background check, with whether a new query is open.

        `early` begins the signer's next session before it is due.
        """
        protocol = study.protocol
        self.study, self.code = study, code
        self.live = LiveChecks(study, code, run, self._check_finished)
        self.sheet = protocol.sheet if protocol.paper else None
        self._checked = checked
        self._paused = False
        self._on_other_monitor = False
        self._calibration_problem = ""
        self._replays = 0
        self._frames_used = 0
        self._unsaved: list[Draft] = []
        self._save_error = ""
        self._last_two: list[_Written] = []
        self._last_take_id: str | None = None
        self._announced_query_id: str | None = None
        self._exit_state: ExitState | None = None
        self._exit_ends_visit = False
        study.schedule.begin_visit(code, early=early)
        self._advance_schedule()
        self._phase = self._first_phase_of_set()
        self._shown_step = self._step
        self._asked_at_pen_down = self._step, self._phase

    def start(self) -> None:
        """Have the profiles made, and the takes of an interrupted visit checked again."""
        self.live.check_again()
        self.live.assess_signer()
        self._profile_target()

    # What happens at the pad

    def pen_started(self) -> None:
        """A take belongs to what was asked when it began, whatever is decided meanwhile."""
        self._cancel_exit()
        self._asked_at_pen_down = self._step, self._phase

    def pen_finished(self, capture: Capture, frame: int | None = None) -> TakeOutcome:
        """Save a take. On paper, `frame` is the index of the frame in which it was written."""
        self._cancel_exit()
        if self.sheet and frame is not None:
            self._frames_used = frame
        phase_before = self._phase
        if draft := self._draft_of(capture):
            self._save(draft)
        self._last_take_id = draft.id if draft else None
        self._last_two = [*self._last_two[-1:], _Written(capture, draft)]
        if self.sheet:
            self._frames_used += 1
        if draft is None or self._unsaved or self.restorable:
            return TakeOutcome.NOT_KEPT
        return TakeOutcome.KEPT if self._phase is phase_before else TakeOutcome.ENDED_SET

    def pen_changed(self, pen: str | None, screens: str) -> None:
        """Note which pen is in use on which monitors. None is the mouse."""
        self._calibration_problem = "" if pen is None else why_uncalibrated(screens, pen)

    def replay_shown(self) -> None:
        self._replays += 1

    def signer_view_moved(self, to_other_monitor: bool) -> None:
        self._on_other_monitor = to_other_monitor

    # What the operator does

    def proceed(self) -> None:
        """Begin the next set, or end the practice."""
        self._cancel_exit()
        if self._phase is Phase.WAITING:
            self._phase, self._shown_step = self._first_phase_of_set(), self._step
            self._replays = 0
            self._profile_target()
        elif self._phase is Phase.PRACTISING:
            self._phase = Phase.SIGNING
        self._forget_last_takes()

    def redo(self) -> None:
        """Set the last counted take aside, and ask for it again."""
        self._cancel_exit()
        take = self.redoable
        if take is None or self._unsaved:  # With a take unsaved, it would hit the one before.
            return
        if take.awaits_answer:
            self._answer(take, OperatorAnswer.AGREED)
        else:
            self._take_changed(self.study.takes.redo(take.id, "operator's choice"))
            self._last_take_id = take.id

    def answer(self, answer: OperatorAnswer) -> None:
        """Answer the open query."""
        self._cancel_exit()
        if take := self.query:
            self._answer(take, answer)

    def restore_last(self) -> None:
        """Let the last take count after all, despite a fault or a redo."""
        self._cancel_exit()
        if take := self.restorable:
            self._take_changed(self.study.takes.restore(take.id))

    def join_last_two(self) -> Capture | None:
        """Make one take of two that a long pause split, and return it."""
        self._cancel_exit()
        if not self.can_join:
            return None
        first, second = self._last_two
        assert first.draft
        whole = join(first.capture.recording, second.capture.recording)
        half_ids = tuple(half.draft.id for half in self._last_two if half.draft)
        draft = replace(
            first.draft, pen=whole, findings=check_capture(whole), joins=half_ids, id=new_id()
        )
        self._save(draft)
        self._last_two, self._last_take_id = [_Written(whole, draft)], draft.id
        return whole

    def skip(self, *, whole_set: bool = False) -> None:
        self._cancel_exit()
        if self._step:
            self.study.schedule.skip(self._step, whole_set=whole_set)
            self._forget_last_takes()
            self._advance()

    def pause(self) -> None:
        self._cancel_exit()
        self._paused = True

    def resume(self) -> None:
        self._cancel_exit()
        self._paused = False

    def new_sheet(self) -> None:
        """Leave the rest of this sheet of paper blank."""
        self._cancel_exit()
        if self.sheet:
            self._frames_used += -self._frames_used % len(self.sheet)

    def save_held_takes(self) -> None:
        """Try again to write the unsaved takes. While the disk refuses, they stay in memory."""
        self._cancel_exit()
        try:
            while self._unsaved:
                self._take_changed(self.study.takes.save(self._unsaved[0]))
                del self._unsaved[0]
        except StorageError as error:
            self._save_error = str(error)
        except SigcapError:
            del self._unsaved[0]  # The study forbids it, as it may a mouse: retrying cannot help.
            raise

    def continue_in(self, path: Path) -> str:
        """Go on in a copy of a study that can no longer be written. Returns what to tell."""
        return self.study.continue_in(path)

    def leave(self) -> None:
        """Ask to leave the visit open, to be resumed later. `exit_state` has the answer."""
        self._request_exit(end_visit=False)

    def end(self) -> None:
        """Ask to end the visit, done or not. `exit_state` has the answer."""
        if self.live.has_failed and not self.live.is_busy:
            self.start()
        self._request_exit(end_visit=True)

    # Where the visit stands

    @property
    def phase(self) -> Phase:
        return self._phase

    @property
    def step(self) -> Step | None:
        """The take that the protocol asks for next."""
        return self._step

    @property
    def shown_step(self) -> Step | None:
        """A step of the set on show. Between two sets, that is the one just finished."""
        return self._shown_step

    @property
    def sets(self) -> Sequence[SetProgress]:
        return self._sets

    @property
    def paused(self) -> bool:
        return self._paused

    @property
    def records_pen(self) -> bool:
        return not (self._paused or self._unsaved)

    @property
    def frames_used(self) -> int:
        """On paper, the index of the next frame, counted on from sheet to sheet."""
        return self._frames_used

    @property
    def calibration_problem(self) -> str:
        return self._calibration_problem

    @property
    def exit_state(self) -> ExitState | None:
        """None unless the operator's last action was `leave` or `end`."""
        return self._exit_state

    # The takes

    @property
    def takes(self) -> Sequence[TakeRecord]:
        """All that this signer has written, at any visit, oldest first."""
        return self._takes

    @property
    def set_takes(self) -> list[TakeRecord]:
        """The counted takes of the set on show."""
        step = self._shown_step
        if step is None:
            return []
        takes = [take for take in self._takes if take.counts and take.target == step.target]
        if step.target:
            return takes
        counts = [progress.done for progress in self._sets if progress.role is Role.GENUINE]
        first = sum(counts[: step.set_number - 1])
        in_session = [take for take in takes if take.session == step.session]
        return in_session[first : first + counts[step.set_number - 1]]

    @property
    def last_take(self) -> TakeRecord | None:
        """The take of this set that was last written or set aside."""
        return next((take for take in self._takes if take.id == self._last_take_id), None)

    @property
    def wrote_unasked(self) -> bool:
        """Whether the pen last wrote while no take was being asked for."""
        return bool(self._last_two) and self._last_take_id is None

    @property
    def query(self) -> TakeRecord | None:
        """The oldest take that awaits the operator's answer."""
        return next((take for take in self._takes if take.awaits_answer), None)

    @property
    def redoable(self) -> TakeRecord | None:
        """The take that `redo` sets aside. None just after one was, to spare the one before."""
        if self._phase is Phase.PRACTISING or self.restorable or not self.set_takes:
            return None
        return self.set_takes[-1]

    @property
    def restorable(self) -> TakeRecord | None:
        """The last take, if it was set aside and `restore_last` can make it count."""
        take = self.last_take
        if take and take.status is Status.REDONE and take.role is not Role.PRACTICE:
            return take
        return None

    @property
    def can_join(self) -> bool:
        if len(self._last_two) < 2 or self._unsaved:
            return False
        return self._last_two[0].draft is not None

    @property
    def unsaved(self) -> Sequence[Draft]:
        """The takes that the disk has refused, for the reason in `save_error`."""
        return self._unsaved

    @property
    def save_error(self) -> str:
        return self._save_error

    # What the signer and the operator are shown

    @property
    def target_signature(self) -> Signature | None:
        """The signature to imitate, during a set of forgeries or its practice."""
        if self._phase in (Phase.PRACTISING, Phase.SIGNING) and self._step and self._step.shown:
            return self.live.signature(self._step.shown)
        return None

    @property
    def signature_to_trace(self) -> Signature | None:
        return self.target_signature if self.study.protocol.forger_sees == "traced" else None

    @property
    def may_replay(self) -> bool:
        return self.study.protocol.forger_sees != "still" and self.target_signature is not None

    @property
    def replays(self) -> int:
        """How often this set's target has been replayed. It is stored with each forgery."""
        return self._replays

    @property
    def on_other_monitor(self) -> bool:
        """Whether the signer has a monitor of their own, and so cannot see the operator's."""
        return self._on_other_monitor

    @property
    def feedback_visible(self) -> bool:
        """Whether the signer can see the live panel. It is stored with each take."""
        return self.study.protocol.show_feedback and not self._on_other_monitor

    @property
    def shows_panel(self) -> bool:
        return self.feedback_visible or self._on_other_monitor or self._phase is Phase.DONE

    @property
    def panel_writer(self) -> str:
        """The code of the writer whose profile the live panel shows."""
        if self._phase is Phase.DONE and not self.study.protocol.show_feedback:
            return self.code  # Their own result, which was hidden until now.
        if self._shown_step and self._shown_step.target:
            return self._shown_step.target
        return self.code

    # Saving and changing takes

    def _draft_of(self, capture: Capture) -> Draft | None:
        step, phase = self._asked_at_pen_down
        if step is None or phase not in (Phase.SIGNING, Phase.PRACTISING):
            return None
        return Draft(
            step,
            capture,
            check_capture(capture),
            practice=phase is Phase.PRACTISING,
            feedback_visible=self.feedback_visible,
            paper_frame=self._frames_used + 1 if self.sheet else None,
            replays=self._replays,
        )

    def _save(self, draft: Draft) -> None:
        self._unsaved.append(draft)
        self.save_held_takes()

    def _answer(self, take: TakeRecord, answer: OperatorAnswer) -> None:
        if answer is OperatorAnswer.AGREED and take in self.set_takes:
            self._last_take_id = take.id
        self._take_changed(self.study.takes.answer(take.id, answer))

    def _forget_last_takes(self) -> None:
        self._last_two, self._last_take_id = [], None

    def _take_changed(self, take: TakeRecord) -> None:
        # The job goes first, so that it runs while the screen is redrawn.
        if take.target:
            forgery_id = take.id if take.status is Status.KEPT else None
            self.live.assess_target(take.target, forgery_id, self._takes)
        else:
            self.live.assess_signer()
        self._advance()

    # Moving through the protocol

    def _advance(self) -> None:
        self._advance_schedule()
        if self._step is None:
            self._phase = Phase.DONE
        elif self._shown_step is None or not _same_set(self._step, self._shown_step):
            self._phase = Phase.WAITING
        elif self._phase is not Phase.PRACTISING:
            self._phase = Phase.SIGNING

    def _advance_schedule(self) -> None:
        self._takes = self.study.takes.by(self.code)
        self._step = self.study.schedule.advance(self.code)
        self._sets = self.study.schedule.sets(self.code)

    def _first_phase_of_set(self) -> Phase:
        if self._step is None:
            return Phase.DONE
        return Phase.PRACTISING if self._step.target else Phase.SIGNING

    # Background checks, and the exit that waits for them

    def _profile_target(self) -> None:
        if self._step and self._step.target:
            self.live.assess_target(self._step.target, None, self._takes)

    def _check_finished(self, flagged: list[TakeRecord]) -> None:
        by_id = {take.id: take for take in flagged}
        self._takes = [by_id.get(take.id, take) for take in self._takes]
        query, is_new_query = self.query, False
        if query and query.id != self._announced_query_id:
            self._announced_query_id, is_new_query = query.id, True
        try:
            self._exit_if_checked()
        finally:
            self._checked(is_new_query)

    def _request_exit(self, *, end_visit: bool) -> None:
        self._exit_state, self._exit_ends_visit = ExitState.CHECKING, end_visit
        self._exit_if_checked()

    def _exit_if_checked(self) -> None:
        if self._exit_state is not ExitState.CHECKING or self.live.is_busy:
            return
        self._exit_state = None  # If the study cannot be written, the visit goes on.
        if not self._exit_ends_visit:
            self._exit_state = ExitState.OVER
        elif self.live.has_failed:
            self._exit_state = ExitState.CHECKS_FAILED
        elif self.query:
            self._exit_state = ExitState.QUERY_OPEN
        else:
            self.study.schedule.end_visit(self.code)
            self._exit_state = ExitState.OVER

    def _cancel_exit(self) -> None:
        """Any other action withdraws a request to leave or end."""
        if self._exit_state is not ExitState.OVER:
            self._exit_state = None


@dataclass(frozen=True, slots=True)
class _Written:
    """Something that the pen wrote. It has no draft if no take was being asked for."""

    capture: Capture
    draft: Draft | None


def _same_set(step: Step, other: Step) -> bool:
    if step.target or other.target:
        return step.target == other.target
    return step.set_number == other.set_number
