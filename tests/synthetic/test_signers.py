import numpy as np
import pytest
from scipy.stats import lognorm

from sigcap import SigcapError, Signature
from sigcap.capture.derive import derive
from sigcap.capture.samples import Source
from sigcap.synthetic import SyntheticSigner, as_recording, synthetic_corpus, synthetic_people
from sigcap.synthetic.gesture import Gesture


def test_one_move_is_a_circular_arc_with_a_lognormal_profile():
    one = np.ones(1)
    half_circle = Gesture(one * 20 + 0j, one * np.pi, one, one / 2, one > 0, 0.11, 120, 60)
    t, x, y, *_ = half_circle.points(500)
    assert np.hypot(x - 10, y) == pytest.approx(10)
    turned = np.arctan2(np.abs(y), 10 - x) / np.pi
    assert turned == pytest.approx(lognorm(0.22, scale=0.5).cdf(t), abs=1e-3)


def test_a_take_depends_only_on_its_seed_and_number():
    first, second, third = SyntheticSigner(4).sign(3)
    assert np.array_equal(SyntheticSigner(4).sign(1, start=2)[0].x, third.x)
    assert not np.array_equal(first.x[:50], second.x[:50])


def test_signatures_are_of_plausible_size_length_and_make():
    signatures = [SyntheticSigner(seed).sign(1)[0] for seed in range(300)]
    for signature in signatures:
        assert 8 < np.ptp(signature.x) < 90
        assert 5 < np.ptp(signature.y) < 40
        assert signature.contact[[0, -1]].all()
        assert np.array_equal(signature.pressure > 0, signature.contact)
        assert signature.pressure.max() < 1
        assert 20 < signature.altitude.min() < signature.altitude.max() < 90
    durations = [signature.duration for signature in signatures]
    assert 0.6 < min(durations) < 1
    assert 5.5 < max(durations) < 7.5
    assert np.median([len(signature.strokes) for signature in signatures]) >= 3


@pytest.mark.parametrize("duration", [0.4, 1, 3, 20])
def test_the_duration_can_be_chosen(duration):
    takes = SyntheticSigner(1, duration=duration).sign(10)
    assert np.mean([take.duration for take in takes]) == pytest.approx(duration, rel=0.1)


def test_any_rate_samples_the_same_movement():
    gesture = SyntheticSigner(2).gesture(0)
    fast, slow = Signature.from_points(*gesture.points(200)[:4]), gesture.signature()
    assert fast.duration == pytest.approx(slow.duration, abs=0.011)
    assert np.abs(fast.x[:200] - slow.x[:200]).max() < 0.2


def test_shape_rhythm_and_pressure_errors_all_shrink_with_skill():
    def errors(skill):
        for seed in range(20):
            target = SyntheticSigner(seed)
            true, forged = target.gesture(0), SyntheticSigner(99).imitation(target, skill, 0)
            yield [
                np.abs(getattr(true, part) - getattr(forged, part)).mean()
                for part in ("targets", "seconds", "pressures")
            ]

    by_skill = [np.mean(list(errors(skill)), axis=0) for skill in (0, 0.5, 1)]
    assert (np.diff(by_skill, axis=0) < 0).all()


def test_a_skill_out_of_range_is_refused():
    with pytest.raises(SigcapError, match="between 0 and 1, not 70"):
        SyntheticSigner(1).forge(SyntheticSigner(2), 70, 1)


def test_a_corpus_has_the_shape_of_mcyt():
    corpus = synthetic_corpus(7, seed=3)
    assert list(corpus) == list(synthetic_people(7, seed=3))
    writer = corpus["W005"]
    assert (len(writer.genuine), len(writer.forgeries)) == (25, 25)
    forgers = [take.forger for take in writer.forged_takes]
    assert forgers == np.repeat(["W006", "W007", "W001", "W002", "W003"], 5).tolist()
    assert {take.source for take in writer.genuine_takes + writer.forged_takes} == {
        Source.SYNTHETIC
    }


def test_a_lone_writer_has_no_forgeries():
    assert synthetic_corpus(1)["W001"].forgeries == []


def test_a_recording_derives_to_the_signature_it_was_made_from():
    (signature,) = SyntheticSigner(2).sign(1)
    capture = derive(as_recording(signature))
    derived = capture.signature
    assert capture.recording.device.source is Source.SYNTHETIC
    assert derived.in_mm
    assert derived.strokes == signature.strokes
    assert derived.y - derived.y[0] == pytest.approx(signature.y - signature.y[0])
    for channel in ("pressure", "azimuth", "altitude"):
        assert getattr(derived, channel) == pytest.approx(getattr(signature, channel), abs=1e-3)
