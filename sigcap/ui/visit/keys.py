"""The operator's keys in a visit: what each does, and when it is on offer."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from sigcap.capture.samples import Capture
from sigcap.flows.visit import Phase, Visit
from sigcap.ui.study.paper import print_sheets, sheet_of
from sigcap.ui.visit.signer_view import SignerView
from sigcap.ui.widgets.basics import STRETCH, button, panel, row, set_caption

_PROCEED = {Phase.WAITING: "Begin", Phase.PRACTISING: "Start forging", Phase.DONE: "Finish"}


class Keys(QWidget):
    """While a take is under way, only the keys that are about that take work."""

    joined = Signal(Capture)
    leave_asked = Signal()
    end_asked = Signal()

    def __init__(
        self,
        visit: Visit,
        view: SignerView,
        act: Callable[[Callable[[], object]], None],
        other_monitor: QPushButton,
    ) -> None:
        """`act` performs an action and redraws the screen."""
        super().__init__()
        self._visit, self._pad = visit, view.pad

        def key(text: str, action: Callable[[], object], name: str) -> QPushButton:
            return button(text, partial(act, action), name)

        self._end_take = key("End take", self._pad.finish, "Space")
        self._redo = key("Redo", partial(self._after_take, visit.redo), "R")
        self._join = key("Join", partial(self._after_take, self._join_takes), "J")
        self._skip = key("Skip", visit.skip, "S")
        self._replay = button("Replay", view.replay, "P")
        self._proceed = key("", self._go_on, "Enter")
        self._proceed.setProperty("primary", True)
        self._while_signing = panel(
            row(self._end_take, self._redo, self._join, self._skip, self._replay, spacing=6)
        )
        self._skip_set = key("Skip set", partial(visit.skip, whole_set=True), "Shift+S")
        self._new_sheet = key("New sheet", self._take_new_sheet, "N")
        self._print = key("Print target…", self._print_target, "T")
        self._while_paused = panel(
            row(
                button("Leave for now", self.leave_asked.emit, "L"),
                button("End the visit", self.end_asked.emit, "E"),
                self._skip_set,
                self._new_sheet,
                self._print,
                other_monitor,
                spacing=6,
            )
        )
        self.setLayout(row(self._while_signing, self._while_paused, STRETCH, self._proceed))

    def refresh(self) -> None:
        visit, writing, protocol = self._visit, self._pad.writing, self._visit.study.protocol
        self.setEnabled(not visit.unsaved)
        self._while_signing.setVisible(not visit.paused)
        self._while_paused.setVisible(visit.paused)
        self._end_take.setEnabled(writing)
        self._redo.setEnabled(visit.phase is Phase.SIGNING if writing else bool(visit.redoable))
        self._join.setEnabled(bool(visit.last_take) if writing else visit.can_join)
        self._skip.setEnabled(visit.phase is Phase.SIGNING and not writing)
        self._skip_set.setEnabled(visit.step is not None)
        self._replay.setVisible(visit.may_replay)
        self._new_sheet.setVisible(protocol.paper)
        traced_on_paper = protocol.paper and protocol.forger_sees == "traced"
        self._print.setVisible(traced_on_paper and visit.target_signature is not None)
        self._proceed.setVisible(visit.phase in _PROCEED and not visit.paused)
        self._proceed.setEnabled(not writing)
        set_caption(self._proceed, _PROCEED.get(visit.phase, ""))

    def _after_take(self, action: Callable[[], object]) -> None:
        self._pad.finish()
        if not self._visit.unsaved:  # Or the action would fall on the take before.
            action()

    def _join_takes(self) -> None:
        if whole := self._visit.join_last_two():
            self.joined.emit(whole)

    def _go_on(self) -> None:
        if self._visit.phase is Phase.DONE:
            self.end_asked.emit()
        else:
            self._visit.proceed()
            self._pad.clear()

    def _take_new_sheet(self) -> None:
        visit = self._visit
        visit.frames_used += -visit.frames_used % len(sheet_of(visit.study.protocol))

    def _print_target(self) -> None:
        print_sheets(self, self._visit.study, self._visit.target_signature)
        self._take_new_sheet()
