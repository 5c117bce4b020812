import shutil

import pytest

from sigcap.corpus import ForgeryKind
from sigcap.errors import SigcapError
from sigcap.study.importing import import_study
from sigcap.study.merge import merge
from sigcap.study.operators import initials
from sigcap.study.protocol import Protocol
from sigcap.study.records import Attempt, Draft
from sigcap.study.signers import Consent, Details
from sigcap.study.study import Study
from sigcap.study.withdrawal import withdraw
from tests.study.collecting import ALL, QUESTIONS, capture, new_study, short, visit

AGE, SCRIPT = QUESTIONS["age"], QUESTIONS["script"]
BANDS = {"text": "Your age", "choices": ["12 to 17", "adult"]}


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path, protocol=short(questions=QUESTIONS)) as study:
        yield study


@pytest.mark.parametrize(
    ("questions", "problem"),
    [
        ({"job": {"text": "Your job"}}, "questions.job, it needs choices.*no free text"),
        ({"job": SCRIPT | {"choices": ["Clerk", "clerk"]}}, "two choices, all different"),
        ({"job": SCRIPT | {"unit": "kg"}}, "with choices has no minimum"),
        ({"job": SCRIPT | {"requird": True}}, "is questions.job.required meant"),
        ({"age": AGE | {"minimum": 200}}, "below its maximum"),
        ({"age": AGE | {"maximum": float("inf")}}, "finite"),
        ({"age": AGE | {"unit": "months"}}, "must be in years"),
        ({"age": BANDS}, "need a guardian in under_18"),
        ({"age": BANDS | {"under_18": ["12-17"]}}, "only its choices"),
        ({"=cmd()": SCRIPT}, "cannot be called"),
        ({"gender": SCRIPT}, "always asks"),
        ({f"q{number}": SCRIPT for number in range(51)}, "at most 50"),
    ],
)
def test_a_faulty_question_is_explained(questions, problem):
    with pytest.raises(SigcapError, match=problem):
        short(questions=questions)


def test_a_written_protocol_reads_back_whole(tmp_path):
    protocol = short(
        questions=QUESTIONS | {"band": BANDS | {"under_18": []}},
        consent={"version": "x", "text": 'Say """ or \\n,\n\n\tor 签名\\'},
    )
    (tmp_path / "p.toml").write_bytes(protocol.to_toml().encode())
    assert Protocol.load(tmp_path / "p.toml") == protocol


@pytest.mark.parametrize(
    "wrong",
    [
        *({"age": age} for age in (4, 111, True, float("nan"), 10**400, "Ann", "", "10,000", [9])),
        *({"script": script} for script in ("latin", "Ann Smith", 0)),
        {"name": "Ann"},
    ],
)
def test_a_wrong_reply_records_none_of_the_others(study, wrong):
    code = study.signers.enrol(ALL, replies={"age": " 40,5 "}).code
    with pytest.raises(SigcapError):
        study.signers.set_replies(code, {"age": 50, "script": "Latin"} | wrong)
    with pytest.raises(SigcapError):
        study.signers.enrol(ALL, replies=wrong)
    assert [study.signers.replies(each.code) for each in study.signers.all()] == [{"age": 40.5}]


@pytest.mark.parametrize(
    ("details", "replies"),
    [(Details(age_band="under 18"), {}), (Details(), {"age": 17}), (Details(), {"b": "12 to 17"})],
)
def test_nobody_under_18_gives_a_take_without_a_guardian(tmp_path, details, replies):
    questions = QUESTIONS | {"b": BANDS | {"under_18": ["12 to 17"]}}
    with new_study(tmp_path, protocol=short(questions=questions)) as study:
        code = study.signers.enrol(Consent(), replies={"age": 18, "b": "adult"}).code
        step = study.schedule.advance(code)
        study.signers.set_details(code, details)
        study.signers.set_replies(code, replies)
        for give in (
            lambda: study.schedule.begin_visit(code),
            lambda: study.takes.save(Draft(step, capture())),
            lambda: study.takes.save_attempt(Attempt(code, capture(), ForgeryKind.STILL, {})),
        ):
            with pytest.raises(SigcapError, match="guardian"):
                give()
        study.signers.set_consent(code, Consent(guardian=True))
        assert study.takes.save(Draft(step, capture())).counts


def test_changed_and_withdrawn_replies_hold_against_an_older_copy(study, tmp_path):
    replies = {"age": 40, "script": "Latin"}
    stays, leaves = (study.signers.enrol(ALL, replies=replies).code for _ in range(2))
    shutil.copy(study.path, tmp_path / "old.sigcap")
    study.signers.set_replies(stays, {"age": 39, "script": None})
    withdraw(study, leaves)
    with Study.open(tmp_path / "old.sigcap", read_only=True) as old:
        merge([old, study], tmp_path / "all.sigcap")
    with Study.open(tmp_path / "all.sigcap") as merged:
        for each in (study, merged):
            assert each.signers.replies(stays) == {"age": 39}
            assert each.store.value("SELECT count(DISTINCT signer) FROM replies") == 1


@pytest.mark.parametrize(
    ("age_here", "problem"),
    [
        (AGE, None),
        (AGE | {"publishable": True}, "in confidence"),
        (AGE | {"unit": "decades"}, "'decades', not 'years'"),
        (BANDS | {"under_18": []}, "takes a choice"),
    ],
)
def test_an_import_brings_only_replies_that_mean_the_same(study, tmp_path, age_here, problem):
    code = study.signers.enrol(ALL, replies={"age": 40, "script": "Latin"}).code
    visit(study, code, takes=1)
    with new_study(tmp_path, "here", short(questions={"age": age_here})) as here:
        *warnings, unasked = import_study(here, study).warnings
        assert "script in study.sigcap will not be exported" in unasked
        assert here.signers.replies(code) == {"script": "Latin"} | ({} if problem else {"age": 40})
        assert [problem in warning for warning in warnings] == ([True] if problem else [])


def test_an_operator_is_known_by_initials_and_not_by_a_name(study):
    assert [initials(typed) for typed in ("jm", " J. M. ", "é-lb")] == ["JM", "JM", "ÉLB"]
    code = study.signers.enrol(ALL).code
    for name in ("Ann", "J. Li", "JOHN", "王伟", "J2", "=A", "."):
        with pytest.raises(SigcapError, match="initials"):
            study.schedule.begin_visit(code, operator=name)
