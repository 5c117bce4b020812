import shutil
from contextlib import ExitStack
from itertools import count, permutations

import pytest

from sigcap.corpus import Corpus, Take, Writer
from sigcap.errors import SigcapError
from sigcap.study.importing import import_corpus
from sigcap.study.integrity import check_integrity
from sigcap.study.merge import merge
from sigcap.study.signers import Consent, Details
from sigcap.study.storage.store import Store
from sigcap.study.study import Study
from sigcap.study.withdrawal import withdraw
from sigcap.synthetic import SyntheticSigner
from tests.study.collecting import collect, contents, new_study, short, stored_piece, visit


@pytest.fixture
def kept():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def merged(tmp_path, kept):
    numbers = count()

    def merged(*studies):
        path = tmp_path / f"merged {next(numbers)}.sigcap"
        result = kept(Study.open(path, merge(studies, path).passphrase))
        assert check_integrity(result).problems == []
        return result

    return merged


@pytest.fixture
def copied(tmp_path, kept):
    return lambda study: kept(Study.open(shutil.copy(study.path, tmp_path / "copy.sigcap")))


def state(study):
    takes = [study.takes.by(signer.code) for signer in study.signers.all()]
    return study.overview.all_progress(), takes, contents(study), study.station


def test_any_order_and_grouping_gives_the_same_study(study, tmp_path, kept, merged, copied):
    shared = collect(study, 3)
    copy, other = copied(study), kept(new_study(tmp_path, "other", station="B"))
    for station in (study, copy, other):
        collect(station, 2)
    take = study.takes.by(shared[0])[0]
    study.takes.exclude(take.id, "blot")
    copy.takes.annotate(take.id, "looks odd")
    copy.signers.set_consent(shared[0], Consent())
    withdraw(copy, shared[1])

    whole = merged(study, copy, other)
    for first, second, third in permutations([study, copy, other]):
        assert state(merged(first, second, third)) == state(whole)
        assert state(merged(merged(first, second), third, first)) == state(whole)
    assert len(whole.signers.all()) == 8
    assert (whole.takes.get(take.id).reason, whole.takes.get(take.id).note) == ("blot", "looks odd")
    assert whole.signers.get(shared[0]).consent == Consent()


def test_a_withdrawal_holds_whatever_the_other_copy_did_later(study, merged, copied):
    (leaver,) = collect(study, 1)
    copy = copied(study)
    withdraw(study, leaver)
    copy.signers.set_details(leaver, Details(age_band="75 and over"))
    (forger,) = collect(copy, 1)
    pieces = [stored_piece(copy, take.id) for take in copy.takes.by(forger)]
    result = merged(copy, study)
    content = result.path.read_bytes()
    assert list(result.corpus()) == [forger]
    assert [piece in content for piece in pieces] == [True, True, False, False, True, True]
    assert b"75 and over" not in content


def test_a_withdrawal_holds_for_takes_that_came_by_import(study, tmp_path, kept, merged):
    stayer, leaver = collect(study, 2)
    other = kept(new_study(tmp_path, "other", station="B"))
    import_corpus(other, study.corpus(), "the first study")
    withdraw(study, leaver)
    result = merged(study, other)
    assert [signer.code for signer in result.signers.all()] == [stayer]
    assert result.overview.totals().takes == {("genuine", "kept"): 4}


def test_a_writer_imported_at_two_stations_is_one_person(study, tmp_path, kept, merged):
    takes = [Take(str(n), signature) for n, signature in enumerate(SyntheticSigner(1).sign(4))]
    other = kept(new_study(tmp_path, "other", station="B"))
    for station, part in ((study, takes[:3]), (other, takes[2:])):
        writers = {"1": Writer("1", tuple(part), ())}
        import_corpus(station, Corpus("set", writers, writers.get), station.name)
        if station is study:
            study.signers.set_consent("1", Consent())
    whole = merged(study, other)
    assert state(merged(other, whole, study)) == state(whole)
    assert [(signer.code, signer.consent) for signer in whole.signers.all()] == [("1", Consent())]
    assert withdraw(whole, "1").own_takes == 4
    withdraw(other, "1")
    assert merged(study, other).overview.totals().takes == {}


def test_a_station_can_save_between_the_steps_of_a_merge(study, tmp_path, monkeypatch):
    collect(study, 2)
    before, rows, latecomers = contents(study), Store.rows, []

    def interleaved(store, sql, *parameters):
        if (
            "SELECT take, CAST(data" in sql
            and "FROM signatures" in sql
            and not store.in_transaction
        ):
            latecomers.extend(collect(study, 1))
        return rows(store, sql, *parameters)

    monkeypatch.setattr("sigcap.study.storage.blobs._TAKES_PER_STEP", 3)
    monkeypatch.setattr(Store, "rows", interleaved)
    merge([study], tmp_path / "all.sigcap")
    monkeypatch.setattr(Store, "rows", rows)
    with Study.open(tmp_path / "all.sigcap") as result:
        assert contents(result) == before
    assert len(latecomers) == 4


def test_a_code_issued_twice_never_finds_the_wrong_person(study, tmp_path, kept, merged):
    other = kept(new_study(tmp_path, "other", station="A"))
    (code,), (same,) = collect(study, 1), collect(other, 1)
    result = merged(study, other)
    codes = list(result.corpus())
    assert code == same
    with pytest.raises(SigcapError, match=f"{codes[0]} .* or {codes[1]}"):
        withdraw(result, code)
    holders = {each.signers.get(code).id for each in (study, other)}
    assert {result.signers.get(each.lower()).id for each in codes} == holders


def test_collection_goes_on_in_the_result(study, tmp_path, kept, merged):
    other = kept(new_study(tmp_path, "other", station="B"))
    codes = collect(study, 2) + collect(other, 1)
    result = merged(other, study)
    codes += collect(result, 1)
    for code in codes:
        visit(result, code)
    assert codes[-1].startswith("A-003-")
    assert result.corpus()[codes[2]].forgeries
    assert [copy.path for copy in withdraw(result, codes[2]).exports] == [str(other.path)]


def test_the_result_is_encrypted_if_any_source_is(study, tmp_path, kept, merged):
    other = kept(new_study(tmp_path, "other", station="B", passphrase="it's secret"))
    collect(study, 1), collect(other, 1)
    result = merged(study, other)
    assert (result.passphrase, contents(result)) == (
        "it's secret",
        contents(study) | contents(other),
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [({"protocol": short(sessions=2)}, "sessions to 1 and 2"), ({"synthetic": True}, "synthetic")],
)
def test_unlike_studies_are_refused(study, tmp_path, kept, merged, options, message):
    with pytest.raises(SigcapError, match=message):
        merged(study, kept(new_study(tmp_path, "other", **options)))
    assert not list(tmp_path.glob("merged*"))


def test_someone_who_enrols_during_a_merge_is_not_said_to_have_withdrawn(study, tmp_path):
    collect(study, 1)
    result = merge([study], tmp_path / "all.sigcap", lambda *_: collect(study, 1))
    assert (result.signers, result.takes, result.still_to_withdraw) == (1, 4, [])
