import json

import pytest

from sigcap import SigcapError
from sigcap.engine.menagerie import Boundaries
from sigcap.engine.norms import Norms, builtin_norms

BUILTIN = builtin_norms()


def test_the_built_in_boundaries():
    assert BUILTIN.pe_boundaries(5) == BUILTIN.pe_boundaries(10) == Boundaries(2.7, 5.3)
    assert BUILTIN.re_boundaries(10) == Boundaries(1.3, 2.1)


def test_a_reference_reads_back_the_same():
    assert Norms.from_json(BUILTIN.to_json()) == BUILTIN


def test_percentiles_invert_quantiles_and_stay_in_range():
    value = BUILTIN.quantile("instability", 72, 5)
    assert BUILTIN.percentile("instability", value, 5) == pytest.approx(72)
    assert BUILTIN.percentile("instability", value, 10) > 80
    assert BUILTIN.percentile("complexity", 1e9, 5) == 100


def altered(**scale):
    saved = json.loads(BUILTIN.to_json())
    saved["scales"]["10"] |= scale
    return json.dumps(saved)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not the JSON"),
        (b"\xff\xfe\xfd", "not the JSON"),
        ("[1]", "not the JSON"),
        ("{}", "lacks 'sigcap_reference'"),
        ('{"sigcap_reference": 2}', "newer version"),
        (altered(pe={"low": 5, "high": 2}), "pe boundaries must be finite numbers in rising"),
        (altered(re={"low": 1, "high": float("nan")}), "re boundaries must be finite"),
        (altered(re={"low": "1", "high": 2}), "not the JSON"),
        (altered(quantiles={}), "lacks 'personal_entropy'"),
    ],
    ids=range(9),
)
def test_a_bad_reference_is_refused_with_its_cause(text, cause):
    with pytest.raises(SigcapError, match=cause):
        Norms.from_json(text)
