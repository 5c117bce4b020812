import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import sigcap
from sigcap.capture.derive import derive
from sigcap.capture.samples import Device, Frame, Source
from sigcap.engine.checks import check_capture
from sigcap.findings import Severity
from sigcap.synthetic import SyntheticSigner, as_recording
from tests.engine.checks.takes import DOT, LINE, T, captured, codes, mid_stroke

from_points = sigcap.Signature.from_points
SIGNER = SyntheticSigner(14, duration=2.6)
PEN = Device("Pen", Source.PEN)
(GOOD,) = SIGNER.sign(1)
LOOPS = np.array([T + 9 * np.sin(19 * T), 6 * np.cos(19 * T)])


@pytest.mark.parametrize("seed", range(12))
def test_a_good_take_raises_nothing(seed):
    for signature in SyntheticSigner(seed).sign(3):
        assert check_capture(captured(signature)) == sigcap.check(signature) == []


def test_no_real_signature_is_redone_for_what_it_shows_alone(svc):
    signatures = [each for writer in svc.values() for each in writer.genuine + writer.forgeries]
    assert [each for each in signatures if any(f.redo for f in sigcap.check(each))] == []


@pytest.mark.parametrize(
    ("signature", "code"),
    [
        (DOT, "dot"),
        (LINE, "line"),
        (sigcap.Signature.from_points(T[:20], np.sin(20 * T[:20]), T[:20]), "too_short"),
        (sigcap.Signature.from_points([0], [1], [1]), "dot"),
    ],
)
def test_what_is_no_signature_is_one_fault(signature, code):
    for references in ([], SIGNER.sign(5)):
        (finding,) = sigcap.check(signature, references)
        assert (finding.code, finding.severity, finding.redo) == (code, Severity.FAULT, True)


def scaled(signature, unit):
    return replace(signature, x=signature.x * unit, y=signature.y * unit, in_mm=False)


@pytest.mark.parametrize("unit", [1e-4, 1e-2, 1, 1e4])
def test_references_show_that_unknown_units_are_not_millimetres(unit):
    references = [scaled(each, unit) for each in SIGNER.sign(5, start=1)]
    assert sigcap.check(scaled(GOOD, unit), references) == []


@pytest.mark.parametrize(("radius", "redo"), [(0.01, False), (0.2, True), (1, False)])
def test_a_tiny_take_is_queried_unless_it_could_be_in_metres(radius, redo):
    (finding,) = sigcap.check(scaled(GOOD, radius / GOOD.radius))
    assert (finding.code, finding.redo) == ("tiny", redo)


@pytest.mark.parametrize(
    ("curve", "code"),
    [
        (lambda p: np.minimum(p * 3, 1), "pressure_clipped"),
        (lambda p: np.minimum(p * 2, 0.8), "pressure_clipped"),
        (lambda p: 0.5 * (p > 0), "pressure_constant"),
        (lambda p: p / 12, "pressure_light"),
    ],
)
def test_poor_pressure_is_labelled_and_kept(curve, code):
    (finding,) = sigcap.check(replace(GOOD, pressure=curve(GOOD.pressure)))
    assert (finding.code, finding.redo) == (code, False)


@pytest.mark.parametrize(
    ("source", "expected"), [(Source.PEN, ["pressure_constant"]), (Source.MOUSE, [])]
)
def test_only_a_pen_is_expected_to_feel_pressure(source, expected):
    recording = replace(as_recording(GOOD), device=Device("Device", source))
    recording.samples["pressure"] = 0.5 * recording.samples["contact"]
    recording.samples["contact"][-1] = False
    assert codes(check_capture(derive(recording))) == expected


@pytest.mark.parametrize("rate_hz", [60, 100, 200])
def test_one_wild_sample_is_a_spike_at_any_rate(rate_hz):
    t, x, y, pressure, *_ = SIGNER.gesture(0).points(rate_hz)
    y = y.copy()
    y[np.flatnonzero(pressure)[rate_hz // 2]] += 2 * GOOD.radius
    (finding,) = sigcap.check(sigcap.Signature.from_points(t, x, y, pressure))
    assert (finding.code, finding.redo) == ("spikes", True)


def test_a_spike_that_dwarfs_the_signature_is_not_called_a_dot():
    y = GOOD.y.copy()
    y[mid_stroke(GOOD)] += 50 * GOOD.radius
    (finding,) = sigcap.check(replace(GOOD, y=y))
    assert (finding.code, finding.severity) == ("spikes", Severity.FAULT)


def test_a_spike_is_found_between_the_points_that_a_fast_tablet_keeps():
    t, x, y, pressure, *_ = SIGNER.gesture(0).points(200)
    found = []
    for point in np.flatnonzero(pressure)[::7]:
        wild = y + GOOD.radius * (np.arange(len(y)) == point)
        found.append("spikes" in codes(sigcap.check(from_points(t, x, wild, pressure))))
    assert np.mean(found) > 0.85


@pytest.mark.parametrize(("in_mm", "redo"), [(True, False), (False, True)])
def test_a_millimetre_of_scatter_does_not_spoil_a_small_signature(in_mm, redo):
    x, y = (values * 3 / GOOD.radius for values in (GOOD.x, GOOD.y))
    y[mid_stroke(GOOD)] += 1.1
    (finding,) = sigcap.check(replace(GOOD, x=x, y=y, in_mm=in_mm))
    assert (finding.code, finding.redo) == ("spikes", redo)


def test_small_spikes_are_found_at_any_writing_speed():
    found = []
    for point in np.flatnonzero(GOOD.contact)[::3]:
        y = GOOD.y.copy()
        y[point] += GOOD.radius / 2
        found.append(codes(sigcap.check(replace(GOOD, y=y))) == ["spikes"])
    assert np.mean(found) > 0.95


def test_a_halt_and_a_spurt_in_a_fast_stroke_are_no_spike():
    speeds = np.full(40, 0.15)
    speeds[20:22] = 0, 0.3
    angle = speeds.cumsum()
    assert sigcap.check(from_points(T[:40], 9 * np.cos(angle), 9 * np.sin(angle))) == []


def test_a_spike_in_the_air_spoils_no_ink():
    y = GOOD.y.copy()
    y[GOOD.strokes[0].stop + 5] += 4 * GOOD.radius
    (finding,) = sigcap.check(replace(GOOD, y=y))
    assert (finding.code, finding.redo) == ("spikes", False)


@pytest.mark.parametrize(("lost", "severity"), [(6, Severity.NOTE), (25, Severity.FAULT)])
def test_lost_samples_matter_by_their_length(lost, severity):
    recording, start = as_recording(GOOD), mid_stroke(GOOD)
    samples = np.delete(recording.samples, slice(start, start + lost))
    capture = derive(replace(recording, samples=samples))
    for findings in (check_capture(capture), sigcap.check(capture.signature)):
        assert [(each.code, each.severity) for each in findings] == [("samples_lost", severity)]


@pytest.mark.parametrize("lost", [20, 33])  # The second is a whole loop, which ends where it began.
def test_pressure_that_holds_across_a_gap_shows_lost_samples_without_hover(lost):
    kept = np.r_[:60, 60 + lost : len(T)]
    signature = from_points(T[kept], *LOOPS[:, kept], 0.5 + 0.2 * np.sin(3 * T[kept]))
    assert len(signature.strokes) == 1
    assert [(f.code, f.redo) for f in sigcap.check(signature)] == [("samples_lost", True)]


def test_pressure_that_fades_into_a_gap_shows_a_lift():
    kept, pressure = np.r_[:60, 80 : len(T)], 0.5 + 0.2 * np.sin(3 * T)
    pressure[58:60] *= 0.8, 0.4
    signature = from_points(T[kept], *LOOPS[:, kept], pressure[kept])
    assert (len(signature.strokes), sigcap.check(signature)) == (2, [])


def test_one_gap_without_pressure_is_noted_unless_the_references_settle_it():
    def written(kept, phase=0.0):
        return from_points(T[kept], *(LOOPS + 0.2 * np.sin(5 * T + phase))[:, kept])

    def found(references):
        findings = sigcap.check(written(broken), references)
        return [each.redo for each in findings if each.code == "samples_lost"]

    broken = np.r_[:60, 80 : len(T)]
    assert found([]) == [False]
    assert found([written(slice(None), phase) for phase in (1, 2, 3)]) == [True]
    assert found([written(broken, phase) for phase in (1, 2, 3)]) == []
    assert found([from_points(T, *LOOPS, contact=abs(T - 0.7) > 0.1)]) == []


def test_a_take_ended_with_the_pen_down_is_put_to_the_operator():
    recording = as_recording(GOOD)
    samples = recording.samples[: mid_stroke(GOOD)]
    (finding,) = check_capture(derive(replace(recording, samples=samples, device=PEN)))
    assert (finding.code, finding.severity) == ("cut_short", Severity.QUERY)


@pytest.mark.parametrize(
    ("across", "down", "size", "remedy"),
    [
        (0, 0, 1, None),
        (0, 0, 1.8, None),
        (0.4, 0, 1.8, None),  # Begun at the left edge.
        (0.8, 0, 1, "write further left."),
        (-0.8, 0, 1, "write further right."),
        (0, 1, 1, "write higher."),
        (1, -1, 1, "write further left and lower."),
        (0, 0, 2.5, "write smaller."),
    ],
)
def test_the_frame_matters_only_to_a_misplaced_or_huge_take(across, down, size, remedy):
    """The take is `size` frames large, and `across` and `down` frames from the frame's middle."""
    recording = as_recording(GOOD)
    width, height = (np.ptp(recording.samples[axis]) / size for axis in "xy")
    frame = Frame(480 - (across + 0.5) * width, 240 - (down + 0.5) * height, width, height)
    findings = check_capture(derive(replace(recording, frame=frame)))
    assert [(each.code, each.redo) for each in findings] == [("left_frame", False)] * bool(remedy)
    assert all(each.message.endswith(remedy) for each in findings)


def test_checking_a_capture_needs_no_slow_import():
    program = (
        "import sys; from sigcap.engine.checks import check_capture;"
        "from sigcap.capture.derive import derive; from sigcap import synthetic;"
        "check_capture(derive(synthetic.as_recording(synthetic.SyntheticSigner(1).sign(1)[0])));"
        "sys.exit(any(name in sys.modules for name in ('numba', 'scipy', 'pydantic')))"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
