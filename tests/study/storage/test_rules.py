"""The rules in SQL agree with their Python forms, in every state that a take can reach."""

from dataclasses import replace
from itertools import product

import pytest

from sigcap.corpus import ForgeryKind
from sigcap.study.records import Attempt, Draft, OperatorAnswer, Role, Status
from sigcap.study.storage import rules
from tests.study.collecting import ALL, FAULT, NOTE, QUERY, capture, collect

FINDINGS = [[], [NOTE], [QUERY], [FAULT], [NOTE, QUERY], [QUERY, FAULT]]
ACTIONS = [
    lambda takes, take_id: None,
    lambda takes, take_id: takes.answer(take_id, OperatorAnswer.AGREED),
    lambda takes, take_id: takes.answer(take_id, OperatorAnswer.OVERRULED),
    lambda takes, take_id: takes.answer(take_id, OperatorAnswer.OVERRULED, QUERY.code),
    lambda takes, take_id: takes.exclude(take_id, "blot"),
    lambda takes, take_id: takes.restore(take_id),
]


@pytest.mark.parametrize("role", Role)
def test_sql_and_python_agree(study, role):
    (target,) = collect(study, 1)
    imitates = role not in (Role.GENUINE, Role.TASK)
    code, pen = study.signers.enrol(ALL, forge_only=imitates).code, capture()
    step = replace(study.schedule.advance(code), task="spiral" if role is Role.TASK else None)

    def save(**details):
        if role is Role.TRAINING:
            return study.takes.save_attempt(Attempt(code, pen, ForgeryKind.STILL, {}, target)).id
        return study.takes.save(Draft(step, pen, practice=role is Role.PRACTICE, **details)).id

    with study.transaction():
        for before, findings, after in product(ACTIONS, FINDINGS, ACTIONS):
            take_id = save()
            before(study.takes, take_id)
            study.takes.set_findings(take_id, findings)
            after(study.takes, take_id)
        study.takes.join([save(findings=[QUERY])], pen, [])
    takes = study.takes.by(code)
    assert {take.role for take in takes} == {role}
    assert {take.status for take in takes} >= set(Status) - {Status.JOINED}

    def matching(rule):
        ids = set(study.store.column(f"SELECT id FROM takes WHERE {rule}"))
        return [take for take in takes if take.id in ids]

    counted = [take for take in takes if take.counts]
    genuine = [take for take in counted if take.role is Role.GENUINE]
    waiting = [take for take in takes if take.awaits_answer]
    assert matching(rules.COUNTED) == counted
    assert matching(rules.COUNTED_GENUINE) == genuine
    assert matching(rules.COUNTED_FORGERY) == [t for t in counted if t.role is Role.FORGERY]
    assert matching(rules.AWAITS_ANSWER) == study.takes.open_queries() == waiting
    assert matching(rules.SOUND_GENUINE) == [
        t for t in genuine if not any(f.redo for f in t.findings)
    ]
    assert study.overview.progress_of(study.signers.get(code)).queries == len(waiting)
