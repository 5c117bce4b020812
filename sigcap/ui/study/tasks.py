"""The dialogs behind a study's menu."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit

from sigcap.errors import SigcapError
from sigcap.exchange import exporting
from sigcap.exchange.layouts import EXPORT_FORMATS
from sigcap.flows import study_words
from sigcap.flows.jobs import report_progress
from sigcap.flows.open_study import import_all
from sigcap.study.storage.backups import KEPT, backup_folder, set_backup_folder
from sigcap.ui.study.desk import Desk
from sigcap.ui.widgets.dialogs import Dialog, choice, folder_field, form, listing, pick_folder

_FORMAT_NAMES = {
    "csv": "CSV tables",
    "svc2004": "SVC2004 text files",
    "svc": "BDALab .svc files",
    "inkml": "InkML",
    "iso": "ISO/IEC 19794-7",
    "svg": "Pictures only, as SVG",
    "png": "Pictures only, as PNG",
}


def export(desk: Desk) -> Dialog:
    def start() -> None:
        if not Path(folder.text()).is_absolute():
            raise SigcapError("Give the full path of a new folder.")
        work = partial(
            exporting.export,
            folder=folder.text(),
            format=formats.currentData(),
            raw=raw.isChecked(),
            internal=internal.isChecked(),
            progress=report_progress,
        )
        desk.lend("Exporting", work, lambda done: Dialog(desk.shell, "Exported", done.summary))

    path = desk.study.path
    folder = QLineEdit(str(path.with_name(f"{path.stem}-export-{date.today()}")))
    formats = choice((_FORMAT_NAMES.get(name, name), name) for name in EXPORT_FORMATS)
    raw = QCheckBox("Add the raw pen samples")
    internal = QCheckBox("For the lab only: include takes without consent to publish")
    return Dialog(
        desk.shell,
        "Export",
        "The takes that count are written to a new folder, with a manifest. It is not encrypted.",
        form(("New folder", folder_field(folder)), ("Format", formats)),
        raw,
        internal,
        confirm="Export",
        action=start,
    )


def choose_import(desk: Desk) -> None:
    pick_folder(desk.shell, "Import a data-set folder", lambda path: import_paths(desk, [path]))


def import_paths(desk: Desk, paths: Sequence[Path]) -> None:
    def report(lines: list[str]) -> None:
        desk.measure()
        Dialog(desk.shell, "Import", lines[0], *listing(lines[1:]))

    desk.lend("Importing", partial(import_all, paths=paths), report)


def choose_backup_folder(desk: Desk) -> Dialog:
    folder = QLineEdit(str(backup_folder(desk.study)))
    return Dialog(
        desk.shell,
        "Backups",
        f"The study is copied after each visit, and the latest {KEPT} copies are kept. "
        "A folder on another disk is safest.",
        form(("Folder", folder_field(folder))),
        confirm="Use this folder",
        action=lambda: set_backup_folder(desk.study, Path(folder.text())),
    )


def choose_station(desk: Desk) -> Dialog:
    def change() -> None:
        desk.study.station = prefix.text()

    prefix = QLineEdit(desk.study.station)
    return Dialog(
        desk.shell,
        "Station prefix",
        "These letters start every code issued from now on. Give each computer that collects into "
        "a copy of this study its own, so that no two people get the same code.",
        form(("Prefix", prefix)),
        confirm="Use this prefix",
        action=change,
    )


def close_or_reopen(desk: Desk) -> Dialog | None:
    def close() -> None:
        desk.study.close_collection()
        desk.changed.emit()

    if desk.study.is_closed:
        desk.study.reopen_collection()
        desk.changed.emit()
        return None
    gaps = study_words.gaps(desk.study.overview.all_progress())
    return Dialog(
        desk.shell,
        "Close the collection",
        "No more signers or takes are accepted until you reopen it. "
        + ("These gaps remain:" if gaps else "It has no gaps."),
        *listing(gaps),
        confirm="Close the collection",
        action=close,
    )
