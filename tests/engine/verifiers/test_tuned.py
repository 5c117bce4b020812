import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from sigcap import Signature, enroll
from sigcap.analysis.error_rates import WriterScores, performance
from sigcap.synthetic import SyntheticSigner

SIGNER = SyntheticSigner(14, duration=3)
REFERENCES, LATER = SIGNER.sign(5), SIGNER.sign(5, start=5)
FORGERIES = SyntheticSigner(3).forge(SIGNER, 0.2, 5)

DEVICES = {
    "full": lambda s: s,
    "no tilt": lambda s: replace(s, altitude=None, azimuth=None),
    "no pressure": lambda s: replace(s, pressure=None, altitude=None, azimuth=None),
    "constant pressure": lambda s: replace(s, pressure=s.contact * 0.5),
    "position only": lambda s: Signature.from_points(s.t, s.x, s.y),
}


def retimed(signature, t):
    return Signature.from_points(
        np.arange(len(t)) / 100,
        *(np.interp(t, signature.t, v) for v in (signature.x, signature.y, signature.pressure)),
    )


@pytest.mark.parametrize("enrolled", DEVICES.values(), ids=DEVICES)
@pytest.mark.parametrize("probed", DEVICES.values(), ids=DEVICES)
def test_one_threshold_serves_whatever_either_device_lacks(enrolled, probed):
    template = enroll(map(enrolled, REFERENCES))
    assert template.scores(map(probed, LATER)).max() < template.threshold
    assert template.scores(map(probed, FORGERIES)).min() > template.threshold


@pytest.mark.parametrize("copies", [1, 5])
def test_one_take_is_enough_and_copies_add_nothing(copies):
    template = enroll(REFERENCES[:1] * copies)
    assert template.scores(LATER).max() < template.threshold < template.scores(FORGERIES).min()
    np.testing.assert_allclose(template.scores(LATER), enroll(REFERENCES[:1]).scores(LATER))


def test_where_the_pen_hovers_changes_nothing():
    probe, template = LATER[0], enroll(REFERENCES)
    assert not probe.contact.all()
    wandering = replace(probe, y=probe.y + 30 * ~probe.contact)
    assert template.score(wandering) == template.score(probe)


def test_each_penalty_counts_but_cannot_reject_alone():
    probe, template = LATER[0], enroll(REFERENCES)
    lighter = replace(probe, pressure=probe.pressure / 10)
    flatter = replace(probe, altitude=probe.altitude - 30)
    turned = replace(probe, azimuth=(probe.azimuth + 180) % 360)
    for changed in (lighter, flatter, turned):
        assert template.score(probe) * 1.05 < template.score(changed) < template.threshold


def test_a_pen_that_reports_a_constant_tilt_has_none():
    probe, template = LATER[0], enroll(REFERENCES)
    upright = replace(probe, altitude=probe.altitude * 0 + 90, azimuth=probe.azimuth * 0)
    assert template.score(upright) == template.score(DEVICES["no tilt"](probe))


def test_a_probe_in_other_units_than_the_references_scores_the_same():
    probe, template = LATER[0], enroll(REFERENCES)
    in_pixels = replace(probe, x=probe.x * 4, y=probe.y * 4, in_mm=False)
    assert template.score(in_pixels) == pytest.approx(template.score(probe))


@pytest.mark.parametrize("count", [1, 2, 5, 25])
def test_the_threshold_serves_any_number_of_references(count):
    template = enroll(SIGNER.sign(count, start=10))
    strangers = [SyntheticSigner(seed).sign(1)[0] for seed in range(20, 30)]
    assert template.scores(LATER).max() < template.threshold
    assert template.scores(strangers).min() > 1.3 * template.threshold


def test_a_faithful_but_slow_copy_and_a_fragment_are_rejected():
    probe, template = LATER[0], enroll(REFERENCES)
    assert template.score(retimed(probe, np.arange(0, probe.duration, 0.01 / 30))) > 1
    assert template.score(retimed(probe, probe.t[:30])) > 1


def test_the_alignment_finds_the_reference_and_undoes_a_slow_start():
    source = REFERENCES[3]
    t = np.concatenate((np.arange(0, 1, 0.005), source.t[100:]))
    probe = retimed(source, t)
    alignment = enroll(REFERENCES).align(probe, reference=3)
    assert set(alignment.probe_points) == set(range(len(probe)))
    assert set(alignment.reference_points) == set(range(len(source)))
    assert (np.diff([alignment.probe_points, alignment.reference_points]) >= 0).all()
    assert np.abs(t[alignment.probe_points] * 100 - alignment.reference_points).mean() < 1.5
    assert enroll(REFERENCES).align(REFERENCES[2]).reference == 2


def test_signatures_of_five_minutes_align_in_bounded_memory():
    first, second = (retimed(s, np.linspace(0, s.duration, 30_000)) for s in REFERENCES[:2])
    enroll(REFERENCES).align(LATER[0])  # Compiling is not what is measured.
    tracemalloc.start()
    alignment = enroll([first]).align(second)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 60e6
    assert alignment.probe_points[-1] == len(second) - 1


@pytest.mark.parametrize(("device", "most"), [("full", 0.02), ("no pressure", 0.03)])
def test_error_rates_on_svc2004(svc, device, most):
    random, scores = np.random.default_rng(1), []
    for writer in svc.values():
        genuine = [DEVICES[device](writer.genuine[index]) for index in random.permutation(20)]
        template = enroll(genuine[:5])
        scores.append(WriterScores(template.scores(genuine[5:]), template.scores(writer.forgeries)))
    result = performance(scores, seed=0)
    assert result.eer < most
