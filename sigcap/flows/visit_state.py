"""Where a visit stands, and what is shown: all that a screen reads of a `Visit`."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from sigcap.capture.sheets import Sheet
from sigcap.corpus import most_typical
from sigcap.findings import Finding
from sigcap.flows.live_checks import LiveChecks
from sigcap.flows.paper import PaperFrames
from sigcap.flows.signer_language import SignerLanguage
from sigcap.flows.visit_exit import ExitState, VisitExit
from sigcap.flows.visit_takes import WRITTEN_EARLY, VisitTakes
from sigcap.flows.visit_undo import UndoHistory, VisitAction
from sigcap.signature import Signature
from sigcap.study.protocol import Protocol
from sigcap.study.records import Draft, Role, Step, TakeRecord
from sigcap.study.schedule import SetProgress
from sigcap.study.study import Study


class Phase(Enum):
    WAITING = auto()  # Between two sets, for a key or the pen's gesture.
    PRACTISING = auto()  # Before a set of forgeries. These takes do not count.
    SIGNING = auto()
    DONE = auto()


@dataclass(frozen=True, slots=True)
class LastAction:
    """What was last done since the pen wrote, for the operator to be told."""

    action: VisitAction
    undone: bool = False
    replaced_take: bool = False  # A set was full, so one of its takes was set aside.


class VisitState:
    """Nothing here changes anything. `Visit` sets the attributes."""

    study: Study
    code: str
    protocol: Protocol
    signer_language: SignerLanguage
    paper: PaperFrames
    live: LiveChecks
    _takes: VisitTakes
    _history: UndoHistory
    _exit: VisitExit
    _step: Step | None
    _shown_step: Step | None
    _sets: Sequence[SetProgress]
    _selected_id: str | None = None
    _last_action: LastAction | None = None
    _replays = 0
    _paused = _on_other_monitor = False
    _calibration_problem = _pen_problem = ""

    # Where the visit stands

    @property
    def phase(self) -> Phase:
        step = self._step
        if step is None:
            return Phase.DONE
        if not step.is_in_set_of(self._shown_step):
            return Phase.WAITING
        return Phase.PRACTISING if step.target and not step.practice_over else Phase.SIGNING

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
        """False only if this visit has nothing to collect. What is written unasked is set aside."""
        return self._shown_step is not None

    @property
    def invites_writing(self) -> bool:
        """Whether what is written now is a take of the protocol, or practice for one."""
        asking = self.phase in (Phase.SIGNING, Phase.PRACTISING)
        return asking and not (self._paused or self.unsaved)

    @property
    def may_proceed(self) -> bool:
        """A set is not left behind while one of its takes is in question."""
        if self._paused or self.unsaved:
            return False
        return self.phase is Phase.PRACTISING or (self.phase is Phase.WAITING and not self.queries)

    @property
    def accepts_gesture(self) -> bool:
        return self.protocol.pen_gesture and self.may_proceed

    @property
    def task(self) -> str | None:
        """The task of the set on show, whose frame the pad has."""
        return self._shown_step.task if self._shown_step else None

    @property
    def sheet(self) -> Sheet | None:
        return self.protocol.sheet_for(self.task) if self.protocol.paper else None

    @property
    def frames_used(self) -> int:
        """On paper, the index of the next frame, counted on from sheet to sheet."""
        return self.paper.next_index(self.sheet) if self.sheet else 0

    @property
    def calibration_problem(self) -> str:
        return self._calibration_problem

    @property
    def pen_problem(self) -> str:
        return self._pen_problem

    @property
    def exit_state(self) -> ExitState | None:
        """None unless the operator's last action was `leave` or `end`."""
        return self._exit.state

    @property
    def last_action(self) -> LastAction | None:
        return self._last_action

    @property
    def undoable(self) -> VisitAction | None:
        change = self._history.latest(self._step)
        return change.action if change else None

    # The takes

    @property
    def takes(self) -> Sequence[TakeRecord]:
        """All that this signer has written, at any visit, oldest first."""
        return self._takes.all

    @property
    def shown_takes(self) -> Sequence[TakeRecord]:
        """This visit's takes, counted or not, as the thumbnails show them."""
        return self._takes.shown

    @property
    def selected(self) -> TakeRecord | None:
        return self._takes.get(self._selected_id)

    @property
    def redoable(self) -> TakeRecord | None:
        take = self.selected
        return take if take and take.counts and not self.unsaved else None

    @property
    def countable(self) -> TakeRecord | None:
        take = self.selected
        return take if take and not take.counts and not self.unsaved else None

    @property
    def joinable(self) -> TakeRecord | None:
        """The take that `join` would put before the selected one."""
        return self._takes.before(self.selected) if self.selected and not self.unsaved else None

    @property
    def queries(self) -> Sequence[tuple[TakeRecord, Finding]]:
        """Every unanswered query with its take, the gravest first."""
        return self._takes.queries

    @property
    def unsaved(self) -> Sequence[Draft]:
        """The takes that the disk has refused, for the reason in `save_error`."""
        return self._takes.unsaved

    @property
    def save_error(self) -> str:
        return self._takes.save_error

    def number_of(self, take: TakeRecord) -> int:
        return self._takes.number_of(take)

    def role_if_counted(self, take: TakeRecord) -> Role:
        """What is written after a set of forgeries, under the prompt for signatures, is one."""
        if take.task:
            return Role.TASK
        return Role.FORGERY if take.target and take.reason != WRITTEN_EARLY else Role.GENUINE

    def compared_with(self, take: TakeRecord) -> Signature | None:
        """What to show beside a take in question: its target, or the signer's typical take."""
        if take.target and (shown := self.live.shown(take.circumstances.shown)):
            return shown
        references = [] if take.task else self._takes.references(take.target)
        return references[most_typical(references)] if references else None

    # What the signer and the operator are shown

    @property
    def target_signature(self) -> Signature | None:
        """The signature to imitate, during a set of forgeries or its practice."""
        if self.phase in (Phase.PRACTISING, Phase.SIGNING) and self._step and self._step.shown:
            return self.live.signature(self._step.shown)
        return None

    @property
    def practice_advice(self) -> str:
        """While a forger practises, how their takes compare with real skilled forgeries."""
        if self.phase is Phase.PRACTISING and self._step and self._step.target:
            return self.live.advice.get(self._step.target, "")
        return ""

    @property
    def signature_to_trace(self) -> Signature | None:
        return self.target_signature if self.protocol.forger_sees == "traced" else None

    @property
    def may_replay(self) -> bool:
        return self.protocol.forger_sees != "still" and self.target_signature is not None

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
        return self.protocol.show_feedback and not self._on_other_monitor

    @property
    def shows_panel(self) -> bool:
        return self.feedback_visible or self._on_other_monitor or self.phase is Phase.DONE

    @property
    def panel_writer(self) -> str:
        """The code of the writer whose profile the live panel shows."""
        if self.phase is Phase.DONE and not self.protocol.show_feedback:
            return self.code  # Their own result, which was hidden until now.
        if self._shown_step and self._shown_step.target:
            return self._shown_step.target
        return self.code
