import pytest

from sigcap.errors import SigcapError
from sigcap.study.integrity import check_integrity
from sigcap.study.reassigning import reassign_visit
from sigcap.study.records import Role
from sigcap.study.signers import Details
from tests.study.collecting import (
    ALL,
    collect,
    new_study,
    short,
    targets,
    visit,
)


def test_a_reassigned_visit_takes_the_forgeries_of_it_along(study):
    first, wrong = collect(study, 2)
    right = study.signers.enrol(ALL).code
    (third,) = collect(study, 1)
    (filed,) = study.overview.visits(study.signers.get(wrong))
    reassign_visit(study, filed.id, right)
    corpus = study.corpus()
    assert wrong not in corpus
    assert len(corpus[right].genuine) == filed.takes - 2
    assert {take.forger for take in corpus[right].forged_takes} == {third}
    assert {take.forger for take in corpus[first].forged_takes} == {right, third}
    assert targets(visit(study, right)) == [third]
    assert check_integrity(study).problems == []


def test_a_return_filed_as_a_new_signer_becomes_the_second_session(tmp_path):
    with new_study(tmp_path, protocol=short(sessions=2, days_between_sessions=14)) as study:
        right, wrong = collect(study, 2)
        reassign_visit(study, study.takes.by(wrong)[0].visit, right)
        writer = study.corpus()[right]
        assert [take.session for take in writer.genuine_takes] == [1] * 4 + [2] * 4
        assert writer.forged_takes == ()  # They had been asked to forge themselves.
        assert {t.status for t in study.takes.by(right) if t.role is Role.FORGERY} == {"excluded"}
        assert check_integrity(study).problems == []


def test_a_visit_is_not_given_to_a_minor_without_a_guardians_consent(study):
    (wrong,) = collect(study, 1)
    minor = study.signers.enrol(ALL).code
    study.signers.set_details(minor, Details(age_band="under 18"))
    with pytest.raises(SigcapError, match="guardian"):
        reassign_visit(study, study.takes.by(wrong)[0].visit, minor)
