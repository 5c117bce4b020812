import shutil
from datetime import timedelta

import pytest

from sigcap.errors import SigcapError
from sigcap.study.integrity import check_integrity
from sigcap.study.merge import merge
from sigcap.study.reassigning import reassign_visit
from sigcap.study.signers import Consent
from sigcap.study.study import Study
from tests.study.collecting import ALL, QUESTIONS, collect, new_study, short, visit, write

AGE, SCRIPT = QUESTIONS["age"], QUESTIONS["script"]
NEW_TEXT = {"version": "2", "text": "We also film you."}


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path, protocol=short(questions=QUESTIONS), station="A") as study:
        yield study


@pytest.fixture
def copy(study, tmp_path):
    shutil.copy(study.path, tmp_path / "copy.sigcap")
    with Study.open(tmp_path / "copy.sigcap") as copy:
        copy.station = "B"
        yield copy


def amend(study, **changes):
    return study.amend(study.protocol.adjusted(**changes))


def test_each_take_keeps_the_version_that_it_was_made_under(study):
    code = study.signers.enrol(ALL).code
    write(study, code)
    assert amend(study, frame_mm=[60, 30], prompts={"wait": "Wait"}) == 2
    assert amend(study, end_of_take_s=3) == 3
    write(study, code)
    with Study.open(study.path, read_only=True) as read:
        assert [take.protocol_version for take in read.takes.by(code)] == [1, 3]
        assert [
            (each.number, each.protocol.frame_mm[0], each.takes, each.in_force)
            for each in read.protocol_versions()
        ] == [(1, 37.5, 1, False), (2, 60, 0, False), (3, 60, 1, True)]


def test_what_would_not_fit_the_collection_is_refused_with_its_reason(study):
    amend(study, genuine_per_set=1, forgeries_per_set=1, sessions=2)  # Nothing is collected yet.
    code, _ = collect(study, 2)
    visit(study, code, takes=1, early=True)
    study.signers.set_replies(code, {"age": 40, "script": "Arabic"})
    amend(study, questions={"script": SCRIPT})
    for changes, reason in (
        ({}, "nothing would change"),
        ({"genuine_per_set": 3}, "genuine_per_set must stay 1"),
        ({"forgeries_per_set": 3}, "forgeries_per_set must stay 1"),
        ({"sets": ["genuine"]}, "sets must stay"),
        ({"sessions": 1}, "at least 2"),
        ({"allow_mouse": True}, "allow_mouse cannot be switched on"),
        ({"consent": {"text": "Other words"}}, "give it a new version"),
        ({"consent": {"published": "Anything goes"}}, "give it a new version"),
        ({"questions": {"script": SCRIPT | {"choices": ["Latin", "Han"]}}}, "still take 'Arabic'"),
        ({"questions": {"script": AGE}}, "takes a number"),
        ({"questions": {"age": AGE | {"maximum": 30}}}, "still take 40"),
        ({"questions": {"age": AGE | {"publishable": True}}}, "in confidence"),
    ):
        with pytest.raises(SigcapError, match=reason):
            amend(study, **changes)
    assert len(study.protocol_versions()) == 3
    assert study.signers.replies(code) == {"age": 40, "script": "Arabic"}


def test_what_is_owed_follows_an_amendment(study):
    (code,) = collect(study, 1)
    amend(study, sessions=2, days_between_sessions=7)
    (person,) = study.overview.all_progress()
    last_day = study.takes.by(code)[-1].made.date()
    assert (person.genuine_owed, person.due_back) == (4, last_day + timedelta(7))
    amend(study, sets=[*study.protocol.sets, "loops"], tasks={"loops": {"prompt": "Draw loops"}})
    assert [take.task for take in visit(study, code)] == ["loops"]
    assert not check_integrity(study).problems


def test_a_new_text_and_a_required_question_come_before_the_next_take(study):
    code = study.signers.enrol(ALL).code
    write(study, code)
    amend(study, consent=NEW_TEXT, questions={"script": SCRIPT | {"required": True}})
    with pytest.raises(SigcapError, match="version 2 of the consent"):
        write(study, code)
    study.signers.set_consent(code, ALL)
    with pytest.raises(SigcapError, match="required question script"):
        write(study, code)
    study.signers.set_replies(code, {"script": "Latin"})
    assert write(study, code).protocol_version == 2


def test_whoever_declines_keeps_their_takes_and_frees_their_target(study):
    (target,) = collect(study, 1)
    code = study.signers.enrol(ALL).code
    for _ in range(3):
        write(study, code)
    amend(study, consent=NEW_TEXT)
    study.signers.decline(code, Consent(published=True))

    signer = study.signers.get(code)
    assert (signer.consent, signer.consent_version) == (Consent(published=True), "1")
    assert study.overview.progress_of(signer).has_declined
    assert study.signers.replies(code) == {}
    assert len(study.corpus(published_only=True)[code].genuine) == 2
    forgers = collect(study, 1, Consent()) + collect(study, 1, Consent())
    assert {take.signer for take in study.takes.imitating(target)} == {code, *forgers}
    with pytest.raises(SigcapError, match="has not agreed"):
        write(study, code)
    study.signers.set_consent(code, ALL)
    assert not study.overview.progress_of(study.signers.get(code)).has_declined


def test_a_misfiled_visit_can_go_to_someone_who_has_yet_to_read_a_new_text(study):
    wrong, right = (study.signers.enrol(ALL).code for _ in range(2))
    (take,) = visit(study, wrong, takes=1)
    amend(study, consent=NEW_TEXT)
    reassign_visit(study, take.visit, right)
    assert study.takes.get(take.id).signer == right


def test_a_translation_of_the_consent_is_added_freely_but_reworded_under_a_new_version(
    study, tmp_path
):
    def amend_by(text):
        (file := tmp_path / "changes.toml").write_text(text)
        study.amend(study.protocol.amended_by(file))

    amend_by('[translations.it.consent]\nversion = "1"\ntext = "Uno"')
    amend_by('[translations.it.consent]\nagree = "Accetto"')
    assert study.protocol.in_language("it").consent.text == "Uno"
    with pytest.raises(SigcapError, match="new version"):
        amend_by('[translations.it.consent]\ntext = "Due"')
    amend_by('consent.version = "2"\n[translations.it.consent]\nversion = "2"\ntext = "Due"')
    assert study.protocol.in_language("it").consent.text == "Due"


def test_a_merge_keeps_and_numbers_every_version_in_any_order(study, copy, tmp_path):
    paused_s = {}
    for station, pauses in ((study, [3]), (copy, [4, 5])):
        for pause in pauses:
            amend(station, end_of_take_s=pause)
            paused_s[write(station, station.signers.enrol(ALL).code).id] = pause
    numberings = []
    for name, stations in (("ab", [study, copy]), ("ba", [copy, study])):
        result = merge(stations, tmp_path / f"{name}.sigcap")
        assert any("version 3 is now 4" in warning for warning in result.warnings)
        with Study.open(tmp_path / f"{name}.sigcap") as merged:
            assert merged.protocol == copy.protocol
            assert amend(merged, end_of_take_s=6) == 5
            pauses = {v.number: v.protocol.end_of_take_s for v in merged.protocol_versions()}
            for take, pause in paused_s.items():
                assert pauses[merged.takes.get(take).protocol_version] == pause
            numberings.append(pauses)
    assert numberings[0] == numberings[1]


def test_a_station_that_missed_an_amendment_merges_unless_its_takes_do_not_fit(study, copy):
    collect(copy, 1)
    amend(study, sessions=2)
    assert merge([copy, study], study.path.with_stem("all")).takes == 4
    amend(study, genuine_per_set=3)
    with pytest.raises(SigcapError, match="genuine_per_set to 3 and 2"):
        merge([copy, study], study.path.with_stem("refused"))


def test_a_merge_tells_of_two_texts_under_one_version_and_publishes_nothing_new(study, copy):
    amend(study, consent=NEW_TEXT, questions={"q": SCRIPT})
    amend(study, end_of_take_s=3)
    amend(
        copy, consent=NEW_TEXT | {"text": "Other"}, questions={"q": SCRIPT | {"publishable": False}}
    )
    code = copy.signers.enrol(ALL, replies={"q": "Latin"}).code
    result = merge([study, copy], study.path.with_stem("all"))
    assert any("texts are called version 2" in warning for warning in result.warnings)
    with Study.open(study.path.with_stem("all")) as merged:
        assert merged.signers.replies(code) == {"q": "Latin"}
        assert not merged.all_questions()["q"].publishable
