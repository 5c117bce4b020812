from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from sigcap import SigcapError
from sigcap.capture.derive import derive
from sigcap.capture.health import Grade
from sigcap.capture.samples import Device, Source
from sigcap.capture.sheets import CROSSES
from sigcap.flows.tablet import TabletCheck, TapOutcome, typed_size
from tests.capture.motion import PEN, in_ticks, recording, times

T = times(200)


def trial(t=T, device=PEN, **faults):
    """A take that shows all that a good tablet can do, but for `faults`."""
    sound = {"pressure": 0.01 + t / 3.1, "x_tilt": 20 * t - 30, "contact": np.abs(t - 2) > 0.1}
    return derive(recording(t, device, **sound | faults))


def checked(capture):
    check = TabletCheck()
    while not check.done:
        check.take(capture)
    return check


def test_a_good_tablet_passes():
    check = checked(trial())
    values = {reading.topic: reading.value for reading in check.readings}
    assert (values["Rate"], values["Tilt"]) == ("200 Hz", "Varies by 60°")
    assert (check.grade, check.awaited) == (Grade.GOOD, [])


@pytest.mark.parametrize(
    ("faults", "topic", "grade", "advice"),
    [
        ({"t": times(60)}, "Rate", Grade.LIMITED, "Under 100 Hz"),
        ({"t": times(30)}, "Rate", Grade.FAILED, "Under 100 Hz"),
        ({"t": T[np.abs(T - 1) > 0.1]}, "Rate", Grade.FAILED, "cable"),
        ({"stamp_ms": 0}, "Clock", Grade.LIMITED, "driver"),
        ({"x": np.rint(T * 300), "y": np.rint(T * 100)}, "Position", Grade.LIMITED, "pen mode"),
        ({"pressure": 0.5}, "Pressure", Grade.FAILED, "Turn on pressure"),
        ({"pressure": np.ceil(T * 5 + 0.1) / 16}, "Pressure", Grade.LIMITED, "16 steps"),
        ({"pressure": np.minimum(T + 0.01, 1)}, "Pressure", Grade.LIMITED, "firmer"),
        ({"pressure": 0.01 + T / 10}, "Pressure", Grade.LIMITED, "softer"),
        ({"x_tilt": 0}, "Tilt", Grade.LIMITED, "no pen angles"),
        ({"x_tilt": 25}, "Tilt", Grade.LIMITED, "not real"),
        ({"contact": True}, "Hover", Grade.LIMITED, "straight lines"),
    ],
)
def test_each_failing_is_named_with_its_cure(faults, topic, grade, advice):
    check = checked(trial(**faults))
    (reading,) = (each for each in check.readings if each.grade is not Grade.GOOD)
    assert (reading.topic, reading.grade, check.grade) == (topic, grade, grade)
    assert advice in reading.advice


def test_coarse_stamps_show_as_jitter():
    check = checked(trial(stamp_ms=in_ticks(T) * 1000))
    (clock,) = (each for each in check.readings if each.topic == "Clock")
    assert clock.value == "7.3 ms jitter"


def test_a_pen_that_arrives_as_a_mouse_gets_no_further():
    check = TabletCheck()
    check.take(trial(device=Device("Mouse", Source.MOUSE, "windows")))
    assert (check.step, check.grade) == (0, Grade.FAILED)
    assert "Use Windows Ink" in check.readings[0].advice
    check.take(trial(device=replace(PEN, platform="windows")))
    assert (check.step, check.grade) == (1, Grade.GOOD)


def test_a_brief_take_is_asked_for_again():
    check = TabletCheck()
    check.take(trial(times(200, 0.4)))
    assert check.step == 0
    assert "too brief" in check.message.text


def test_typed_sizes():
    assert typed_size(" 152,4", "95.25") == (152.4, 95.25)
    with pytest.raises(SigcapError, match="as numbers"):
        typed_size("", "95")


def test_four_taps_save_a_calibration_and_a_bounce_is_no_tap():
    check = TabletCheck()
    calibrator, outcomes = check.calibrator, []
    calibrator.start_tapping()
    assert check.instruction.endswith("tap cross 1, top left.")
    for x, y in (np.array(CROSSES) * (5, 4) + 350)[[0, 0, 1, 2, 3]]:
        for contact in (True, False):
            sample = SimpleNamespace(x=x, y=y, contact=contact)
            outcomes.append(calibrator.add_sample(sample, "Pen", "one monitor"))
    assert list(filter(None, outcomes)) == [TapOutcome.NEXT_CROSS] * 3 + [TapOutcome.CALIBRATED]
    assert "0.2000 × 0.2500 mm" in calibrator.status("Pen", "one monitor")
    assert check.instruction.startswith("Step 1")
