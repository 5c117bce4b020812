"""The editor's page for the tasks: a list of them, and the settings of the chosen one."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox

from sigcap.errors import SigcapError
from sigcap.flows.protocol_form import ProtocolForm
from sigcap.flows.setting_captions import caption
from sigcap.flows.task_examples import task_examples
from sigcap.study.tasks import embed_picture, picture_bytes
from sigcap.ui.protocol.entries import EntriesPage, EntryEdits
from sigcap.ui.widgets.basics import (
    STRETCH,
    button,
    column,
    panel,
    row,
)
from sigcap.ui.widgets.dialogs import form as labelled
from sigcap.ui.widgets.dialogs import pick_file
from sigcap.ui.widgets.picture import PictureView

_HINT = "A task stays out of the signature measures. A name or initials identify the writer."


class TasksPage(EntriesPage):
    def __init__(self, form: ProtocolForm) -> None:
        edits = EntryEdits(form.add_task, form.rename_task, form.remove_task)
        super().__init__(form, "tasks", task_examples(), edits)
        self.own_frame = QCheckBox("Its own")
        self.own_frame.clicked.connect(self._set_own_frame)
        self._frame = self.size_mm("frame_mm")
        self.picture = PictureView()
        self.no_picture = button("No picture", lambda: self.change("picture", None))
        browse = partial(pick_file, self, "Picture to copy", "Pictures (*.png *.jpg *.jpeg)")
        choose = button("Choose…", lambda: browse(self.use_picture))
        settings = labelled(
            ("Name", self.name),
            (caption("tasks.prompt"), self.line("prompt")),
            (caption("tasks.takes"), self.count("takes")),
            (
                caption("tasks.end_of_take_s"),
                self.number("end_of_take_s", 0.3, 30, "s with the pen up"),
            ),
            (caption("tasks.frame_mm"), panel(row(self.own_frame, (self._frame, 1)))),
            (caption("tasks.picture"), panel(row(choose, self.no_picture, STRETCH))),
        )
        self.lay_out(_HINT, column(settings, self.problem, (self.picture, 1)))

    def draw(self) -> None:
        super().draw()
        frame, picture = self.setting("frame_mm"), self.setting("picture")
        self.own_frame.setChecked(bool(frame))
        self._frame.setVisible(bool(frame))
        self.picture.display(picture_bytes(picture))
        self.no_picture.setEnabled(bool(picture))

    def use_picture(self, path: Path) -> None:
        try:
            self.change("picture", embed_picture(path))
        except SigcapError as error:
            self.problem.say(str(error), "bad")

    def _set_own_frame(self, is_own: bool) -> None:
        self.change("frame_mm", list(self.form.get("frame_mm")) if is_own else None)
