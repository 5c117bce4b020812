"""The dialogs that export a study, and that describe it for its exports and reports."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from sigcap.exchange.layouts import EXPORT_FORMATS
from sigcap.flows.open_study import OpenStudy
from sigcap.study.description import LABELS, Description
from sigcap.ui.widgets.basics import button, label, panel, row
from sigcap.ui.widgets.dialogs import Dialog, choice, folder_field, form
from sigcap.words import listed

_FORMAT_NAMES = {
    "csv": "CSV tables",
    "svc2004": "SVC2004 text files",
    "svc": "BDALab .svc files",
    "inkml": "InkML",
    "iso": "ISO/IEC 19794-7",
    "svg": "Pictures only, as SVG",
    "png": "Pictures only, as PNG",
}
_HINTS = {
    "authors": "In order, with semicolons between",
    "licence": "Such as CC-BY-4.0, a web address, or your terms",
    "ethics": "Who approved the study, and the number",
    "citation": "What those who use it should cite",
}


def export(parent: QWidget, flow: OpenStudy) -> None:
    def start() -> None:
        flow.export(
            folder.text(),
            formats.currentData(),
            partial(Dialog, parent, "Exported"),
            raw=raw.isChecked(),
            internal=internal.isChecked(),
        )

    def show_description() -> None:
        missing = flow.study.description.missing
        described.setText(f"It lacks the {listed(missing)}." if missing else "It is complete.")

    folder = QLineEdit(str(flow.export_folder()))
    formats = choice((_FORMAT_NAMES.get(name, name), name) for name in EXPORT_FORMATS)
    described = label("", wrap=True)
    show_description()
    description = row(described, button("Edit…", lambda: describe(dialog, flow, show_description)))
    description.setStretchFactor(described, 1)
    raw = QCheckBox("Add the device's own samples")
    internal = QCheckBox("For the lab only: include what may not be published")
    dialog = Dialog(
        parent,
        "Export",
        "The takes that count are written to a new folder, as a database with its README, tables "
        "and protocol. It is not encrypted.",
        form(
            ("New folder", folder_field(folder, flow.export_folder)),
            ("Format", formats),
            ("Description", panel(description)),
        ),
        raw,
        internal,
        confirm="Export",
        action=start,
    )


def describe(parent: QWidget, flow: OpenStudy, then: Callable[[], object] | None = None) -> None:
    def save() -> None:
        typed = {name: field.text() for name, field in fields.items()}
        authors = typed.pop("authors").split(";")
        flow.study.describe(Description(**typed, authors=authors))
        if then:
            then()

    current = flow.study.description.texts
    fields = {
        name: QLineEdit(current[name], placeholderText=_HINTS.get(name, "")) for name in LABELS
    }
    for field in fields.values():
        field.setCursorPosition(0)
    Dialog(
        parent,
        "Describe the database",
        "Every export and report of this study opens with this. What you leave empty is shown "
        "there as not stated.",
        form(*((LABELS[name].capitalize(), field) for name, field in fields.items())),
        confirm="Save",
        action=save,
    )
