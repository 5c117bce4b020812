import os
import pickle
import shutil
import sys

import numpy as np
import pytest

import sigcap
from sigcap import SigcapError
from sigcap.exchange.exporting import export
from sigcap.exchange.importing import import_into
from sigcap.formats.options import ReadOptions
from sigcap.study.integrity import check_integrity
from sigcap.study.merge import merge
from sigcap.study.signers import Consent, Details
from sigcap.study.study import Study
from sigcap.study.withdrawal import withdraw
from sigcap.synthetic import SyntheticSigner
from tests.exchange.corpora import assert_same
from tests.formats import files
from tests.formats.files import save
from tests.study.collecting import collect, new_study


@pytest.fixture
def data_set(tmp_path):
    for name in ("NFI-00101001.hwr", "NFI-00102001.hwr", "NFI-00201001.hwr"):
        save(tmp_path / "set", name, files.sigcomp2009())
    return tmp_path / "set"


def test_a_new_study_holds_the_data_set_and_a_second_import_adds_nothing(data_set, tmp_path):
    study = tmp_path / "new.sigcap"
    assert import_into(study, data_set).counts.takes == 3
    moved = shutil.copytree(data_set, tmp_path / "moved")
    again = pickle.loads(pickle.dumps(import_into(study, moved)))
    assert (again.counts.takes, again.counts.present) == (0, 3)
    assert_same(sigcap.load(study), sigcap.load(data_set))


def test_a_bad_file_is_named_and_can_follow_once_mended(data_set, tmp_path):
    bad = save(data_set, "NFI-00103001.hwr", "take 1\n1 2 3\n")
    (problem,) = import_into(tmp_path / "s.sigcap", data_set).problems
    assert problem == f"{bad}, line 2: expected 5 columns, found 3."
    bad.write_bytes(files.sigcomp2009().replace(b"4000", b"4001"))
    counts = import_into(tmp_path / "s.sigcap", bad).counts
    assert (counts.takes, counts.writers) == (1, 0)


def test_no_study_is_made_from_nothing(tmp_path):
    with pytest.raises(SigcapError, match="the file is empty"):
        import_into(tmp_path / "s.sigcap", save(tmp_path, "a.svc", ""))
    assert not (tmp_path / "s.sigcap").exists()


def test_a_study_gains_nothing_from_its_own_export(tmp_path):
    with new_study(tmp_path) as study:
        collect(study, 2)
        export(study, tmp_path / "out", "iso")
        counts = import_into(study, tmp_path / "out").counts
    assert (counts.takes, counts.writers, counts.present) == (0, 0, 10)


def test_another_study_brings_its_consents(tmp_path):
    with new_study(tmp_path) as source:
        collect(source, 1)
        collect(source, 1, Consent())
    assert import_into(tmp_path / "all.sigcap", source.path).counts.takes == 10
    assert export(tmp_path / "all.sigcap", tmp_path / "out").takes == 4
    with pytest.raises(SigcapError, match="into itself"):
        import_into(source.path, source.path)


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such names")
def test_a_name_that_is_not_text_is_imported_and_exported(tmp_path):
    save(tmp_path / "set", os.fsdecode(b"M\xfcller/a.svc"), files.svc())
    import_into(tmp_path / "s.sigcap", tmp_path / "set")
    assert export(tmp_path / "s.sigcap", tmp_path / "out").takes == 1


def test_a_passphrase_encrypts_the_new_study(data_set, tmp_path):
    study = tmp_path / "s.sigcap"
    import_into(study, data_set, passphrase="a long phrase")
    with pytest.raises(SigcapError, match="passphrase"):
        sigcap.load(study)
    assert export(study, tmp_path / "out", passphrase="a long phrase").takes == 3


@pytest.mark.parametrize("exported", [False, True])
def test_synthetic_takes_stay_out_of_a_real_study(data_set, tmp_path, exported):
    with new_study(tmp_path, "demo", synthetic=True) as demo:
        collect(demo, 1)
        source = export(demo, tmp_path / "out").folder if exported else demo.path
    real, new = tmp_path / "real.sigcap", tmp_path / "new.sigcap"
    import_into(real, data_set)
    with pytest.raises(SigcapError, match=r"is synthetic, and real\.sigcap is not"):
        import_into(real, source)
    assert_same(sigcap.load(real), sigcap.load(data_set))
    assert import_into(new, source).counts.takes == import_into(new, source).counts.present == 4
    with Study.open(new) as study:
        assert study.is_synthetic


def lay_out(folder, names):
    """The same four signatures each time, as files with these names."""
    shutil.rmtree(folder, ignore_errors=True)
    for seed, name in enumerate(names.split()):
        (take,) = SyntheticSigner(seed).sign(1)
        (path := folder / f"{name}.csv").parent.mkdir(parents=True, exist_ok=True)
        points = np.column_stack((take.t, take.x, take.y))
        np.savetxt(path, points, delimiter=",", header="t,x,y", comments="")
    return folder


def labels_of(source):
    with sigcap.load(source) as corpus:
        return {
            len(take.signature): (writer.id, take in writer.forged_takes, take.forger, take.session)
            for writer in corpus.values()
            for take in writer.genuine_takes + writer.forged_takes
        }


FIRST_NAMES = "ann/1 ann/2 bo/1 bo/2"


@pytest.mark.parametrize(
    ("names", "changes"),
    [
        ("bo/1 bo/2 ann/1 ann/2", 4),
        ("ann/1 bo/3 bo/1 bo/2", 1),
        ("ann/1 ann/forgeries/2 bo/1 bo/2", 1),
        ("ann/1 ann/forgeries/cy/2 bo/1 bo/2", 1),
        ("ann/1 ann/session2/2 bo/1 bo/2", 1),
    ],
)
def test_labels_that_were_corrected_in_the_folder_reach_the_study(tmp_path, names, changes):
    with new_study(tmp_path) as study:
        import_into(study, lay_out(tmp_path / "set", FIRST_NAMES))
        for now_named in (names, FIRST_NAMES):
            study.takes.approve(study.store.column("SELECT id FROM takes"))
            counts = import_into(study, folder := lay_out(tmp_path / "set", now_named)).counts
            assert (counts.takes, counts.relabelled, counts.warnings) == (0, changes, [])
            assert labels_of(study.path) == labels_of(folder)
            assert study.store.value("SELECT count(*) FROM takes WHERE NOT approved") == changes
            assert check_integrity(study).problems == []
        assert import_into(study, folder).counts.relabelled == 0


@pytest.mark.parametrize("reason", [None, "export", "consent", "details"])
def test_a_label_that_was_corrected_away_goes_unless_more_is_known_of_it(tmp_path, reason):
    with new_study(tmp_path) as study:
        import_into(study, lay_out(tmp_path / "set", FIRST_NAMES))
        if reason == "export":
            export(study, tmp_path / "out")
        elif reason == "consent":
            study.signers.set_consent("ann", Consent(published=True))
        elif reason == "details":
            study.signers.set_details("ann", Details(handedness="left"))
        for names, has_ann in (("bo/3 cy/1 bo/1 bo/2", bool(reason)), (FIRST_NAMES, True)):
            import_into(study, folder := lay_out(tmp_path / "set", names))
            assert ("ann" in {signer.code for signer in study.signers.all()}) == has_ann
            assert labels_of(study.path) == labels_of(folder)
            assert check_integrity(study).problems == []


def test_correcting_labels_keeps_a_withdrawal_and_whom_the_study_enrolled(tmp_path):
    with new_study(tmp_path) as study:
        enrolled = study.signers.enrol(Consent()).code
        import_into(study, lay_out(tmp_path / "set", f"{FIRST_NAMES} cy/1 cy/2"))
        withdraw(study, "cy")
        folder = lay_out(tmp_path / "set", "bo/3 di/1 bo/1 bo/2 cy/1 cy/2")
        for _ in range(2):
            assert import_into(study, folder).counts.withdrawn == 2
            assert {signer.code for signer in study.signers.all()} == {enrolled, "bo", "di"}
        assert study.store.column("SELECT code FROM signers WHERE withdrawn") == ["cy"]


def test_corrected_labels_hold_in_a_merge_with_an_older_copy(tmp_path):
    import_into(study := tmp_path / "a.sigcap", lay_out(tmp_path / "set", FIRST_NAMES))
    older = shutil.copy(study, tmp_path / "older.sigcap")
    import_into(study, folder := lay_out(tmp_path / "set", "bo/1 bo/2 ann/1 ann/2"))
    with Study.open(older) as one, Study.open(study) as other:
        merge([one, other], tmp_path / "both.sigcap")
    assert labels_of(tmp_path / "both.sigcap") == labels_of(folder)


@pytest.mark.parametrize("refuses", [False, True])
def test_no_take_is_relabelled_by_another_folder_or_out_of_a_refusal(tmp_path, refuses):
    with new_study(tmp_path) as study:
        import_into(study, lay_out(tmp_path / "set", FIRST_NAMES))
        before = labels_of(study.path)
        if refuses:
            study.signers.set_consent("ann", Consent(published=False))
            folder = lay_out(tmp_path / "set", "ann/1 bo/3 bo/1 bo/2")
        else:
            folder = lay_out(tmp_path / "other", "cy/1 cy/2 cy/3 cy/4")
        (warning,) = import_into(study, folder).counts.warnings
        assert f"keeps {'1 take' if refuses else '4 takes'} under another writer" in warning
        assert labels_of(study.path) == before


def write_takes(folder, names=FIRST_NAMES, *, batch=0, header="t,x,y", clock=1):
    """Takes of one hand, which differ from batch to batch."""
    takes = SyntheticSigner(0).sign(8)[4 * batch :]
    for name, take in zip(names.split(), takes, strict=False):
        (path := folder / f"{name}.csv").parent.mkdir(parents=True, exist_ok=True)
        points = np.column_stack((take.t * clock, take.x, take.y))
        np.savetxt(path, points, delimiter=",", header=header, comments="")
    return folder


IN_MM = "t,x_mm,y_mm"


def statuses(study):
    return study.store.mapping("SELECT status, count(*) FROM takes GROUP BY 1")


@pytest.mark.parametrize("correction", [{"header": IN_MM}, {"header": "t,y,x"}, {"clock": 1.33}])
@pytest.mark.parametrize("names", ["ann/1", FIRST_NAMES])
def test_a_corrected_file_takes_the_place_of_its_earlier_version(tmp_path, names, correction):
    changed = len(names.split())
    with new_study(tmp_path) as study:
        import_into(study, folder := write_takes(tmp_path / "set"))
        for version in (correction, {}, correction):
            result = import_into(study, write_takes(folder, names, **version))
            assert f"changed files, now excluded: {changed}" in result.summary
            assert statuses(study) == {"kept": 4, "excluded": changed}
            assert_same(study.corpus(), sigcap.load(folder))
            assert check_integrity(study).problems == []
        counts = import_into(study, folder, ReadOptions(y_down=True)).counts
        assert (counts.takes, counts.replaced, counts.renewed) == (0, 0, 4)


def test_a_correction_holds_in_a_merge_with_an_older_copy(tmp_path):
    import_into(study := tmp_path / "a.sigcap", folder := write_takes(tmp_path / "set"))
    older = shutil.copy(study, tmp_path / "older.sigcap")
    import_into(study, write_takes(folder, header=IN_MM))
    with Study.open(older) as one, Study.open(study) as other:
        merge([one, other], tmp_path / "both.sigcap")
    assert_same(sigcap.load(tmp_path / "both.sigcap"), sigcap.load(folder))


def test_other_writing_under_the_same_names_displaces_nothing_unasked(tmp_path):
    with new_study(tmp_path) as study:
        import_into(study, folder := write_takes(tmp_path / "set"))
        with pytest.raises(SigcapError, match=r"name of 4 takes, such as ann/1.*--replace"):
            import_into(study, write_takes(folder, batch=1))
        assert statuses(study) == {"kept": 4}
        assert import_into(study, folder, replace=True).counts.replaced == 4
        assert_same(study.corpus(), sigcap.load(folder))
        other = write_takes(tmp_path / "other", header=IN_MM)
        counts = import_into(study, other, replace=True).counts
        assert (counts.writers, counts.takes, counts.replaced) == (2, 4, 0)


def test_a_correction_keeps_an_exclusion_a_refusal_and_a_withdrawal(tmp_path):
    names = "ann/1 ann/2 bo/1 cy/1"
    with new_study(tmp_path) as study:
        import_into(study, folder := write_takes(tmp_path / "set", names))
        study.takes.exclude(study.takes.by("ann")[0].id, "someone else's")
        study.signers.set_consent("bo", Consent(published=False))
        withdraw(study, "cy")
        counts = import_into(study, write_takes(folder, names, header=IN_MM)).counts
        assert (counts.replaced, counts.withdrawn) == (3, 1)
        assert counts.warnings[0].startswith("1 corrected take stays set aside")
        assert export(study, tmp_path / "out").takes == 1


def test_a_file_s_versions_move_with_it(tmp_path):
    names = "ann/1 bo/3 bo/1 bo/2"
    with new_study(tmp_path) as study:
        import_into(study, folder := write_takes(tmp_path / "set"))
        import_into(study, write_takes(folder, header=IN_MM))
        (folder / "ann/2.csv").rename(folder / "bo/3.csv")
        assert import_into(study, folder).counts.relabelled == 1
        import_into(study, folder / "bo")
        assert import_into(study, write_takes(folder, names, clock=2)).counts.replaced == 4
        assert check_integrity(study).problems == []
        withdraw(study, "bo")
        assert statuses(study) == {"kept": 1, "excluded": 2}


def test_a_new_reading_reaches_equal_files_and_says_where_it_is_not_used(tmp_path):
    folder = write_takes(tmp_path / "set")
    shutil.copy(folder / "ann/1.csv", folder / "ann/3.csv")
    import_into(study := tmp_path / "s.sigcap", folder)
    (folder / "bo/2.csv").unlink()
    counts = import_into(study, folder, ReadOptions(y_down=True)).counts
    assert counts.renewed == 3
    assert "keeps its earlier reading of 1 take" in counts.warnings[0]


def test_a_renamed_writer_keeps_their_code_and_the_import_says_so(tmp_path):
    import_into(study := tmp_path / "s.sigcap", folder := write_takes(tmp_path / "set"))
    (folder / "bo").rename(folder / "cy")
    (warning,) = import_into(study, folder).counts.warnings
    assert warning.startswith("A signer keeps their code, so in the study cy is bo.")
    write_takes(folder, "ann/1 ann/2 cy/1 cy/2", header=IN_MM)
    assert import_into(study, folder).counts.replaced == 4
    assert list(sigcap.load(study)) == ["ann", "bo"]
