"""The editor's page for the tasks: a list of them, and the settings of the chosen one."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QMenu

from sigcap.errors import SigcapError
from sigcap.flows.protocol_form import ProtocolForm
from sigcap.flows.task_examples import task_examples
from sigcap.study.tasks import Task, embed_picture, picture_bytes
from sigcap.ui.protocol.fields import ProtocolPage
from sigcap.ui.widgets.basics import (
    STRETCH,
    Notice,
    add_action,
    button,
    column,
    label,
    menu_button,
    panel,
    row,
)
from sigcap.ui.widgets.dialogs import form as labelled
from sigcap.ui.widgets.dialogs import pick_file
from sigcap.ui.widgets.picture import PictureView

_HINT = (
    "A task asks for something other than a signature, and stays out of the signature measures. "
    "A name or initials identify the writer: say so in the consent text."
)


class TasksPage(ProtocolPage):
    def __init__(self, form: ProtocolForm) -> None:
        super().__init__(form)
        self._task = ""
        self.names = QListWidget()
        self.names.setAccessibleName("Tasks")
        self.names.currentTextChanged.connect(self._choose)
        self.examples = QMenu(self)
        for caption, (name, task) in task_examples().items():
            add_action(self.examples, caption, partial(self._add, name, task))
        self.remove = button("Remove", lambda: form.remove_task(self._task))
        self.name = QLineEdit()
        self.name.textEdited.connect(self._rename)
        self.name.editingFinished.connect(lambda: self._choose(self._task))
        self.own_frame = QCheckBox("Its own")
        self.own_frame.clicked.connect(self._set_own_frame)
        self._frame = self.size_mm("frame_mm")
        self.picture = PictureView()
        self.no_picture = button("No picture", lambda: self._set("picture", None))
        self.problem = Notice()
        browse = partial(pick_file, self, "Picture to copy", "Pictures (*.png *.jpg *.jpeg)")
        choose = button("Choose…", lambda: browse(self.use_picture))
        settings = labelled(
            ("Name", self.name),
            ("Prompt", self.line("prompt")),
            ("Takes in a set", self.count("takes")),
            ("A take ends after", self.number("end_of_take_s", 0.3, 30, "s with the pen up")),
            ("Frame", panel(row(self.own_frame, (self._frame, 1)))),
            ("Picture to copy", panel(row(choose, self.no_picture, STRETCH))),
        )
        self._details = panel(column(settings, self.problem, (self.picture, 1)))
        buttons = row(menu_button("Add", self.examples, ""), self.remove)
        both = row((column(self.names, buttons), 1), (column(self._details), 3), spacing=14)
        self.setLayout(column(label(_HINT, "muted", wrap=True), (both, 1)))

    def prefix(self) -> str:
        return f"tasks.{self._task}."

    def draw(self) -> None:
        tasks = self.form.tasks
        if self._task not in tasks:
            self._task = next(iter(tasks), "")
        with QSignalBlocker(self.names):
            if tasks != [self.names.item(index).text() for index in range(self.names.count())]:
                self.names.clear()
                self.names.addItems(tasks)
            self.names.setCurrentRow(tasks.index(self._task) if tasks else -1)
        super().draw()
        if not self.name.isModified():
            self.name.setText(self._task)
        frame, picture = (self.form.get(self.prefix() + name) for name in ("frame_mm", "picture"))
        self.own_frame.setChecked(bool(frame))
        self._frame.setVisible(bool(frame))
        self.picture.display(picture_bytes(picture))
        self.no_picture.setEnabled(bool(picture))
        self._details.setVisible(bool(tasks))
        self.remove.setEnabled(bool(tasks))

    def use_picture(self, path: Path) -> None:
        try:
            self._set("picture", embed_picture(path))
        except SigcapError as error:
            self.problem.say(str(error), "bad")

    def _choose(self, name: str) -> None:
        self._task = name
        self.name.setModified(False)
        self.problem.say("")
        self.draw()

    def _add(self, name: str, task: Task) -> None:
        self._choose(self.form.add_task(name, task))

    def _rename(self, typed: str) -> None:
        try:
            self._task = self.form.rename_task(self._task, typed)
        except SigcapError as error:
            self.problem.say(str(error), "bad")
        else:
            self.problem.say("")
            self.draw()

    def _set_own_frame(self, is_own: bool) -> None:
        self._set("frame_mm", list(self.form.get("frame_mm")) if is_own else None)

    def _set(self, setting: str, value: object) -> None:
        self.problem.say("")
        self.form.set(self.prefix() + setting, value)
