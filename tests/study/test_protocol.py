from pathlib import Path

import pytest

from sigcap.errors import SigcapError
from sigcap.study.protocol import SHIPPED, Protocol
from sigcap.study.study import Study
from tests.study.collecting import new_study


def test_shipped_protocols_have_their_papers_counts():
    shipped = {name: Protocol.load(name) for name in SHIPPED}
    counts = {
        name: (p.sessions, p.genuine_per_signer, p.forgeries_per_signer, p.forgers_per_signer)
        for name, p in shipped.items()
    }
    assert counts == {
        "mcyt": (1, 25, 25, 5),
        "biosecure-ds2": (2, 30, 20, 4),
        "biosecure-ds3": (2, 30, 20, 4),
        "enrolment": (1, 10, 0, 0),
    }


def test_the_example_rewords_every_prompt():
    example = Protocol.load(Path(__file__).parents[2] / "resources" / "example-protocol.toml")
    english = Protocol.load("mcyt")
    assert not set(example.prompts) & set(english.prompts)
    assert not set(example.consent) & set(english.consent)


def test_a_file_need_only_say_what_differs(tmp_path):
    path = tmp_path / "ours.toml"
    path.write_text('based_on = "biosecure-ds3"\n[prompts]\nredo = "Ещё раз"', "utf-8-sig")
    ours = Protocol.load(path)
    assert (ours.name, ours.forger_sees, ours.prompts.redo) == ("ours", "traced", "Ещё раз")
    assert ours.prompts.paused == "Paused"


def test_adjustments_are_stored_in_the_study(tmp_path):
    protocol = Protocol.load("mcyt").adjusted(end_of_take_s=3, consent={"version": "2b"})
    new_study(tmp_path, protocol=protocol).close()
    with Study.open(tmp_path / "study.sigcap") as study:
        assert study.protocol == protocol
        assert (study.protocol.end_of_take_s, study.protocol.consent.version) == (3, "2b")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sessions = 0", "sessions is 0, but input should be greater than or equal to 1"),
        ("sessions = true", "sessions is True, but input should be a valid integer"),
        ("sesions = 2", r"no setting sesions \(is sessions meant"),
        ("[prompts]\nsessions = 2", "no setting prompts.sessions"),
        ('sets = ["genuine", "fake"]', "sets has 'fake', but a set must be 'genuine' or"),
        ('sets = ["forgery"]', 'sets must include "genuine"'),
        ("end_of_take_s = nan", "end_of_take_s is nan"),
        ("frame_mm = [200, 20]", "must fit in sheet_mm"),
        ('[prompts]\ngenuine = "{nummer}"', "prompts.genuine .* only {number} and {total}"),
        ('[prompts]\ngenuine = "{number.real}"', "braces may hold only"),
        ('[prompts]\ngenuine = "{number"', "prompts.genuine is '{number'"),
        ('[consent]\ntext = " "', "consent.text"),
        ('[consent]\ntext = "Ours"', "consent.version"),
        ('based_on = "svc"', "based_on is 'svc'"),
        ("name = 'a'\nsessions 2", "line 2"),
    ],
)
def test_errors_name_the_file_the_setting_and_the_rule(tmp_path, text, message):
    path = tmp_path / "ours.toml"
    path.write_text(text)
    with pytest.raises(SigcapError, match=f"^ours.toml.*{message}"):
        Protocol.load(path)


def test_an_unknown_name_lists_the_shipped_protocols():
    with pytest.raises(SigcapError, match="mcyt, biosecure-ds2"):
        Protocol.load("mcty")


def test_an_empty_file_is_not_taken_for_mcyt(tmp_path):
    (tmp_path / "mine.toml").touch()
    with pytest.raises(SigcapError, match="no settings"):
        Protocol.load(tmp_path / "mine.toml")
