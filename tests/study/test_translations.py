import pytest

from sigcap.errors import SigcapError
from sigcap.languages import available_languages
from sigcap.study.protocol import SHIPPED, Protocol

OWN_CONSENT = {"version": "A", "text": "We also film you."}
AGE = {"text": "Age", "choices": ["young", "old"], "is_age": True, "under_18": ["young"]}
GERMAN = {
    "consent": {"version": "A", "text": "Wir filmen Sie auch."},
    "tasks": {"spiral": {"prompt": "Spirale {number}"}},
    "questions": {"stage": {"text": "Alter", "choices": ["jung", "alt"]}},
}


def lab_protocol(**german):
    return Protocol.of(
        {
            "sets": ["genuine", "spiral"],
            "consent": OWN_CONSENT,
            "tasks": {"spiral": {"prompt": "Spiral {number}"}},
            "questions": {"stage": AGE},
            "translations": {"de": GERMAN | german},
        }
    )


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_protocol_is_whole_in_every_language(name):
    protocol = Protocol.load(name)
    assert [protocol.untranslated(code) for code in available_languages()] == [{}] * 5
    assert protocol.in_language("en") == protocol
    assert protocol.in_language("de").consent.text.startswith("Wir zeichnen auf")


def test_a_labs_own_wording_comes_from_its_file(tmp_path):
    (tmp_path / "lab.toml").write_text(lab_protocol().to_toml(), "utf-8")
    protocol = Protocol.load(tmp_path / "lab.toml")
    german = protocol.in_language("de")
    assert (german.consent.text, german.consent.version) == ("Wir filmen Sie auch.", "A")
    assert german.tasks["spiral"].prompt == "Spirale {number}"
    assert german.questions["stage"].choices == ("jung", "alt")
    assert (german.prompts.paused, protocol.untranslated("de")) == ("Pause", {})


def test_a_replaced_consent_text_is_never_shown_in_another_texts_translation():
    protocol, newer = lab_protocol(), {"version": "B", "text": "We also weigh you."}
    assert protocol.in_language("fr").consent.text == OWN_CONSENT["text"]
    assert protocol.untranslated("fr")["consent.text"] == "en"
    edited_file = Protocol.of(protocol.model_dump() | {"consent": newer})
    for amended in (edited_file, protocol.adjusted(consent=newer)):
        assert amended.in_language("de").consent.text == newer["text"]
        assert amended.untranslated("de") == {"consent.text": "en"}


def test_prompts_that_are_written_in_another_language_stay():
    protocol = Protocol.of({"prompts": {"redo": "Otra vez"}})
    assert (protocol.in_language("en").prompts.redo, protocol.untranslated("en")) == (
        "Otra vez",
        {},
    )
    spanish = protocol.adjusted(language="ES")
    assert (spanish.untranslated("es"), spanish.untranslated("en")) == ({}, {"prompts.redo": "es"})
    assert spanish.in_language("es").prompts.paused == "En pausa"


@pytest.mark.parametrize(
    ("german", "error"),
    [
        ({"prompts": {"genuin": "Bitte"}}, r"is prompts.genuine meant\?"),
        ({"prompts": {"paper_frame": "Feld {nummer}"}}, r"of the original: \{number\}"),
        ({"prompts": {"redo": 3}}, "must be text"),
        ({"consent": {"text": "Wir filmen."}}, "needs the version"),
        ({"questions": {"stage": {"choices": ["jung"]}}}, "list of 2 different"),
        ({"questions": {"stage": {"text": "Alter " * 60}}}, "de.questions.stage.text .* 300"),
        ({"tasks": {"spiral": {"prompt": "Spirale {number!r}"}}}, "de.tasks.spiral.prompt"),
        ({"sessions": 2}, "translates no text"),
    ],
)
def test_a_mistake_is_found_as_the_protocol_is_read(german, error):
    with pytest.raises(SigcapError, match=error):
        lab_protocol(**german)
