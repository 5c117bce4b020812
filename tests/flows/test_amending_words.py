from sigcap.flows.amending import preview
from sigcap.flows.protocol_form import ProtocolForm
from tests.study.collecting import QUESTIONS, collect, new_study, short


def test_a_preview_tells_who_owes_more_and_which_translations_are_lost(tmp_path):
    italian = {"questions": {"age": {"text": "Età"}, "script": {"text": "Scrittura"}}}
    protocol = short(questions=QUESTIONS, translations={"it": italian})
    with new_study(tmp_path, protocol=protocol) as study:
        collect(study, 1)
        form = ProtocolForm(study.protocol)
        form.remove_question("script")
        form.set("questions.age.text", "How old are you?")
        form.set("sessions", 2)
        assert preview(study, form.protocol()).consequences == [
            "Also owed by 1 person already enrolled: 1 more session.",
            "No longer in translations.it: questions.age.text.",
        ]
        assert len(study.protocol_versions()) == 1
