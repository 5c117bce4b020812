import pytest

from sigcap import SigcapError
from sigcap.capture.sheets import Sheet


def test_the_mcyt_sheet_has_fifteen_frames_apart_and_within_it():
    sheet = Sheet()
    first, right, below, last = (sheet.frame(index) for index in (0, 1, 3, 14))
    assert len(sheet) == 15
    assert right.left > first.left + 37.5
    assert below.top > first.top + 17.5
    assert -63.5 < first.left == pytest.approx(-last.left - 37.5)
    assert -48.5 < first.top == pytest.approx(-last.top - 17.5)


def test_frames_count_on_to_the_next_sheet():
    sheet = Sheet()
    assert sheet.frame(16) == sheet.frame(1)
    assert sheet.caption(16) == "Sheet 2, frame 2 of 15"
    assert sheet.frame_at((0, 0), expected=16) == 22
    assert sheet.frame_at((500, 0), expected=16) == 16


def test_a_frame_must_fit():
    assert len(Sheet((127, 97))) == 1
    with pytest.raises(SigcapError, match="does not fit"):
        Sheet((130, 20))
