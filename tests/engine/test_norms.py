import json
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from sigcap import SigcapError
from sigcap.corpus import ForgeryKind
from sigcap.engine import norms
from sigcap.engine.norms import Norms, builtin_norms

BUILTIN = builtin_norms()


def test_the_more_that_forgers_are_shown_the_lower_are_the_re_boundaries():
    for k in (5, 10):
        replay, unknown, still = (
            BUILTIN.re_boundaries(k, kind) for kind in (ForgeryKind.REPLAY, None, ForgeryKind.STILL)
        )
        assert replay.low < unknown.low < still.low
        assert BUILTIN.re_boundaries(k, ForgeryKind.SYNTHETIC) == unknown
        assert BUILTIN.for_kind(ForgeryKind.STILL).re_boundaries(k) == still


def test_norms_without_kinds_serve_every_kind():
    saved = json.loads(BUILTIN.to_json())
    for scale in saved["scales"].values():
        del scale["re_by_kind"]
    released = Norms.from_json(json.dumps(saved))
    assert released.re_boundaries(10, ForgeryKind.STILL) == BUILTIN.re_boundaries(10)


def test_the_boundaries_of_a_kind_must_rise():
    saved = json.loads(BUILTIN.to_json())
    saved["scales"]["5"]["re_by_kind"]["still"] = {"low": 2.0, "high": 1.0}
    with pytest.raises(SigcapError, match="re boundaries for still"):
        Norms.from_json(json.dumps(saved))


def test_norms_read_back_the_same():
    assert Norms.from_json(BUILTIN.to_json()) == BUILTIN
    assert pickle.loads(pickle.dumps(Norms.from_json(BUILTIN.to_json()))) == BUILTIN


def test_the_shipped_file_is_valid_and_in_the_written_layout():
    path = Path(norms.__file__).with_name("norms.json")
    assert Norms.read(path) == BUILTIN
    assert Norms.read(path).to_json() == path.read_text("utf-8")


def test_the_built_in_norms_need_no_pydantic():
    code = (
        "import sys; from sigcap.engine.norms import builtin_norms; builtin_norms();"
        "sys.exit('pydantic' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_is_read(encoding):
    edited = json.loads(BUILTIN.to_json()) | {"name": 2026, "comment": "ours"}
    assert Norms.from_json(json.dumps(edited).encode(encoding)) == replace(BUILTIN, name="2026")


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
        (altered(quantiles=dict.fromkeys(norms.MEASURES, (1, 2))), "needs 21 quantiles"),
        (altered(quantiles=dict.fromkeys(norms.MEASURES, (2, 1))), "entropy quantiles must be"),
        ('{"sigcap_reference": 1, "scales": {}}', "lacks '5'"),
    ],
    ids=range(12),
)
def test_bad_norms_are_refused_with_the_cause(text, cause):
    with pytest.raises(SigcapError, match=cause):
        Norms.from_json(text)
