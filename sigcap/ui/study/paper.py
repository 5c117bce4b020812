"""What a study puts on paper: sheets of frames, and the slip with a signer's code."""

import math
from functools import partial
from html import escape
from pathlib import Path

from PySide6.QtGui import QPdfWriter, QTextDocument
from PySide6.QtWidgets import QWidget

from sigcap.capture.sheets import Sheet
from sigcap.errors import SigcapError
from sigcap.signature import Signature
from sigcap.study.protocol import Protocol
from sigcap.study.study import Study
from sigcap.ui.tablet.printing import offer_pdf, save_frame_sheets

_FRAMES_PER_TAKE = 1.3  # Redos and practice use up frames too.


def sheet_of(protocol: Protocol) -> Sheet:
    return Sheet(protocol.frame_mm, protocol.sheet_mm)


def print_sheets(parent: QWidget, study: Study, target: Signature | None = None) -> None:
    """Offer a PDF of enough sheets for one session, or of one sheet with a `target` to trace."""
    protocol, sheet = study.protocol, sheet_of(study.protocol)
    takes = (protocol.genuine_per_signer + protocol.forgeries_per_signer) / protocol.sessions
    pages = 1 if target else math.ceil(takes * _FRAMES_PER_TAKE / len(sheet))
    save = partial(save_frame_sheets, sheet=sheet, pages=pages, target=target)
    offer_pdf(parent, study.path.with_name("sheets.pdf"), save)


def print_slip(parent: QWidget, study: Study, code: str) -> None:
    offer_pdf(parent, study.path.with_name("slip.pdf"), partial(save_slip, study=study, code=code))


def save_slip(path: Path, study: Study, code: str) -> None:
    prompts = study.protocol.prompts
    due = study.overview.progress_of(study.signers.get(code)).due_back
    lines = (prompts.slip, prompts.come_back.format(date=due) if due else "")
    page = QTextDocument()
    page.setHtml(
        f"<h3>{escape(study.name)}</h3>"
        f"<p style='font-size: 32pt; font-family: monospace'>{escape(code)}</p>"
        + "".join(f"<p>{escape(line)}</p>" for line in lines)
        + "<hr>"
    )
    page.print_(QPdfWriter(str(path)))
    if not path.is_file():
        raise SigcapError(f"{path} could not be written: choose another folder.")
