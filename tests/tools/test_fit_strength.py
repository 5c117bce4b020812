import json

import pytest

from sigcap.engine.strength import SCALE_FILE
from sigcap.errors import SigcapError
from sigcap.synthetic import synthetic_corpus
from tools import fit_strength


def test_it_writes_a_scale_and_measures_each_data_set_on_the_others(monkeypatch, tmp_path):
    monkeypatch.setattr(fit_strength, "SCALE_FILE", tmp_path / "strength.json")
    monkeypatch.setattr(fit_strength, "FEWEST_FORGED", 4)
    printed = fit_strength.fit_strength([synthetic_corpus(5, genuine=6, forgeries=2)] * 2)
    written = json.loads((tmp_path / "strength.json").read_bytes())
    assert list(written) == list(json.loads(SCALE_FILE.read_bytes()))
    assert printed.count("| first 5 |") == 4


def test_a_corpus_without_forgeries_is_refused():
    with pytest.raises(SigcapError, match="needs 10 forged writers"):
        fit_strength.Database(synthetic_corpus(2, genuine=6, forgeries=0))
