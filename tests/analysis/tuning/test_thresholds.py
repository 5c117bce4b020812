import numpy as np
import pytest

from sigcap.analysis.tuning.thresholds import choose_thresholds, eligible_writers, tune_checks
from sigcap.analysis.tuning.trials import ProbeKind, trials
from sigcap.analysis.tuning.visits import replay
from sigcap.corpus import Corpus
from sigcap.engine.cache import CachedSignature
from sigcap.engine.checks import check
from sigcap.engine.verifiers import TunedTemplate
from sigcap.errors import SigcapError
from sigcap.synthetic import synthetic_corpus


def queried_shares(writers):
    outcomes = {kind: [] for kind in ProbeKind}
    for trial in trials(writers):
        references = list(map(CachedSignature.of, trial.references))  # As in a visit.
        for kind, probes in trial.probes.items():
            outcomes[kind] += [any(f.redo for f in check(p, references)) for p in probes[:5]]
    return {kind: np.mean(each) for kind, each in outcomes.items() if each}


def assert_on_target(shares):
    assert shares[ProbeKind.SAME_SESSION] <= 0.01
    assert shares.get(ProbeKind.OTHER_SESSION, 0) <= 0.02
    assert min(shares[ProbeKind.STRANGER], shares[ProbeKind.CUT], shares[ProbeKind.DOUBLED]) >= 0.98


def test_the_targets_hold_on_real_signatures(svc):
    assert_on_target(queried_shares(eligible_writers(svc)[::3]))


def test_the_targets_hold_on_synthetic_signers_that_the_thresholds_were_not_fitted_to():
    assert_on_target(queried_shares(list(synthetic_corpus(16, genuine=10, forgeries=0).values())))


def test_tuning_reports_every_writer_and_device():
    corpus = synthetic_corpus(8, genuine=7, forgeries=2)
    tuning = tune_checks(corpus)
    assert list(tuning.false_alarms) == list(corpus)
    assert {kinds[ProbeKind.SAME_SESSION][1] for kinds in tuning.false_alarms.values()} == {4}
    assert all(shares[ProbeKind.STRANGER] > 0.8 for shares in tuning.queried.values())
    assert tuning.forgeries_queried["right target"] == 0
    assert tuning.forgeries_queried["own signature"] == 1


def test_the_findings_do_not_depend_on_the_scale_of_the_score(monkeypatch):
    corpus = synthetic_corpus(8, genuine=7, forgeries=2)
    first, second, *_ = corpus.values()
    takes = [*first.genuine[:2], second.genuine[0], *first.genuine[2:]]

    def findings():
        return replay(takes, choose_thresholds({"synthetic": eligible_writers(corpus)}))

    expected, compare = findings(), TunedTemplate.compare
    assert expected[2][0].code == "not_this_signer"
    monkeypatch.setattr(TunedTemplate, "compare", lambda *given: compare(*given) / 500 - 0.001)
    assert findings() == expected


@pytest.mark.parametrize(
    "corpus",
    [
        Corpus.of("empty", []),
        synthetic_corpus(3),
        synthetic_corpus(9, genuine=5),
        synthetic_corpus(9, forgeries=0),
    ],
)
def test_too_little_data_is_refused(corpus):
    with pytest.raises(SigcapError, match="needs 8"):
        tune_checks(corpus)
