import pytest

from sigcap.corpus import ENROLMENT_K, FULL_K
from sigcap.engine.norms import MEASURES, PERCENTS, Norms, builtin_norms
from sigcap.synthetic import synthetic_corpus
from tools.rebuild_norms import NORMS_FILE, rebuild_norms


def rebuilt(corpus, folder):
    rebuild_norms(corpus, folder / "norms.json")
    return Norms.read(folder / "norms.json")


def test_it_writes_to_the_file_that_is_shipped():
    assert Norms.read(NORMS_FILE) == builtin_norms()


def test_the_name_and_the_fixed_boundaries_are_kept(tmp_path):
    norms, shipped = rebuilt(synthetic_corpus(4, genuine=5, forgeries=5), tmp_path), builtin_norms()
    assert norms.name == "built-in"
    assert "percentiles from 4 writers" in norms.origin
    assert norms.pe_boundaries(FULL_K) == shipped.pe_boundaries(FULL_K)
    assert norms.re_boundaries(FULL_K) == shipped.re_boundaries(FULL_K)


def test_svc2004_gives_the_shipped_norms(svc, tmp_path):
    def numbers(norms, k):
        quantiles = [norms.quantile(name, percent, k) for name in MEASURES for percent in PERCENTS]
        return [norms.re_boundaries(k).low, norms.re_boundaries(k).high, *quantiles]

    norms, shipped = rebuilt(svc, tmp_path), builtin_norms()
    assert norms.origin == shipped.origin
    for k in (ENROLMENT_K, FULL_K):
        assert numbers(norms, k) == pytest.approx(numbers(shipped, k), rel=0.01)
