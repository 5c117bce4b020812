import random
from pathlib import Path

import pytest

from sigcap.errors import SigcapError
from sigcap.flows.protocol_form import ProtocolForm, shipped_protocols
from sigcap.flows.protocol_words import totals
from sigcap.flows.task_examples import task_examples
from sigcap.study.protocol import Protocol
from tests.study.collecting import collect, new_study, short, visit

EXAMPLE = Path(__file__).parents[2] / "resources" / "example-protocol.toml"
TRANSLATED = {
    "sets": ["genuine", "spiral"],
    "tasks": {"spiral": {"prompt": "Draw"}},
    "consent": {"text": "Ours", "version": "pilot-09"},
    "translations": {
        "de": {
            "tasks": {"spiral": {"prompt": "Zeichnen"}},
            "consent": {"text": "Unser", "version": "pilot-09"},
        }
    },
}


@pytest.fixture
def form():
    return ProtocolForm(Protocol.load("mcyt"))


@pytest.mark.parametrize(
    "protocol", [*shipped_protocols(), Protocol.load(EXAMPLE), Protocol.of(TRANSLATED)]
)
def test_an_edit_that_is_taken_back_leaves_the_protocol_as_it_was(protocol):
    form = ProtocolForm(protocol)
    for path, value in (("genuine_per_set", 7), ("consent.text", "New"), ("frame_mm.0", 20.0)):
        before = form.get(path)
        form.set(path, value)
        assert form.is_unsaved
        form.set(path, before)
    assert (form.protocol(), form.is_unsaved) == (protocol, False)


def test_totals_in_the_singular_and_the_plural():
    assert totals(Protocol.load("biosecure-ds2")) == (
        "Each signer gives 50 takes: 30 signatures and 20 forgeries. Each is forged by 4 people. "
        "2 sessions of roughly 8 minutes, 14 days apart."
    )
    least = Protocol.of({"sets": ["genuine"], "genuine_per_set": 1})
    assert totals(least).startswith("Each signer gives 1 signature. Nobody is forged. 1 session ")
    one = least.adjusted(sets=["genuine", "forgery"], forgeries_per_set=1)
    assert "1 signature and 1 forgery. Each is forged by 1 person." in totals(one)


def test_the_totals_are_what_a_signer_is_asked_for(tmp_path):
    form = ProtocolForm(short(sets=["genuine", "forgery"], sessions=2))
    form.add_set(form.add_task(*task_examples()["Initials"]), 0)
    with new_study(tmp_path, protocol=form.protocol()) as study:
        *_, last = collect(study, 3)
        visit(study, last)
        assert f"gives {len(study.takes.by(last))} takes: " in form.summary().text
        assert f"{len(study.takes.of_tasks(last))} takes of initials" in form.summary().text


def test_a_shipped_protocol_that_is_changed_does_not_keep_its_claims(form):
    form.remove_set(1)
    assert (form.protocol().name, form.protocol().description) == ("MCYT, adjusted", "")
    form.set("name", "Ours")
    form.remove_set(0)
    assert form.protocol().name == "Ours"


def test_reworded_consent_cannot_keep_its_version(form):
    form.set("consent.agree", "Yes")
    assert form.protocol().consent.version == "2"
    form.set("consent.version", "1")
    with pytest.raises(SigcapError, match="new version"):
        form.protocol()


def test_a_task_draws_attention_to_the_shipped_consent_text(form):
    form.add_task(*task_examples()["Name in capitals"])
    assert "no name is kept" in form.advice()
    form.set("consent.text", "We record your name.")
    assert form.advice() == ""


def test_a_translation_follows_a_new_name_and_lapses_with_its_text():
    form = ProtocolForm(Protocol.of(TRANSLATED))
    assert form.rename_task("spiral", " Big Spiral") == "big_spiral"
    form.set("consent.agree", "Yes")
    german = form.protocol().in_language("de")
    assert (german.tasks["big_spiral"].prompt, german.consent.text) == ("Zeichnen", "Unser")
    assert german.consent.version == "pilot-10"
    form.set("consent.text", "Ours, and more")
    assert form.protocol().in_language("de").consent.text == "Ours, and more"
    assert "Languages: de: Consent: Text" in form.advice()
    form.remove_task("big_spiral")
    assert form.protocol().translations == {}


@pytest.mark.parametrize("seed", range(4))
def test_whatever_the_form_accepts_is_saved_and_loads_back_the_same(form, tmp_path, seed):
    chance, saved = random.Random(seed), 0
    texts = ['"""', "a\\n\r\nb ", "签名 #1", "<b>\t'", "é\x7f"]
    for _ in range(25):
        match chance.randrange(5):
            case 0:
                form.add_task(*chance.choice(list(task_examples().values())))
            case 1:
                form.move_set(*(chance.randrange(len(form.sets)) for _ in range(2)))
            case 2:
                form.remove_task(form.tasks[0]) if form.tasks else form.remove_set(0)
            case 3:
                path = chance.choice(["description", "consent.text", "prompts.redo", "contact"])
                form.set(path, chance.choice(texts))
            case 4:
                form.translate("fr", ("consent", "text"), chance.choice(texts))
        if form.summary().tone != "bad":
            form.save(tmp_path / "ours.toml")
            assert Protocol.load(tmp_path / "ours.toml") == form.protocol()
            saved += 1
    assert saved > 10
