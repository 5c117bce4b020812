import json

import numpy as np
import pytest

from sigcap import SigcapError
from sigcap.engine.coach.closeness import ForgeryScores, real_forgeries
from sigcap.synthetic import synthetic_corpus
from tools.fit_closeness import fit_closeness, tabulate


def test_the_shipped_table_is_what_both_databases_give(svc, nfi, tmp_path):
    report = fit_closeness([svc, nfi], tmp_path / "table.json")
    table = ForgeryScores(**json.loads((tmp_path / "table.json").read_bytes()))
    assert table.scores == pytest.approx(real_forgeries().scores, abs=0.01)
    assert report.count("on a table of the rest") == 2


def test_a_small_data_set_weighs_as_much_as_a_large_one():
    table = tabulate({"small": np.linspace(1, 2, 50), "large": np.linspace(2, 3, 5000)})
    assert [table.closeness(score) for score in (1.5, 2, 2.5)] == pytest.approx([75, 50, 25], abs=1)


def test_too_few_forgeries_write_nothing(tmp_path):
    with pytest.raises(SigcapError, match="needs 23 forgeries"):
        fit_closeness([synthetic_corpus(2, genuine=5, forgeries=2)], tmp_path / "table.json")
    assert not list(tmp_path.iterdir())
