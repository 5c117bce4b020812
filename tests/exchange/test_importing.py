import os
import pickle
import shutil
import sys

import pytest

import sigcap
from sigcap import SigcapError
from sigcap.exchange.exporting import export
from sigcap.exchange.importing import import_into
from sigcap.study.signers import Consent
from sigcap.study.study import Study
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
