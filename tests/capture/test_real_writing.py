"""Real people's writing passes through capture untouched."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from sigcap.capture.derive import derive
from sigcap.capture.glitches import WILD_POSITIONS, mend
from sigcap.capture.recorder import Recorder
from sigcap.capture.samples import SAMPLE, Frame, Recording, Sample
from sigcap.engine.checks import check_capture
from tests.pens.nfi import CALIBRATION, PEN, TAP_PX, samples_of
from tests.pens.replay import pen_path

MCYT_FRAME_PX = np.divide((37.5, 17.5), CALIBRATION.mm_per_px_x)


@pytest.fixture(scope="module")
def raw(nfi_folder):
    paths = sorted(nfi_folder.glob("*/*.hwr"))
    return {f"{path.parent.name}/{path.stem}": np.array(samples_of(path), SAMPLE) for path in paths}


def recorded(samples, limit_s):
    """How many samples in contact each take has, and how many gestures were seen."""
    recorder, gestures = Recorder(TAP_PX), []
    recorder.on_gesture = lambda: gestures.append(1)
    if limit_s:
        recorder.on_pause = lambda so_far, answer: answer(limit_s)
    takes = [*map(recorder.add, samples), recorder.finish()]
    return [int(take["contact"].sum()) for take in takes if take is not None], len(gestures)


def test_no_nfi_take_loses_a_sample_or_makes_the_gesture(raw):
    wrong = [
        name
        for name, samples in raw.items()
        if recorded(map(Sample._make, samples.tolist()), 30 if "forgeries" in name else None)
        != ([samples["contact"].sum()], 0)
    ]
    assert (len(raw), wrong) == (1552, [])


def test_no_svc2004_signature_makes_the_gesture(svc):
    gestures = 0
    for writer in svc.values():
        for signature in (*writer.genuine, *writer.forgeries):
            path = pen_path(signature, (0, 0, 400, 200), rate_hz=100)[:, :4].tolist()
            samples = (
                Sample(
                    round(1000 * t) + 1, round(1e9 * t), -1, x, y, pressure, contact=pressure > 0
                )
                for t, x, y, pressure in path
            )
            gestures += recorded(samples, 30)[1]
    assert gestures == 0


def test_no_ink_of_nfi_is_mended_but_its_one_wild_sample(raw):
    mended_ink = {}
    for name, samples in raw.items():
        for calibration in (CALIBRATION, None):
            mended, counts = mend(Recording(samples, PEN, calibration))
            if (mended != samples)[mended["contact"]].any():
                mended_ink[name] = counts
    assert mended_ink == {"forgeries/NFI-10001002": {WILD_POSITIONS: 1}}


def test_nfi_at_true_size_hardly_ever_gets_a_technical_finding(raw):
    width, height = MCYT_FRAME_PX
    found = Counter()
    for samples in raw.values():
        capture = derive(Recording(samples, PEN, CALIBRATION))
        ink = samples[samples["contact"]]
        for placing, (left, middle) in {
            "centred": (960 - width / 2, 540),
            "from the left edge": (ink["x"].min(), 540),
            "first touch at the left edge": (ink["x"][0], ink["y"][0]),
        }.items():
            frame = Frame(left, middle - height / 2, width, height)
            findings = check_capture(
                replace(capture, recording=replace(capture.recording, frame=frame))
            )
            found[placing] += bool(findings)
            if placing != "first touch at the left edge":
                assert not any("outside" in finding.message for finding in findings)
    assert max(found.values()) < 0.025 * len(raw)
