"""The sheets are measured as an independent renderer draws them, ten dots to the millimetre."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from sigcap import SigcapError, Signature
from sigcap.capture.sheets import CROSSES, Sheet
from sigcap.study.withdrawal import withdraw
from sigcap.synthetic import SyntheticSigner
from sigcap.ui.printing import save_target
from sigcap.ui.sheet_pdfs import save_calibration_sheet, save_frame_sheets
from tests.study.collecting import collect, new_study

pytestmark = pytest.mark.usefixtures("qapp")
TARGET = SyntheticSigner(2).sign(1)[0]


def marks(path, darker_than):
    """The (x, y) of the first page's dark dots, in millimetres from its centre."""
    if not shutil.which("pdftoppm"):
        pytest.skip("pdftoppm is not installed")
    subprocess.run(["pdftoppm", "-r", "254", "-gray", "-singlefile", path, path], check=True)
    page = np.array(Image.open(f"{path}.pgm"))
    return (np.argwhere(page < darker_than) + 0.5 - np.array(page.shape) / 2)[:, ::-1] / 10


def around(dots, centre, reach):
    near = dots[(np.abs(dots - centre) < reach).all(axis=1)]
    return (near.min(axis=0) + near.max(axis=0)) / 2, np.ptp(near, axis=0)


def test_the_crosses_are_where_calibration_expects_them(tmp_path):
    save_calibration_sheet(tmp_path / "sheet.pdf", Sheet())
    dots = marks(tmp_path / "sheet.pdf", 60)
    for cross in CROSSES:
        assert np.median(dots[np.hypot(*(dots - cross).T) < 4], axis=0) == pytest.approx(
            cross, abs=0.2
        )


def test_frames_have_their_true_size_and_place(tmp_path):
    save_frame_sheets(tmp_path / "frames.pdf", Sheet(), pages=2)
    dots = marks(tmp_path / "frames.pdf", 60)
    for frame in map(Sheet().frame, (0, 7, 14)):
        middle = frame.left + 18.75, frame.top + 8.75
        centre, size = around(dots, middle, (19.5, 9.5))
        assert [*centre, *size] == pytest.approx([*middle, 37.5, 17.5], abs=0.25)


def test_a_target_is_printed_at_true_size(tmp_path):
    save_frame_sheets(tmp_path / "trace.pdf", Sheet((120, 90)), target=TARGET)
    _, size = around(marks(tmp_path / "trace.pdf", 220), (0, 0), (55, 40))
    true = [np.ptp(axis[TARGET.contact]) for axis in (TARGET.x, TARGET.y)]
    assert size == pytest.approx(true, abs=0.5)


def test_a_printed_target_is_the_same_whatever_the_pens_speed(tmp_path):
    steady = np.linspace(0, 1, 200)
    for name, along in (("steady", steady), ("hurried", steady**3)):
        line = Signature(30 * along, 0 * along, along >= 0, along < 0, in_mm=True)
        save_frame_sheets(tmp_path / name, Sheet(), target=line)
    steady, hurried = (
        re.findall(rb"\nstream\n(.*?)endstream", (tmp_path / name).read_bytes(), re.DOTALL)
        for name in ("steady", "hurried")
    )
    drawn = [stream for stream in steady if b"xpacket" not in stream]  # Without the date.
    assert drawn == [stream for stream in hurried if b"xpacket" not in stream] != []


def test_a_withdrawal_names_a_printed_target(tmp_path):
    with new_study(tmp_path) as study:
        printed, other = collect(study, 2)
        save_target(tmp_path / "target.pdf", study, printed, study.takes.by(printed)[0].id)
        assert not withdraw(study, other).exports
        (copy,) = withdraw(study, printed).exports
    assert str(tmp_path / "target.pdf") in copy.advice


def test_what_cannot_be_printed_is_explained(tmp_path):
    with pytest.raises(SigcapError, match="without a calibration"):
        save_frame_sheets(tmp_path / "a.pdf", Sheet(), target=replace(TARGET, in_mm=False))
    with pytest.raises(SigcapError, match="no common paper"):
        save_frame_sheets(tmp_path / "a.pdf", Sheet(area_mm=(600, 400)))
    with pytest.raises(SigcapError, match="could not be written"):
        save_frame_sheets(tmp_path / "gone" / "a.pdf", Sheet())
