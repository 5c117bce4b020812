import math
from dataclasses import replace
from pathlib import Path

import pytest

from sigcap.capture.samples import Calibration, Frame, Timing
from sigcap.errors import SigcapError
from sigcap.study.records import Draft
from sigcap.study.study import Study
from tests.study.collecting import capture, write

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "v1.sigcap"


def test_pen_data_is_written_and_read_as_in_format_1(study, code):
    query = "SELECT setup, points FROM recordings JOIN signatures USING (take) WHERE take = ?"
    with Study.open(FORMAT_1, read_only=True) as old:
        take = old.takes.by(old.signers.all()[0].code)[0]
        stored, read = tuple(old.store.row(query, take.id)), old.takes.capture(take.id)
    pen = capture(read.signature)
    assert read.timing == pen.timing
    for name in ("device", "calibration", "frame"):
        assert getattr(read.recording, name) == getattr(pen.recording, name)
    again = study.takes.save(Draft(study.schedule.advance(code), pen))
    assert tuple(study.store.row(query, again.id)) == stored


def test_an_unusual_setup_comes_back(study, code):
    pen = capture()
    calibration, frame = Calibration(0.1, 1 / 3, "ruler", "caf\udce9"), Frame(0, 0, 5, math.inf)
    recording = replace(pen.recording, calibration=calibration, frame=frame)
    pen = replace(pen, recording=recording, timing=Timing("event", math.nan))
    stored = study.takes.capture(study.takes.save(Draft(study.schedule.advance(code), pen)).id)
    assert (stored.recording.calibration, stored.recording.frame) == (calibration, frame)
    assert math.isnan(stored.timing.rate_hz)


@pytest.mark.parametrize(
    ("sound", "damaged"),
    [
        ('"frame"', '"frume"'),
        ('"lost_s"', '"lost_z"'),
        ('"synthetic"', '"synthetix"'),
        ("<i8", "<j8"),
        ("100.0", '"x"'),
        ("{", "["),
    ],
)
def test_a_damaged_setup_is_reported_as_damage(study, code, sound, damaged):
    take = write(study, code)
    study.store.run("UPDATE recordings SET setup = replace(setup, ?, ?)", sound, damaged)
    with pytest.raises(SigcapError, match=f"take {take.id} is missing or damaged"):
        study.takes.capture(take.id)
