from dataclasses import asdict

import pytest

from sigcap.engine.checks.thresholds import Thresholds, builtin_thresholds
from sigcap.synthetic import synthetic_corpus
from tools.rebuild_thresholds import rebuild_thresholds


def rebuilt(corpus, folder):
    rebuild_thresholds(corpus, folder / "thresholds.json")
    return Thresholds.from_json((folder / "thresholds.json").read_text())


def test_it_saves_what_the_checks_can_read(tmp_path):
    saved = rebuilt(synthetic_corpus(10, genuine=6, forgeries=2), tmp_path)
    assert saved.origin.endswith("10 writers")
    assert [limits.unusual < limits.stranger for limits in saved.scores] == [True] * 5


def test_the_shipped_thresholds_belong_to_the_present_score(svc, tmp_path):
    """If this fails, run `python -m tools.rebuild_thresholds` on SVC2004 Task 2."""
    chosen, shipped = rebuilt(svc, tmp_path), builtin_thresholds()
    assert chosen.origin == shipped.origin
    assert chosen.unlike_outline == pytest.approx(shipped.unlike_outline, abs=0.01)
    for ours, theirs in zip(chosen.scores, shipped.scores, strict=True):
        assert asdict(ours) == pytest.approx(asdict(theirs), abs=0.02)
