import shutil

import pytest

from sigcap.study.merge import merge
from sigcap.study.reassigning import reassign_visit
from sigcap.study.records import OperatorAnswer
from sigcap.study.study import Study
from tests.study.collecting import ALL, QUERY, visit, write


@pytest.mark.parametrize(
    ("change", "stays"),
    [
        (lambda takes, take: takes.annotate(take, "shaky"), True),
        (lambda takes, take: takes.set_findings(take, [QUERY]), True),
        (lambda takes, take: takes.set_findings(take, []), False),
        (lambda takes, take: takes.answer(take, OperatorAnswer.OVERRULED), False),
        (lambda takes, take: takes.exclude(take, ""), False),
        (lambda takes, take: takes.approve([take], approved=False), False),
    ],
)
def test_an_approval_lasts_until_the_take_changes(study, code, change, stays):
    take = write(study, code, findings=[QUERY])
    assert not take.approved
    study.takes.approve([take.id])
    change(study.takes, take.id)
    assert study.takes.get(take.id).approved == stays


def test_a_merge_keeps_approvals_but_none_outweighs_an_exclusion(study, code, tmp_path):
    good, bad = (write(study, code).id for _ in range(2))
    with Study.open(shutil.copy(study.path, tmp_path / "copy.sigcap")) as copy:
        copy.takes.approve([good, bad])
        study.takes.exclude(bad, "a stranger's")
        merge([study, copy], tmp_path / "both.sigcap")
    with Study.open(tmp_path / "both.sigcap") as both:
        states = [(take.approved, take.counts) for take in both.takes.by(code)]
    assert states == [(True, True), (False, False)]


def test_a_reassigned_take_needs_approval_again(study, code):
    (take,) = visit(study, code, takes=1)
    study.takes.approve([take.id])
    reassign_visit(study, take.visit, study.signers.enrol(ALL).code)
    assert not study.takes.get(take.id).approved
