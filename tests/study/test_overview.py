import numpy as np
import pytest

from sigcap.errors import SigcapError
from sigcap.study.records import OperatorAnswer
from sigcap.study.signers import Consent
from tests.study.collecting import (
    FAULT,
    NOTE,
    QUERY,
    collect,
    new_study,
    short,
    write,
)


def test_training_targets_have_consented_and_have_enough_to_show(tmp_path):
    with new_study(tmp_path, protocol=short(sets=["genuine"], genuine_per_set=5)) as study:
        target, too_few, doubted = collect(study, 3)
        collect(study, 1, Consent(forged=True))
        study.takes.exclude(study.takes.by(too_few)[0].id, "blot")
        for take in study.takes.by(doubted):
            study.takes.set_findings(take.id, [QUERY])
        mean = np.mean([signature.duration for signature in study.corpus()[target].genuine])
        assert study.overview.training_targets() == {target: pytest.approx(mean)}
        assert study.takes.get(study.takes.typical(target)).signer == target
        with pytest.raises(SigcapError, match="no unflagged"):
            study.takes.typical(doubted)


def test_totals_count_devices_faults_and_redos(study, code):
    write(study, code, findings=[FAULT, NOTE])
    study.takes.answer(write(study, code, findings=[QUERY]).id, OperatorAnswer.OVERRULED)
    totals = study.overview.totals()
    assert totals.takes == {("genuine", "kept"): 1, ("genuine", "redone"): 1}
    assert totals.findings == {(f.code, f.severity): 1 for f in (FAULT, NOTE, QUERY)}
    assert (totals.reasons, totals.answers) == ({("redone", "fault: dot"): 1}, {"overruled": 1})
    assert [(use.takes, use.calibrated, use.rate_hz) for use in totals.devices] == [(1, 1, 100)]
    assert study.overview.all_progress()[0].warnings == 1
