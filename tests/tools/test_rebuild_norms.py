from dataclasses import astuple
from itertools import chain

import pytest

from sigcap import SigcapError
from sigcap.corpus import ENROLMENT_K, FULL_K, ForgeryKind
from sigcap.engine.norms import MEASURES, PERCENTS, Norms, builtin_norms
from sigcap.synthetic import synthetic_corpus
from tools.rebuild_norms import NORMS_FILE, rebuild_norms


def rebuilt(corpora, folder):
    rebuild_norms(corpora, folder / "norms.json")
    return Norms.read(folder / "norms.json")


def test_it_writes_to_the_file_that_is_shipped():
    assert Norms.read(NORMS_FILE) == builtin_norms()


def test_it_needs_a_data_set_of_each_kind(tmp_path):
    with pytest.raises(SigcapError, match="two data sets"):
        rebuilt([synthetic_corpus(1)], tmp_path)


def test_the_two_databases_give_the_shipped_norms(svc, nfi, tmp_path):
    def numbers(norms, k):
        kinds = (norms.re_boundaries(k, kind) for kind in (None, *ForgeryKind))
        quantiles = [norms.quantile(name, percent, k) for name in MEASURES for percent in PERCENTS]
        return [*chain(*map(astuple, (norms.pe_boundaries(k), *kinds))), *quantiles]

    norms, shipped = rebuilt([svc, nfi], tmp_path), builtin_norms()
    assert (norms.name, norms.origin) == (shipped.name, shipped.origin)
    for k in (ENROLMENT_K, FULL_K):
        assert numbers(norms, k) == pytest.approx(numbers(shipped, k), rel=0.01)
