import pytest

from sigcap.errors import SigcapError
from sigcap.flows.consent import ConsentFlow
from sigcap.flows.training.state import Training
from sigcap.study.signers import Consent, Details
from tests.study.collecting import ALL, QUESTIONS, new_study, short


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path, protocol=short(questions=QUESTIONS)) as study:
        yield study


def test_whoever_only_forges_is_asked_only_about_publication(study):
    new = ConsentFlow(study, forge_only=True)
    forger = study.signers.get(new.record(Consent(), Details(), {}))
    assert new.permissions == ConsentFlow(study, forger).permissions == ("published",)
    assert ConsentFlow(study).permissions == ("forged", "training", "published")


@pytest.mark.parametrize(
    ("details", "typed", "problem"),
    [
        (Details(age_band="under 18"), {"age": "30"}, "guardian"),
        (Details(age_band="18-29"), {"age": "17,5"}, "guardian"),
        (Details(), {"age": "thirty"}, "a number from 5 to 110"),
    ],
)
def test_a_form_that_is_refused_enrols_nobody(study, details, typed, problem):
    with pytest.raises(SigcapError, match=problem):
        ConsentFlow(study).record(ALL, details, typed)
    assert study.signers.all() == []


def test_an_emptied_field_takes_the_reply_back(study):
    signer = study.signers.enrol(ALL, replies={"age": 12, "script": "Latin"})
    ConsentFlow(study, signer).record(ALL, Details(), {"age": " ", "script": "Arabic"})
    assert study.signers.replies(signer.code) == {"script": "Arabic"}


def test_a_trainee_is_asked_for_a_new_text_too(study):
    trainee = study.signers.enrol(ALL, forge_only=True)
    assert not Training(study).needs_consent(trainee)
    study.amend(study.protocol.adjusted(consent={"version": "2"}))
    assert Training(study).needs_consent(trainee)
