import numpy as np
import pytest

from sigcap.engine.usable import Flaw, centred_points, flaws, kept_points, why_unusable
from sigcap.synthetic import SyntheticSigner
from tests.engine.traces import loops, moved, paused, retimed, trace

GENUINE = SyntheticSigner(2, duration=3).sign(5)
RAMP = np.linspace(0, 30, 200)
CASES = {
    "one point": (trace([3], [4]), Flaw.DOT),
    "a still pen": (trace([0.1] * 200, [0.7] * 200), Flaw.DOT),
    "jitter in any unit": (trace(*np.random.default_rng(0).normal(0, 50, (2, 200))), Flaw.DOT),
    "under half a millimetre": (loops(200, radius=0.4, in_mm=True), Flaw.DOT),
    "small in unknown units": (loops(200, radius=0.004), None),
    "a slanted line": (trace(RAMP, 2 * RAMP + 0.1 * np.sin(RAMP)), Flaw.LINE),
    "a flat wave": (trace(RAMP, np.sin(RAMP)), None),
    "a flick": (loops(25, turns=1), Flaw.TOO_SHORT),
    "a fast scribble": (loops(60, turns=6), None),
    "minutes of drawing": (loops(20_000), Flaw.TOO_LONG),
    "a long pause": (paused(GENUINE[0], 20_000), None),
}


@pytest.mark.parametrize(("signature", "flaw"), CASES.values(), ids=CASES)
def test_a_signatures_own_flaw(signature, flaw):
    assert why_unusable(signature) is flaw


def test_a_fragment_is_judged_against_the_median_of_the_usable_takes():
    dots = [trace([0], [0])] * 9
    assert why_unusable(retimed(GENUINE[0], 0.3), GENUINE + dots) is Flaw.FRAGMENT
    assert why_unusable(retimed(GENUINE[0], 0.5), GENUINE) is None


def test_only_the_first_of_several_copies_is_usable():
    assert flaws([GENUINE[0], GENUINE[0], moved(GENUINE[0], dx=9)]) == [None, Flaw.COPY, Flaw.COPY]


def test_a_long_gap_is_thinned_to_a_second():
    signature = paused(GENUINE[0], 2800)
    assert kept_points(signature)[~signature.bridged].all()
    assert centred_points(signature).shape == (2, len(GENUINE[0]) + 100)
    np.testing.assert_allclose(centred_points(signature).mean(axis=1), 0, atol=1e-9)


def test_no_real_signature_is_degenerate(svc):
    assert not any(any(flaws(w.genuine) + flaws(w.forgeries)) for w in svc.values())
