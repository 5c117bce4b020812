"""One signer's visit: what is asked of them next, and what becomes of each take.

`Visit` has a method for each thing that can happen, and `visit_state` has what follows from them.
`visit_takes` saves and joins its takes, `live_checks` has them checked in the background,
`visit_undo` takes the operator's actions back, and `visit_exit` holds up the end for the checks.
`visit_words` turns its state into text, and `visit_keys` into the keys on offer.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from sigcap.capture.calibration import why_uncalibrated
from sigcap.capture.derive import join
from sigcap.capture.samples import Capture
from sigcap.corpus import ENROLMENT_K
from sigcap.flows.jobs import Runner
from sigcap.flows.live_checks import LiveChecks
from sigcap.flows.paper import PaperFrames
from sigcap.flows.signer_language import SignerLanguage
from sigcap.flows.visit_exit import ExitState, VisitExit
from sigcap.flows.visit_state import LastAction, Phase, VisitState
from sigcap.flows.visit_takes import UNASKED, WRITTEN_EARLY, VisitTakes, first_findings
from sigcap.flows.visit_undo import UndoHistory, VisitAction
from sigcap.languages import Language
from sigcap.signature import Signature
from sigcap.study.records import Draft, OperatorAnswer, Role, Status, Step, TakeRecord
from sigcap.study.study import Study


class TakeOutcome(Enum):
    KEPT = auto()
    ENDED_SET = auto()
    NOT_KEPT = auto()  # It has a fault, could not be saved, or was not asked for.


class Visit(VisitState):
    """Progress is read from the study, so a new Visit resumes an interrupted one."""

    def __init__(
        self,
        study: Study,
        code: str,
        run: Runner,
        changed: Callable[[bool], None],
        early: bool = False,
        *,
        operator: str | None = None,
        language: Language | None = None,
    ) -> None:
        """`changed` is called after each check or join, with whether it raised a new query.

        `early` begins the signer's next session before it is due.
        """
        self.study, self.code = study, code
        self.protocol = study.protocol  # It is amended only between visits.
        self.live = LiveChecks(study, code, run, self._check_finished)
        self._run, self._changed = run, changed
        self._announced_queries: set[tuple[str, str]] = set()
        self._closing: Draft | None = None
        self._exit = VisitExit(run, lambda: self.live.is_busy, lambda: self._check_finished([]))
        self.signer_language = SignerLanguage(study, study.signers.get(code), language)
        session = study.schedule.begin_visit(
            code, early=early, operator=operator, language=self.signer_language.language.code
        )
        self._takes = VisitTakes(study, code, session, self.live)
        self.paper = PaperFrames(self.protocol, self._takes.shown)
        self._advance()
        self._shown_step = self._step
        self._history = UndoHistory(study, code, self._step)
        self._asked_at_pen_down = self._asked()
        self._resume_after(self._takes.shown[-1] if self._takes.shown else None)

    def start(self) -> None:
        """Have the profiles made, and the takes of an interrupted visit checked again."""
        self.live.check_again()
        self.live.assess_signer()
        self._profile_target()

    # What happens at the pad

    def pen_started(self) -> None:
        """A take belongs to what was asked when it began, whatever is decided meanwhile."""
        self._exit.cancel()
        self._asked_at_pen_down = self._asked()

    def pen_paused(self, so_far: Signature, then: Callable[[float], None]) -> None:
        """Call `then` with the seconds that the pen may stay up before the take ends."""
        asked = self._asked_at_pen_down
        if asked and (asked.step.task or not asked.set_aside):
            self._takes.judge_pause(self._run, asked.step, so_far, then)
        else:
            then(self.protocol.end_of_take_s)

    def pen_closing(self, capture: Capture) -> str | None:
        """Use the pause before a take ends to get its findings ready. Gives its future id."""
        if (asked := self._asked_at_pen_down) is None:
            return None
        self._closing = self._draft(asked, capture)
        self._takes.prepare(self._run, self._closing, capture)
        return self._closing.id

    def pen_finished(self, capture: Capture, frame: int | None = None) -> TakeOutcome:
        """Save a take. On paper, `frame` is the index of the frame in which it was written."""
        self._exit.cancel()
        closing, self._closing = self._closing, None
        if (asked := self._asked_at_pen_down) is None:
            return TakeOutcome.NOT_KEPT
        draft = replace(
            closing if closing and closing.pen is capture else self._draft(asked, capture),
            feedback_visible=self.feedback_visible,
            paper_frame=self.paper.use(self.sheet, frame) if self.sheet else None,
            replays=self._replays,
        )
        phase_before, self._selected_id, self._last_action = self.phase, draft.id, None
        self._takes.unsaved.append(draft)
        self.save_held_takes()
        if self.unsaved or self.selected is None or self.selected.reason:
            return TakeOutcome.NOT_KEPT
        return TakeOutcome.KEPT if self.phase is phase_before else TakeOutcome.ENDED_SET

    def pen_gestured(self) -> None:
        if self.accepts_gesture:
            self.proceed()

    def pen_changed(self, pen: str | None, screens: str) -> None:
        """Note which pen is in use on which monitors. None is the mouse."""
        self._calibration_problem = "" if pen is None else why_uncalibrated(screens, pen)

    def pen_problem_changed(self, problem: str) -> None:
        self._pen_problem = problem

    def replay_shown(self) -> None:
        self._replays += 1

    def signer_view_moved(self, to_other_monitor: bool) -> None:
        self._on_other_monitor = to_other_monitor

    def choose_language(self, language: Language) -> None:
        self.study.schedule.set_language(self.code, language.code)
        self.signer_language.choose(language)

    # What the operator does. Whatever changes a take or the place in the protocol can be undone.

    def proceed(self) -> None:
        """Begin the next set, or end the practice."""
        if not (self.may_proceed and self._step):
            return
        self._selected_id = None
        self._takes.stop_joining()
        if self.phase is Phase.PRACTISING:
            with self._undoable(VisitAction.END_PRACTICE):
                self.study.schedule.end_practice(self._step)
        else:
            with self._undoable(VisitAction.BEGIN_SET):
                self._shown_step, self._replays = self._step, 0
            self._profile_target()

    def select(self, take_id: str) -> None:
        """Choose the take that `redo`, `count` and `join` act on. By default it is the last."""
        self._selected_id, self._last_action = take_id, None

    def select_neighbour(self, offset: int) -> None:
        """Move the selection along the thumbnails."""
        if ids := [take.id for take in self.shown_takes]:
            place = ids.index(self._selected_id) if self._selected_id in ids else len(ids)
            self.select(ids[min(max(place + offset, 0), len(ids) - 1)])

    def redo(self) -> None:
        """Set the selected take aside, and ask for it again."""
        if take := self.redoable:
            self._takes.give_up(take)
            with self._undoable(VisitAction.REDO):
                if queries := take.open_queries:
                    self.study.takes.answer(take.id, OperatorAnswer.AGREED, queries[0].code)
                else:
                    self.study.takes.redo(take.id, "operator's choice")

    def count(self) -> None:
        """Let the selected take count, though it was set aside or written as practice."""
        if take := self.countable:
            role = self.role_if_counted(take)
            with self._undoable(VisitAction.COUNT):
                self.study.takes.restore(take.id, role)
                if take.reason == WRITTEN_EARLY and self._asks_for(Role.GENUINE):
                    self._shown_step = self._step
                replaced_take = self._takes.make_room([take.id])
            self._last_action = LastAction(VisitAction.COUNT, replaced_take=replaced_take)

    def answer(self, answer: OperatorAnswer) -> None:
        """Answer the first of the `queries`."""
        if self.queries:
            take, query = self.queries[0]
            self._selected_id = take.id
            action = VisitAction.REDO if answer is OperatorAnswer.AGREED else VisitAction.KEEP
            if action is VisitAction.REDO:
                self._takes.give_up(take)
            with self._undoable(action):
                self.study.takes.answer(take.id, answer, query.code)

    def join(self) -> None:
        """Make one take of the selected take and the one before it."""
        if (second := self.selected) and (first := self.joinable):
            recordings = (self._takes.capture(take).recording for take in (first, second))
            self._join(first, second, join(*recordings))

    def skip(self, *, whole_set: bool = False) -> None:
        if self._step:
            self._selected_id = None
            self._takes.stop_joining()
            with self._undoable(VisitAction.SKIP):
                self.study.schedule.skip(self._step, whole_set=whole_set)

    def undo(self) -> None:
        """Take back the latest action, as named by `undoable`."""
        self._exit.cancel()
        if self.unsaved or (change := self._history.latest(self._step)) is None:
            return
        take_ids = [take.id for take in change.earlier_takes]
        with self.study.transaction():
            self._history.undo(change)
            replaced_take = self._takes.make_room(take_ids)
        if change.action in (VisitAction.BEGIN_SET, VisitAction.COUNT):
            self._shown_step = change.shown_step
        self._selected_id = take_ids[-1] if take_ids else None
        self._last_action = LastAction(change.action, True, replaced_take)
        self._advance()
        self._check(take_ids)

    def pause(self) -> None:
        self._exit.cancel()
        self._paused = True

    def resume(self) -> None:
        self._exit.cancel()
        self._paused = False

    def new_sheet(self) -> None:
        """Leave the rest of this sheet of paper blank."""
        self._exit.cancel()
        self.paper.leave_sheet()

    def save_held_takes(self) -> None:
        """Try again to write the takes that the disk has refused."""
        self._exit.cancel()
        self._takes.save(self._take_saved)

    def continue_in(self, path: Path) -> str:
        """Go on in a copy of a study that can no longer be written. Returns what to tell."""
        return self.study.continue_in(path)

    def leave(self) -> None:
        """Ask to leave the visit open, to be resumed later. `exit_state` has the answer."""
        self._exit.request(lambda: ExitState.OVER)

    def end(self) -> None:
        """Ask to end the visit, done or not. `exit_state` has the answer."""
        if self.live.has_failed and not self.live.is_busy:
            self.start()
        self._exit.request(self._end_if_settled)

    # Saving and changing takes

    def _asked(self) -> "_Asked | None":
        """Under which step, and as what, a take that begins now is stored."""
        if self.invites_writing and self._step:
            return _Asked(self._step, self.phase is Phase.PRACTISING)
        if (shown := self._shown_step) is None:
            return None
        # After forgeries it may imitate the target, whose withdrawal must then erase it.
        # After a task it may be the rest of a name, which must not become a signature.
        is_early = self.phase is Phase.WAITING and self._asks_for(Role.GENUINE) and not shown.task
        return _Asked(shown, shown.target is not None, WRITTEN_EARLY if is_early else UNASKED)

    def _draft(self, asked: "_Asked", capture: Capture) -> Draft:
        findings = first_findings(capture, asked.step.task)
        return Draft(
            asked.step, capture, findings, practice=asked.practice, set_aside=asked.set_aside
        )

    def _asks_for(self, role: Role) -> bool:
        return self._step is not None and self._step.role is role

    def _take_saved(self, take: TakeRecord) -> None:
        # The first takes are checked against each other, where two pieces could outvote a good one.
        # Any later take gets its verdict first.
        genuine = sum(other.counts and other.role is Role.GENUINE for other in self.takes)
        try:
            if genuine <= ENROLMENT_K:
                self._look_for_pieces()
            self._check([take.id])  # Before advancing, so that the job runs meanwhile.
        finally:
            self._advance_schedule()  # The take counts, whatever became of its checks.
        self._look_for_pieces()
        self._compare_practice()

    def _look_for_pieces(self) -> None:
        """The exit waits for this, since the pieces of a take would otherwise count."""
        self._takes.look_for_pieces(self._exit.run_first, self._pieces_found)

    def _pieces_found(
        self, first: TakeRecord, second: TakeRecord, whole: Capture, is_given_up: bool
    ) -> None:
        try:
            self._join(first, second, whole, is_given_up)
            self._look_for_pieces()
            self._compare_practice()
        finally:
            self._changed(False)

    def _join(
        self, first: TakeRecord, second: TakeRecord, whole: Capture, is_given_up: bool = False
    ) -> None:
        findings = first_findings(whole, first.task)
        with self._undoable(VisitAction.JOIN):
            take = self._takes.join(first, second, whole, findings, is_given_up)
        if self._selected_id in (first.id, second.id):
            self._selected_id = take.id

    @contextmanager
    def _undoable(self, action: VisitAction) -> Iterator[None]:
        """Do one of the operator's actions, and then whatever follows from what it changed."""
        if action is not VisitAction.JOIN:  # Which happens unasked, even as the visit is ending.
            self._exit.cancel()
        with self._history.recording(action, self._step, self._shown_step) as change:
            yield
        self._last_action = LastAction(action)
        self._advance()
        self._check([*(take.id for take in change.earlier_takes), *change.added_takes])

    def _check(self, take_ids: Sequence[str]) -> None:
        for take in filter(None, map(self._takes.get, take_ids)):
            if take.status is not Status.JOINED:  # Its whole is checked instead.
                self._takes.check(take)

    def _advance(self) -> None:
        self._takes.read()
        self._advance_schedule()

    def _advance_schedule(self) -> None:
        self._step = self.study.schedule.advance(self.code)
        self._sets = self.study.schedule.sets(self.code)

    def _resume_after(self, last: TakeRecord | None) -> None:
        """Go on from the last take of an interrupted visit, if there is one."""
        in_this_set = last if last and self._step and last.is_like(self._step) else None
        self._selected_id = in_this_set.id if in_this_set else None
        self._replays = in_this_set.circumstances.replays if in_this_set else 0

    # Background checks, and the exit that waits for them

    def _profile_target(self) -> None:
        if self._step and self._step.target:
            self.live.assess_target(self._step.target, None, self._takes.all)

    def _compare_practice(self) -> None:
        if self.phase is Phase.PRACTISING and self._step and (target := self._step.target):
            kept = (take for take in self.shown_takes if take.status is Status.KEPT)
            self.live.assess_practice(target, [take.id for take in kept if take.target == target])

    def _check_finished(self, flagged: list[TakeRecord]) -> None:
        self._takes.update(flagged)
        waiting = {(take.id, query.code) for take, query in self.queries}
        is_new_query = not waiting <= self._announced_queries
        self._announced_queries |= waiting
        try:
            self._exit.proceed()
        finally:
            self._changed(is_new_query)

    def _end_if_settled(self) -> ExitState:
        if self.live.has_failed:
            return ExitState.CHECKS_FAILED
        if self.queries:
            return ExitState.QUERY_OPEN
        self.study.schedule.end_visit(self.code)
        return ExitState.OVER


@dataclass(frozen=True, slots=True)
class _Asked:
    step: Step
    practice: bool
    set_aside: str = ""  # The reason, if no take was being asked for.
