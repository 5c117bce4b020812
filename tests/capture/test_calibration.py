import json

import numpy as np
import pytest

from sigcap import SigcapError
from sigcap.capture.calibration import (
    CARD,
    SHEET,
    after_check,
    from_stated_size,
    from_taps,
    save_calibration,
    stored_calibration,
    why_uncalibrated,
)
from sigcap.capture.samples import Calibration, Frame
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
        (TAPS[::-1], "clockwise"),
        (TAPS * 0, "clockwise"),
        (TAPS + np.array([[0, 0], [0, 0], [60, 0], [0, 0]]), "miss a rectangle"),
        (TAPS @ [[1, 0.1], [-0.1, 1]], "straight"),
    ],
)
def test_bad_taps_are_refused(taps, cause):
    with pytest.raises(SigcapError, match=cause):
        from_taps(taps, "pen", "one")


@pytest.mark.parametrize(("gauge", "tap_sd_mm"), [(SHEET, 0.25), (CARD, 0.5)])
@pytest.mark.parametrize("change", [(1, 1), (1, 0.9), (1.1, 1), (2, 1), (1.33, 1.33)], ids=str)
def test_a_check_tells_a_changed_mapping_from_an_unsteady_hand(gauge, tap_sd_mm, change):
    stored, random = from_taps(TAPS, "pen", "one"), np.random.default_rng(0)
    for _ in range(50):
        on_tablet = np.sign(CROSSES) * gauge.size_mm / 2 + random.normal(0, tap_sd_mm, (4, 2))
        taps = (on_tablet + random.uniform(-20, 20, 2)) * (12, 10) * change
        assert after_check(stored, taps, gauge).has_failed == (change != (1, 1))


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


def test_a_file_of_the_first_release_is_read_and_is_due_a_check(private_home):
    scale = {"mm_per_px_x": 0.1, "mm_per_px_y": 1 / 9, "method": "stated size", "screens": "one"}
    text = json.dumps(
        [{"calibration": scale, "device": "pen", "centre": [2880.0, 540.0]}], indent=2
    )
    file = private_home / "calibrations.json"
    file.write_text(text)
    stored = stored_calibration("one")
    assert (stored.calibration, stored.centre) == (Calibration(**scale), (2880, 540))
    assert stored.is_due_a_check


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
