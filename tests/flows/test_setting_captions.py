import pytest

from sigcap.flows.protocol_form import ProtocolForm
from sigcap.flows.setting_captions import CAPTIONS, with_captions
from sigcap.study.protocol import ConsentForm, Prompts, Protocol
from sigcap.study.questions import Question
from sigcap.study.tasks import Task

TABLES = {"prompts.": Prompts, "consent.": ConsentForm, "tasks.": Task, "questions.": Question}
KEYS = [
    table + key for table, model in ({"": Protocol} | TABLES).items() for key in model.model_fields
]


def test_each_caption_is_of_a_setting_and_no_key_is_left_in_a_message():
    assert CAPTIONS.keys() <= set(KEYS)
    for key in KEYS:
        path = key.replace("tasks.", "tasks.name.").replace("questions.", "questions.age.")
        assert not set(with_captions(path)) & set("._"), key


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("in translations.de.prompts.slip.", "in “Languages: de: Prompts: On the slip”."),
        ("consent.text is 'frame_mm'", "“Consent: Text” is 'frame_mm'"),
        ("the pen's frame_mm, the lab's own", "the pen's “Frame”, the lab's own"),
        ("the question life_stage has 2 sessions", "the question life_stage has 2 sessions"),
    ],
)
def test_only_keys_are_replaced(message, shown):
    assert with_captions(message) == shown


def test_the_editor_names_a_mistake_as_it_names_the_field():
    form = ProtocolForm(Protocol.load("mcyt"))
    form.set("frame_mm.0", 900)
    assert "must fit in “Area that frames fill”" in form.summary().text
