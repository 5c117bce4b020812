from dataclasses import replace

import numpy as np
import pytest

from sigcap.engine.coach import practice_advice
from sigcap.engine.coach.closeness import real_forgeries
from sigcap.synthetic import SyntheticSigner

TARGET, FORGER = SyntheticSigner(2), SyntheticSigner(7)
REFERENCES = TARGET.sign(10)
POOR, GOOD = FORGER.forge(TARGET, 0, 3), FORGER.forge(TARGET, 0.9, 3)
LINE = replace(GOOD[0], y=GOOD[0].x)
DOT = replace(GOOD[0], x=GOOD[0].x * 0, y=GOOD[0].y * 0)


def test_closeness_falls_all_the_way_from_100_towards_0():
    closeness = [real_forgeries().closeness(score) for score in np.linspace(0, 10, 500)]
    assert closeness[0] == 100
    assert 0 < closeness[-1] < 1
    assert (np.diff(closeness) < 0).all()


def test_the_advice_follows_the_latest_attempts():
    assert "practise more" in practice_advice(GOOD + POOR, REFERENCES)
    assert "ready" in practice_advice(POOR + POOR + GOOD, REFERENCES)


@pytest.mark.parametrize(
    ("attempts", "references"),
    [([], REFERENCES), ([LINE, DOT], REFERENCES), (GOOD, []), (GOOD, [REFERENCES[0], DOT])],
)
def test_there_is_no_advice_without_usable_takes(attempts, references):
    assert practice_advice(attempts, references) == ""


def test_unusable_takes_are_passed_over_and_pressure_is_not_needed():
    assert practice_advice([*GOOD, LINE, DOT], REFERENCES) == practice_advice(GOOD, REFERENCES)
    by_mouse = [
        replace(each, x=each.x * 7, y=each.y * 7, pressure=None, in_mm=False) for each in GOOD
    ]
    assert "ready" in practice_advice(by_mouse, REFERENCES)


def test_taps_that_draw_no_line_do_not_raise():
    taps = replace(GOOD[0], contact=np.arange(len(GOOD[0])) % 2 == 0)
    assert isinstance(practice_advice([taps], REFERENCES), str)
