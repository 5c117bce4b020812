import json

import numpy as np
import pytest

from sigcap import SigcapError
from sigcap.capture.calibration import (
    from_stated_size,
    from_taps,
    save_calibration,
    stored_calibration,
    why_uncalibrated,
)
from sigcap.capture.samples import Frame
from sigcap.capture.sheets import CROSSES

TAPS = np.array(CROSSES) * (12, 10) + (960, 540)
MONITOR = Frame(1920, 0, 1920, 1080)


def test_taps_give_each_axis_its_scale():
    stored = from_taps(TAPS + np.random.default_rng(0).normal(0, 2, (4, 2)), "pen", "one")
    scale = stored.calibration.mm_per_px_x, stored.calibration.mm_per_px_y
    assert scale == pytest.approx((1 / 12, 1 / 10), rel=0.01)
    assert stored.centre == pytest.approx((960, 540), abs=3)


@pytest.mark.parametrize(
    ("taps", "cause"),
    [
        (TAPS[::-1], "order"),
        (TAPS * 0, "order"),
        (TAPS + np.array([[0, 0], [0, 0], [60, 0], [0, 0]]), "miss a rectangle"),
        (TAPS @ [[1, 0.1], [-0.1, 1]], "straight"),
    ],
)
def test_bad_taps_are_refused(taps, cause):
    with pytest.raises(SigcapError, match=cause):
        from_taps(taps, "pen", "one")


def test_a_stated_size_is_spread_over_the_mapped_area():
    stored = from_stated_size((192, 120), MONITOR, "pen", "one")
    assert (stored.calibration.mm_per_px_x, stored.calibration.mm_per_px_y) == (0.1, 1 / 9)
    assert stored.centre == (2880, 540)
    with pytest.raises(SigcapError, match="in millimetres"):
        from_stated_size((6, 3.7), MONITOR, "pen", "one")


def test_a_calibration_holds_for_its_own_pen_and_screens():
    assert "not known" in why_uncalibrated("one")
    first, second = (from_taps(TAPS * zoom, "pen", "one") for zoom in (1, 2))
    docked = from_taps(TAPS, "pen", "two")
    for stored in (first, second, docked):
        save_calibration(stored)
    assert stored_calibration("one", "pen") == stored_calibration("one") == second
    assert stored_calibration("two", "pen") == docked
    assert why_uncalibrated("one", "pen") == ""
    assert "screen set-up has changed" in why_uncalibrated("three", "pen")
    assert "another tablet" in why_uncalibrated("one", "other pen")


def test_a_file_of_the_first_release_is_read_and_written_the_same(private_home):
    scale = {"mm_per_px_x": 0.1, "mm_per_px_y": 1 / 9, "method": "stated size", "screens": "one"}
    text = json.dumps(
        [{"calibration": scale, "device": "pen", "centre": [2880.0, 540.0]}], indent=2
    )
    file = private_home / "calibrations.json"
    file.write_text(text)
    assert stored_calibration("one") == from_stated_size((192, 120), MONITOR, "pen", "one")
    save_calibration(stored_calibration("one"))
    assert file.read_text() == text


@pytest.mark.parametrize("text", ['[{"device"', "{}", "[3]", '[{"device": "pen"}]'])
def test_a_damaged_file_is_named_and_kept(private_home, text):
    (private_home / "calibrations.json").write_text(text)
    assert stored_calibration("one") is None
    assert "calibrations.json cannot be read" in why_uncalibrated("one")
    save_calibration(from_taps(TAPS, "pen", "one"))
    assert stored_calibration("one")
    assert [copy.read_text() for copy in private_home.glob("*.unreadable-*")] == [text]


def test_a_file_that_cannot_be_opened_is_not_replaced(private_home, monkeypatch):
    def refuse(path):
        raise PermissionError("Access is denied")

    (private_home / "calibrations.json").write_text("[]")
    monkeypatch.setattr("pathlib.Path.read_bytes", refuse)
    with pytest.raises(SigcapError, match="denied"):
        save_calibration(from_taps(TAPS, "pen", "one"))
    assert (private_home / "calibrations.json").read_text() == "[]"
