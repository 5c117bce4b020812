from dataclasses import replace

import numpy as np
import pytest

from sigcap.analysis.tuning.trials import position_only
from sigcap.engine.strength import Traits, slow_copy, strength
from sigcap.synthetic import SyntheticSigner

TAKES = SyntheticSigner(14).sign(7)


def test_it_falls_as_the_hand_gets_less_steady():
    values = [strength(SyntheticSigner(14, unsteadiness=each).sign(5)) for each in (0.5, 1.5, 4)]
    assert 100 > values[0] > values[1] > values[2] > 0


def test_it_rests_on_the_first_five_usable_signatures():
    assert strength([TAKES[0], *TAKES]) == strength(TAKES[:5])
    assert strength([TAKES[0], *TAKES[:4]]) is None
    assert strength([]) is None


def test_a_slow_copy_keeps_the_strokes_and_loses_speed():
    copy = slow_copy(TAKES[0])
    assert len(copy.strokes) == len(TAKES[0].strokes)
    assert copy.duration == pytest.approx(1.6 * TAKES[0].duration, rel=0.01)
    assert copy.speed[copy.contact].mean() < TAKES[0].speed[TAKES[0].contact].mean() / 1.6
    assert copy.pressure[copy.contact].std() < 0.9 * TAKES[0].pressure[TAKES[0].contact].std()


def test_a_hand_without_quick_detail_has_less_margin_over_its_copies():
    plain = [slow_copy(take) for take in TAKES[:5]]
    assert 0 < Traits.of(plain).copy_margin < Traits.of(TAKES[:5]).copy_margin


def test_hover_makes_no_difference():
    wandering = [replace(take, y=np.where(take.contact, take.y, take.y + 20)) for take in TAKES[:5]]
    assert Traits.of(wandering) == Traits.of(TAKES[:5])


def test_units_make_no_difference():
    scaled = [replace(take, x=take.x * 40, y=take.y * 40) for take in TAKES]
    assert strength(scaled) == pytest.approx(strength(TAKES), abs=0.1)


def test_a_device_that_records_no_lifts_does_not_pass_for_one_long_stroke():
    takes = [replace(position_only(take), contact=np.ones(len(take), bool)) for take in TAKES[:5]]
    assert Traits.of(takes).stroke_time is None
    assert 0 < strength(takes) < 100
