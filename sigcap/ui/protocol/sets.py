"""The editor's page for the order of the sets, their sizes, and the sessions."""

from functools import partial

from PySide6.QtWidgets import QListWidget, QMenu

from sigcap.flows.protocol_form import ProtocolForm
from sigcap.flows.setting_captions import caption
from sigcap.study.tasks import SIGNATURE_SETS
from sigcap.ui.protocol.fields import ProtocolPage
from sigcap.ui.widgets.basics import STRETCH, add_action, button, column, label, menu_button, row
from sigcap.ui.widgets.dialogs import form as labelled


class SetsPage(ProtocolPage):
    def __init__(self, form: ProtocolForm) -> None:
        super().__init__(form)
        self.order = QListWidget()
        self.order.setAccessibleName("The sets of a session, in order")
        self.order.currentRowChanged.connect(self._enable)
        self.additions = QMenu(self)
        self.additions.aboutToShow.connect(self._offer_sets)
        self.up = button("Up", partial(self._move, -1), "Alt+Up")
        self.down = button("Down", partial(self._move, 1), "Alt+Down")
        self.remove = button("Remove", lambda: form.remove_set(self.order.currentRow()))
        self._forgeries = self.count("forgeries_per_set")
        self._days = self.count("days_between_sessions", 0, 3650)
        sizes = labelled(
            (caption("genuine_per_set"), self.count("genuine_per_set")),
            (caption("forgeries_per_set"), self._forgeries),
            (caption("sessions"), self.count("sessions")),
            (caption("days_between_sessions"), self._days),
        )
        hint = "Each session asks for these sets in order. Each forgery set has another target."
        side = column(
            label(hint, "muted", wrap=True),
            row(menu_button("Add a set", self.additions, ""), self.remove),
            row(self.up, self.down),
            STRETCH,
            sizes,
        )
        self.setLayout(row((self.order, 1), (side, 1), spacing=14))

    def draw(self) -> None:
        super().draw()
        sets, order = self.form.sets, self.order
        captions = [f"Set {at}:  {self.form.set_caption(name)}" for at, name in enumerate(sets, 1)]
        if captions != [order.item(index).text() for index in range(order.count())]:
            current = min(order.currentRow(), len(sets) - 1)
            order.clear()
            order.addItems(captions)
            order.setCurrentRow(current)
        self._forgeries.setEnabled("forgery" in sets)
        self._days.setEnabled(self.form.get("sessions") > 1)
        self._enable()

    def _enable(self) -> None:
        current = self.order.currentRow()
        self.up.setEnabled(current > 0)
        self.down.setEnabled(0 <= current < self.order.count() - 1)
        self.remove.setEnabled(current >= 0)

    def _offer_sets(self) -> None:
        self.additions.clear()
        for name in (*SIGNATURE_SETS, *self.form.tasks):
            add_action(self.additions, self.form.set_caption(name), partial(self._add, name))

    def _add(self, name: str) -> None:
        """After the chosen set, or else at the end."""
        index = self.order.currentRow() + 1 or self.order.count()
        self.form.add_set(name, index)
        self.order.setCurrentRow(index)

    def _move(self, places: int) -> None:
        index = self.order.currentRow()
        self.form.move_set(index, index + places)
        self.order.setCurrentRow(index + places)
