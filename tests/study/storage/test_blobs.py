import math
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from sigcap.capture.samples import Calibration, Frame, Timing
from sigcap.errors import SigcapError
from sigcap.study.records import Draft
from sigcap.study.study import Study
from tests.study.collecting import capture, tamper

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "v1.sigcap"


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
def test_a_damaged_setup_of_format_1_is_reported_as_damage(tmp_path, sound, damaged):
    path = shutil.copy(FORMAT_1, tmp_path)
    tamper(path, f"UPDATE recordings SET setup = replace(setup, '{sound}', '{damaged}')")
    with Study.open(path, read_only=True) as study:
        take = study.takes.by(study.signers.all()[0].code)[0]
        with pytest.raises(SigcapError, match=f"take {take.id} of V-001-. is missing or damaged"):
            study.takes.capture(take.id)
