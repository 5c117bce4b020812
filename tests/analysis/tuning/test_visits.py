import numpy as np
import pytest

from sigcap.analysis.tuning.thresholds import eligible_writers
from sigcap.analysis.tuning.visits import replay, visit_rates
from sigcap.engine.checks import check_identity
from sigcap.engine.checks.thresholds import builtin_thresholds


@pytest.fixture(params=["svc", "nfi"])
def writers(request):
    return eligible_writers(request.getfixturevalue(request.param))


def test_real_visits_seldom_raise_anything(writers):
    found = [findings for writer in writers for findings in replay(writer.genuine)]
    assert np.mean([bool(findings) for findings in found]) <= 0.05
    assert np.mean([any(each.redo for each in findings) for findings in found]) <= 0.01


def test_two_references_expose_a_real_stranger(writers):
    caught = [
        any(each.redo for each in check_identity(writers[index - step].genuine[0], own.genuine[:2]))
        for index, own in enumerate(writers)
        for step in (1, 2, 3)
    ]
    assert np.mean(caught) >= 0.95


def test_mistakes_in_real_visits_are_caught_and_good_takes_are_not_blamed(writers):
    mistakes = visit_rates([(builtin_thresholds(), writers[::4])]).mistakes.values()
    takes = [each.takes for each in mistakes]
    assert np.average([each.named for each in mistakes], weights=takes) >= 0.92
    assert np.mean([each.good_queried for each in mistakes]) <= 0.01
