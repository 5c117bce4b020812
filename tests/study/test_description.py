import pytest

from sigcap.errors import SigcapError
from sigcap.study.description import Description
from sigcap.study.merge import merge
from sigcap.study.protocol import Protocol
from sigcap.study.study import Study


def test_a_description_is_tidied_and_kept(tmp_path):
    with Study.create(tmp_path / "a.sigcap", Protocol.load("mcyt")) as study:
        assert study.description == Description()
        study.describe(Description(" Pilot\nsignatures ", ["First author ", "", "Second author"]))
    with Study.open(tmp_path / "a.sigcap", read_only=True) as study:
        assert study.description.title == "Pilot signatures"
        assert study.description.authors == ("First author", "Second author")


def test_one_author_is_not_taken_letter_by_letter():
    assert Description(authors="The lab").authors == ("The lab",)


@pytest.mark.parametrize("given", [{"title": 3}, {"authors": [None]}, {"licence": "x" * 2001}])
def test_what_is_no_short_text_is_refused(given):
    with pytest.raises(SigcapError):
        Description(**given)


def test_a_merge_keeps_what_either_study_entered_and_the_older_leads(tmp_path):
    with (
        Study.create(tmp_path / "old.sigcap", Protocol.load("mcyt")) as old,
        Study.create(tmp_path / "new.sigcap", Protocol.load("mcyt")) as new,
    ):
        old.describe(Description("Old"))
        new.describe(Description("New", licence="CC0-1.0"))
        merge([new, old], tmp_path / "both.sigcap")
    with Study.open(tmp_path / "both.sigcap") as both:
        assert both.description == Description("Old", licence="CC0-1.0")
