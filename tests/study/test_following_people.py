"""A person and a take keep one identity, and a withdrawal or a refusal follows them everywhere."""

import shutil
from contextlib import ExitStack
from itertools import count

import pytest

import sigcap
from sigcap.errors import SigcapError
from sigcap.exchange.exporting import export
from sigcap.exchange.importing import import_into
from sigcap.study.importing import ImportCounts
from sigcap.study.integrity import check_integrity
from sigcap.study.merge import merge
from sigcap.study.protocol import Protocol
from sigcap.study.reassigning import reassign_visit
from sigcap.study.signers import Consent
from sigcap.study.study import Study
from sigcap.study.withdrawal import withdraw
from tests.study.collecting import ALL, QUESTIONS, collect, contents, new_study, short, visit


@pytest.fixture
def labs(tmp_path):
    """Makes further studies, and closes them."""
    numbers = count()

    class Labs:
        def path(self):
            return tmp_path / f"{next(numbers)}.sigcap"

        def new(self, **options):
            return stack.enter_context(new_study(tmp_path, self.path().stem, **options))

        def copy(self, study):
            return stack.enter_context(Study.open(shutil.copy(study.path, self.path())))

        def merged(self, *studies):
            self.result = merge(studies, path := self.path())
            study = stack.enter_context(Study.open(path))
            assert check_integrity(study).problems == []
            return study

    with ExitStack() as stack:
        yield Labs()


def save_csv(folder, name, peak):
    folder.mkdir(parents=True, exist_ok=True)
    rows = (f"{10 * n},{n},{(n * len(name)) % 7},{peak - n}" for n in range(40))
    (folder / f"{name}.csv").write_text("\n".join(["t_ms,x_mm,y_mm,pressure", *rows]))


@pytest.mark.parametrize("route", ["study", "csv", "iso", "inkml", "svc", "svc2004"])
def test_an_import_and_its_source_are_the_same_people_and_takes(study, labs, tmp_path, route):
    stayer, leaver = collect(study, 2)
    source, other = study.path, labs.new(station="B")
    if route != "study":
        source = export(study, tmp_path / "out", route).folder
    import_into(other, source)
    assert import_into(study, other.path).counts.present == 10
    for merged in (labs.merged(study, other), labs.merged(other, study)):
        assert (contents(merged), merged.signers.all()) == (contents(study), study.signers.all())
    withdraw(other, leaver)
    assert list(labs.merged(study, other).corpus()) == [stayer]
    import_into(study, other.path)
    assert list(study.corpus()) == [stayer]
    assert import_into(other, source).counts.takes == 0


def test_a_file_is_known_by_its_bytes_and_not_by_its_scale(study, tmp_path):
    for number in range(10):
        save_csv(tmp_path / "set" / "ann", "g" * (number + 1), 1000 - number)
    import_into(study, tmp_path / "set")
    save_csv(tmp_path / "set" / "ann", "last", 1100)
    counts = import_into(study, tmp_path / "set").counts
    assert (counts.takes, counts.present, counts.renewed, counts.writers) == (1, 10, 10, 0)
    assert import_into(study, tmp_path / "set" / "ann" / "g.csv").counts.renewed == 0
    peaks = [signature.pressure.max() for signature in study.corpus()["ann"].genuine]
    assert max(peaks) / min(peaks) == pytest.approx(1.1, abs=0.05)
    lossy = export(tmp_path / "set", tmp_path / "lossy", "svc2004").folder
    assert import_into(study, lossy).counts == ImportCounts(present=11)


def test_two_exports_side_by_side_hold_each_take_once(study, labs, tmp_path):
    for name in ("early", "late"):
        collect(study, 1)
        export(study, tmp_path / "both" / name)
    import_into(other := labs.new(), tmp_path / "both")
    assert contents(other).keys() == contents(study).keys()
    assert other.overview.totals().takes == study.overview.totals().takes


def test_a_renamed_folder_is_the_same_person_and_a_stray_file_makes_none(study, tmp_path):
    for writer, peak in (("ann", 900), ("bo", 800)):
        for number in range(4):
            save_csv(tmp_path / writer / writer, f"g{number}", peak + number)
    import_into(study, tmp_path / "ann")
    shutil.copy(tmp_path / "ann" / "ann" / "g0.csv", tmp_path / "bo" / "bo" / "g9.csv")
    counts = import_into(study, tmp_path / "bo").counts
    assert (counts.writers, counts.takes, len(counts.warnings)) == (1, 4, 1)
    renamed = (tmp_path / "ann" / "ann").rename(tmp_path / "ann" / "anne")
    save_csv(renamed, "g5", 700)
    import_into(study, tmp_path / "ann")
    assert {code: len(takes) for code, takes in contents(study).items()} == {"ann": 5, "bo": 4}


def test_an_export_without_its_manifest_doubles_nobody(study, tmp_path):
    stayer, leaver = collect(study, 2)
    folder = export(study, tmp_path / "out").folder
    for code in (stayer, leaver):
        shutil.copytree(folder / code, tmp_path / "bare" / code)
    withdraw(study, leaver)
    before = contents(study)
    assert len(import_into(study, tmp_path / "bare").counts.warnings) == 2
    assert contents(study) == before


@pytest.mark.parametrize("route", ["study", "folder", "own folder"])
def test_a_later_refusal_follows_an_import(study, labs, tmp_path, route):
    public, refuser = collect(study, 2)
    other = labs.new(station="B")
    import_into(other, study.path)
    study.signers.set_consent(refuser, Consent(forged=True))
    folder = export(study, tmp_path / "out", internal=True).folder
    import_into(
        other, {"study": study.path, "folder": folder, "own folder": folder / refuser}[route]
    )
    assert list(other.corpus(published_only=True)) == [public]


def test_a_refusal_goes_with_a_folder_that_is_copied_out_of_an_internal_export(study, tmp_path):
    (public,), (refuser,) = collect(study, 1, Consent(published=True)), collect(study, 1, Consent())
    folder = export(study, tmp_path / "out", internal=True).folder
    assert sigcap.load(folder).problems == ()
    for code in (public, refuser):
        shutil.copytree(folder / code, tmp_path / "copied" / code)
    for path in ("copied", f"copied/{refuser}", f"copied/{refuser}/genuine"):
        corpus = sigcap.load(tmp_path / path)
        assert (corpus.unpublished, corpus.problems) == ({refuser}, ())


@pytest.mark.parametrize("route", ["study", "folder"])
def test_a_study_that_an_import_made_merges_with_its_source(labs, tmp_path, route):
    study = labs.new(protocol=Protocol.load("mcyt") if route == "folder" else None)
    visit(study, study.signers.enrol(ALL).code, takes=2)
    source = study.path if route == "study" else export(study, tmp_path / "out").folder
    import_into(path := labs.path(), source)
    with Study.open(path) as made:
        assert contents(labs.merged(study, made)) == contents(study)


def test_of_conflicting_consents_the_stricter_holds_whatever_the_clocks(study, labs, monkeypatch):
    (code,) = collect(study, 1)
    copy = labs.copy(study)
    study.signers.set_consent(code, Consent(training=True, published=True))
    monkeypatch.setattr("time.time_ns", lambda: 10**18)
    copy.signers.set_consent(code, Consent(training=True, forged=True))
    merged = labs.merged(study, copy)
    assert merged.signers.get(code).consent == Consent(training=True)
    assert [code in warning for warning in labs.result.warnings] == [True]
    merged.signers.set_consent(code, ALL)
    assert labs.merged(merged, study, copy).signers.get(code).consent == ALL
    assert labs.result.warnings == []


@pytest.mark.parametrize("leaves_in", ["study", "copy"])
def test_a_withdrawal_spares_the_takes_that_were_misfiled_under_that_code(study, labs, leaves_in):
    (wrong,) = collect(study, 1)
    backup, copy = study.backups.make(), labs.copy(study)
    copy.station = "C"
    (forger,) = collect(copy, 1)
    right = study.signers.enrol(ALL).code
    reassign_visit(study, study.takes.by(wrong)[0].visit, right)
    if leaves_in == "study":
        withdraw(study, wrong)
        with Study.open(backup, read_only=True) as cleaned:
            assert contents(cleaned) == contents(labs.merged(study, cleaned)) == contents(study)
        assert len(labs.merged(study, copy).corpus()[right].forgeries) == 2
    else:
        withdraw(copy, wrong)
    corpus = labs.merged(study, copy).corpus()
    assert (set(corpus), len(corpus[right].genuine)) == ({right, forger}, 4)


def test_a_withdrawal_reaches_imitations_that_another_copy_has_under_the_wrong_code(study, labs):
    (wrong,) = collect(study, 1)
    copy = labs.copy(study)
    copy.station = "C"
    collect(copy, 1)
    right = study.signers.enrol(ALL).code
    reassign_visit(study, study.takes.by(wrong)[0].visit, right)
    withdraw(study, right)
    assert labs.merged(study, copy).overview.totals().takes == {("genuine", "kept"): 4}


def test_a_session_that_lacks_takes_is_a_gap_although_another_has_too_many(labs):
    study = labs.new(protocol=short(sets=["genuine"] * 2, sessions=2, days_between_sessions=9))
    right, wrong = collect(study, 2)
    study.takes.exclude(study.takes.by(right)[0].id, "blot")
    visit(study, right, takes=2, early=True)
    reassign_visit(study, study.takes.by(wrong)[0].visit, right)
    progress = study.overview.progress_of(study.signers.get(right))
    assert (progress.genuine, progress.genuine_owed) == (9, 1)


def test_nothing_goes_from_an_encrypted_study_into_a_plain_or_closed_one(study, labs):
    secret = labs.new(passphrase="secret")
    collect(secret, 1)
    with pytest.raises(SigcapError, match="--decrypt"):
        import_into(study, secret.path, passphrase="secret")
    study.close_collection()
    with pytest.raises(SigcapError, match="closed"):
        import_into(study, secret.path, passphrase="secret", decrypt=True)
    study.reopen_collection()
    assert import_into(study, secret.path, passphrase="secret", decrypt=True).counts.takes == 4


@pytest.mark.parametrize("change", ["withdrawn", "refused publication"])
def test_an_export_is_abandoned_if_someone_in_it_leaves_meanwhile(study, tmp_path, change):
    first, _ = collect(study, 2)

    def leave(done, total):
        if change == "withdrawn":
            assert [copy.format for copy in withdraw(study, first).exports] == ["unfinished"]
        else:
            study.signers.set_consent(first, Consent())

    with pytest.raises(SigcapError, match=f"{first} has {change} meanwhile"):
        export(study.path, tmp_path / "out", progress=leave)
    assert not list(tmp_path.glob("out*"))


def test_a_withdrawal_names_a_merged_study_and_what_a_killed_merge_left(study, tmp_path):
    first, second = collect(study, 2)
    left = []
    merge([study], tmp_path / "all.sigcap", lambda *_: left.extend(tmp_path.glob("*.partial")))
    assert [copy.path for copy in withdraw(study, first).exports] == [str(tmp_path / "all.sigcap")]
    left[0].write_bytes(b"As a kill would have left it.")
    assert f"{left[0]} may hold their takes" in "".join(withdraw(study, second).left_to_do)


def test_an_interrupted_withdrawal_says_so_and_ends_at_the_next_opening(
    tmp_path, monkeypatch, caplog
):
    def interrupt(_):
        raise KeyboardInterrupt

    with new_study(tmp_path) as study, monkeypatch.context() as patch:
        stayer, leaver = collect(study, 2)
        backup = study.backups.make()
        patch.setattr("sigcap.study.storage.backups.Backups.clean", interrupt)
        with pytest.raises(KeyboardInterrupt):
            withdraw(study, leaver)
        assert "repeat it" in caplog.text
        assert "interrupted" in check_integrity(study).problems[0]
    with Study.open(study.path) as study, Study.open(backup, read_only=True) as cleaned:
        assert (check_integrity(study).problems, list(cleaned.corpus())) == ([], [stayer])


def test_a_passphrase_can_be_set_changed_and_removed_with_the_backups(tmp_path):
    with new_study(tmp_path) as study:
        codes = collect(study, 1)
        backup = study.backups.make()
        for passphrase in ("first", "second", None):
            assert study.change_passphrase(passphrase) == []
            codes += collect(study, 1)
            for path, held in ((study.path, codes), (backup, codes[:1])):
                assert (codes[0].encode() in path.read_bytes()) == (passphrase is None)
                with Study.open(path, passphrase, read_only=True) as copy:
                    assert (list(copy.corpus()), check_integrity(copy).problems) == (held, [])


def test_a_copy_s_new_passphrase_leaves_the_backups_of_the_original(tmp_path):
    with new_study(tmp_path) as study:
        collect(study, 1)
        backup = study.backups.make()
    with Study.open(shutil.copy(study.path, tmp_path / "copy.sigcap")) as copy:
        assert copy.change_passphrase("secret") == [backup]
    Study.open(backup, read_only=True).close()
    with Study.open(study.path.rename(tmp_path / "moved.sigcap")) as moved:
        assert moved.change_passphrase("secret") == []
    assert b"SQLite" not in backup.read_bytes()


def test_a_change_of_passphrase_that_stops_strands_no_backup(tmp_path, monkeypatch):
    def stop(*_):
        killed.append(backup.read_bytes())
        raise KeyboardInterrupt

    with new_study(tmp_path, passphrase="old") as study:
        backup, killed = study.backups.make(), []
        with monkeypatch.context() as patch:
            patch.setattr("sigcap.study.storage.store.rewrite", stop)
            with pytest.raises(KeyboardInterrupt):
                study.change_passphrase("new")
        Study.open(backup, "old", read_only=True).close()
        backup.write_bytes(killed[0])
        assert study.change_passphrase("new") == []
    Study.open(backup, "new", read_only=True).close()


def test_a_backup_that_cannot_be_opened_is_to_be_deleted(study, code):
    backup = study.backups.make()
    backup.write_bytes(b"damaged!" * 512)
    (advice,) = withdraw(study, code).left_to_do
    assert advice.startswith(str(backup))
    assert advice.endswith("delete it.")


def test_a_withdrawal_names_the_study_that_they_were_imported_from(study, labs):
    (code,) = collect(study, 1)
    take = study.takes.annotate(study.takes.by(code)[0].id, "Wore a splint.")
    import_into(other := labs.new(), study.path)
    assert other.takes.get(take.id).note == take.note
    assert [copy.path for copy in withdraw(other, code).exports] == [str(study.path)]
    assert withdraw(study, code).exports == []


def test_a_withdrawal_names_the_studies_that_hold_a_visit_under_its_former_code(study, labs):
    takes = visit(study, study.signers.enrol(ALL).code)
    stale = {labs.copy(study).path, labs.merged(study, labs.new()).path}
    code = study.signers.enrol(ALL).code
    reassign_visit(study, takes[0].visit, code)
    named = withdraw(study, code).exports
    assert {copy.path for copy in named} == set(map(str, stale))
    assert all("under another code" in copy.advice for copy in named)


def test_a_study_s_import_unites_the_writers_of_a_data_set_that_both_hold(study, labs, tmp_path):
    collect(study, 3)
    export(study, tmp_path / "one")
    for table in (tmp_path / "one").glob("*.*"):
        table.unlink()
    north, south = labs.new(), labs.new()
    import_into(north, tmp_path / "one")
    import_into(south, shutil.copytree(tmp_path / "one", tmp_path / "two"))
    stayer, refuser, leaver = north.corpus()
    south.signers.set_consent(refuser, Consent())
    withdraw(south, leaver)
    assert import_into(north, south.path).counts.writers == 0
    assert [signer.code for signer in north.signers.all()] == [stayer, refuser]
    assert list(north.corpus(published_only=True)) == [stayer]


@pytest.mark.parametrize(
    "work",
    [
        lambda study, code: withdraw(study, code),
        lambda study, _: study.backups.make(),
        lambda study, _: study.change_passphrase("secret"),
        lambda study, _: study.continue_in(study.path.with_name("copy.sigcap")),
    ],
)
def test_what_rewrites_or_copies_the_file_is_refused_in_a_transaction(study, code, work):
    with study.transaction(), pytest.raises(SigcapError, match="part of a transaction"):
        work(study, code)
    assert study.signers.get(code)


def test_a_later_refusal_is_not_published_from_a_backup(study, tmp_path):
    stayer, refuser = collect(study, 2)
    backup = study.backups.make()
    study.signers.set_consent(refuser, Consent())
    with pytest.raises(SigcapError, match="publish from the copy"):
        export(backup, tmp_path / "out")
    export(shutil.copy(backup, tmp_path), tmp_path / "out")
    assert [folder.name for folder in (tmp_path / "out").glob("A-*")] == [stayer]


def test_an_import_says_once_which_replies_it_cannot_export(study, labs):
    asking = labs.new(protocol=short(questions=QUESTIONS))
    asking.signers.enrol(ALL, replies={"script": "Latin"})
    (warning,) = import_into(study, asking.path).counts.warnings
    assert warning.startswith(f"The replies to script in {asking.path.name} will not be exported")
    assert import_into(study, asking.path).counts.warnings == []
    assert import_into(asking, study.path).counts.warnings == []
