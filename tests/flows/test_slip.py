from datetime import date, timedelta

import pytest

from sigcap.flows import study_words
from sigcap.flows.slip import request_to_return, slip_for
from sigcap.languages.catalogues import lab_folder
from sigcap.study.signers import Consent
from tests.study.collecting import ALL, collect, new_study, short, visit, write

GERMAN = {
    "contact": "Zimmer 12",
    "prompts": {"come_back": "Bitte ab dem {date} wiederkommen"},
    "consent": {"version": "1", "text": "Wir zeichnen auf.", "agree": "Ich stimme zu"},
}


@pytest.mark.parametrize("refusers", [(), (0,), (1, 3)])
def test_those_who_are_asked_back_can_complete_the_study(tmp_path, refusers):
    with new_study(tmp_path) as study:
        codes, asked = [], []
        for number in range(6):
            codes += collect(study, 1, Consent() if number in refusers else ALL)
            if "imitate" in request_to_return(study, codes[-1]):
                asked.append(codes[-1])
        assert asked == codes[:2]
        for code in asked:
            visit(study, code)
        assert study.overview.gaps() == []
        assert not any(request_to_return(study, code) for code in asked)


def test_a_later_session_has_its_date_and_leaving_early_has_none(tmp_path):
    protocol = short(sets=["genuine"], sessions=2, days_between_sessions=7)
    with new_study(tmp_path, protocol=protocol) as study:
        visit(study, code := study.signers.enrol(ALL).code, takes=1)
        assert "to finish" in request_to_return(study, code)
        visit(study, code)
        assert request_to_return(study, code).endswith(f"after {date.today() + timedelta(7)}")
        visit(study, code, early=True)
        assert request_to_return(study, code) == ""


def test_the_copy_is_of_the_consent_that_was_given_and_not_of_an_amendment(tmp_path):
    with new_study(tmp_path) as study:
        form = study.protocol.consent
        code = study.signers.enrol(Consent(training=True, guardian=True)).code
        study.amend(study.protocol.adjusted(consent={"version": "2", "text": "Anything goes."}))
        copy = slip_for(study, code).consent
        assert (copy.heading, copy.text) == (
            f"Your consent of {date.today()} (version 1)",
            form.text,
        )
        assert copy.answers == [
            ("Yes", form.agree),
            ("No", form.forged),
            ("Yes", form.training),
            ("No", form.published),
            ("Yes", form.guardian),
        ]
        forger = study.signers.enrol(Consent(), forge_only=True).code
        copy = slip_for(study, forger).consent
        assert (copy.text, len(copy.answers)) == ("Anything goes.", 2)
        assert slip_for(study, study.signers.enrol(None).code).consent is None


def test_whoever_declines_a_new_text_is_not_asked_back(tmp_path):
    with new_study(tmp_path) as study:
        (code,) = collect(study, 1)
        study.amend(study.protocol.adjusted(consent={"version": "2", "text": "Anything goes."}))
        study.signers.decline(code)
        assert request_to_return(study, code) == ""
        study.signers.set_consent(code, ALL)
        assert "We need you again" in request_to_return(study, code)


def test_the_slip_speaks_as_the_last_visit_did_and_quotes_the_consent_as_it_was_read(tmp_path):
    lab_folder().mkdir(parents=True, exist_ok=True)
    (lab_folder() / "de.po").write_text('msgid "Yes"\nmsgstr "Ja"\n')
    protocol = short(sessions=2, contact="Room 12", translations={"de": GERMAN})
    with new_study(tmp_path, protocol=protocol) as study:
        code = study.signers.enrol(ALL, language="de").code
        study.schedule.begin_visit(code, language="de")
        for _ in range(4):
            write(study, code)
        slip = slip_for(study, code)
        assert (slip.contact, slip.consent.answers[0]) == ("Zimmer 12", ("Ja", "Ich stimme zu"))
        assert slip.come_back.startswith(f"Bitte ab dem {date.today().day}. ")
        study.schedule.begin_visit(code, language="en")
        slip = slip_for(study, code)
        assert (slip.contact, slip.consent.text) == ("Room 12", "Wir zeichnen auf.")


def test_the_table_tells_who_is_interrupted_and_who_refused(tmp_path):
    def status(code):
        return study_words.status(study.overview.progress_of(study.signers.get(code)))

    with new_study(tmp_path) as study:
        write(study, code := study.signers.enrol(Consent()).code)
        assert status(code) == "Interrupted, owes 3 signatures, refused to be forged"
        visit(study, code)
        assert status(code) == "Complete, refused to be forged"
