from dataclasses import asdict

import pytest

from sigcap.engine.checks.thresholds import Thresholds, builtin_thresholds
from sigcap.errors import SigcapError
from sigcap.synthetic import synthetic_corpus
from tools.rebuild_thresholds import rebuild_thresholds


def rebuilt(corpora, folder):
    rebuild_thresholds(corpora, folder / "thresholds.json")
    return Thresholds.from_json((folder / "thresholds.json").read_text())


def test_it_saves_what_the_checks_can_read(tmp_path):
    saved = rebuilt([synthetic_corpus(10, genuine=6, forgeries=2)], tmp_path)
    assert saved.origin.endswith("10 writers")
    assert [limits.unusual < limits.stranger for limits in saved.scores] == [True] * 5


def test_a_data_set_given_twice_is_refused(tmp_path):
    with pytest.raises(SigcapError, match="Two data sets are named"):
        rebuilt([synthetic_corpus(8, genuine=6, forgeries=1)] * 2, tmp_path)


def test_the_shipped_thresholds_belong_to_the_present_score(svc, nfi, tmp_path):
    """If this fails, run `python -m tools.rebuild_thresholds` on SVC2004 Task 2 and NFI."""
    chosen, shipped = asdict(rebuilt([svc, nfi], tmp_path)), asdict(builtin_thresholds())
    assert chosen.pop("origin") == shipped.pop("origin")
    for ours, theirs in zip(chosen.pop("scores"), shipped.pop("scores"), strict=True):
        assert ours == pytest.approx(theirs, rel=0.02)
    assert chosen == pytest.approx(shipped, rel=0.02)
