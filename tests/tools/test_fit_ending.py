import json

import pytest

from sigcap.engine.checks.wholeness import builtin_weights
from sigcap.synthetic import synthetic_corpus
from tools.fit_ending import examples, fit_weights, main


def test_a_fit_weighs_the_same_cues_as_the_shipped_one():
    weights = fit_weights(examples(synthetic_corpus(2, genuine=4, forgeries=4)))
    assert {doubt: list(model) for doubt, model in weights.items()} == {
        doubt: list(model) for doubt, model in builtin_weights().items()
    }
    assert weights["unfinished_forgery"]["fits_part_at_lift"] > 0
    json.dumps(weights, allow_nan=False)


def test_a_missing_data_set_is_one_sentence_and_writes_nothing(tmp_path):
    with pytest.raises(SystemExit, match="absent"):
        main([str(tmp_path / "absent"), "--out", str(tmp_path / "weights.json")])
    assert not list(tmp_path.iterdir())
