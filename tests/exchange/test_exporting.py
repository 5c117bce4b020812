import csv
import hashlib
import os
import subprocess
import sys
from importlib import import_module
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import sigcap
from sigcap import SigcapError
from sigcap.corpus import Corpus, Take, Writer
from sigcap.exchange.exporting import export, write_corpus
from sigcap.exchange.importing import import_into
from sigcap.exchange.layouts import EXPORT_FORMATS
from sigcap.exchange.loading import UnreadFilesWarning, open_corpus
from sigcap.files import atomic_folder
from sigcap.formats.registry import FORMATS
from sigcap.study.signers import Consent
from sigcap.study.study import Study
from sigcap.study.withdrawal import withdraw
from sigcap.synthetic import synthetic_corpus
from tests.exchange.corpora import assert_same, awkward_writers, study_of
from tests.formats import files
from tests.study.collecting import capture, collect, new_study
from tests.systems import only_on

data_formats = pytest.mark.parametrize(
    "format", [name for name in EXPORT_FORMATS if name in FORMATS]
)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    return study_of(tmp_path_factory.mktemp("awkward"), *awkward_writers())


@pytest.fixture(scope="module")
def tidy(tmp_path_factory):
    corpus = synthetic_corpus(3, genuine=22, forgeries=10)
    return study_of(tmp_path_factory.mktemp("tidy"), *corpus.values())


@pytest.fixture
def collected(tmp_path):
    """Three signers of four takes each. The second, who forged the first, refuses publication."""
    with new_study(tmp_path) as study:
        codes = collect(study, 3)
        study.signers.set_consent(codes[1], Consent(forged=True))
        yield study, codes


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@data_formats
def test_an_export_reads_back_as_the_same_corpus(awkward, tmp_path, format):
    export(awkward, tmp_path / "out", format)
    copy, original = sigcap.load(tmp_path / "out"), sigcap.load(awkward)
    assert not copy.problems
    assert_same(copy, original)
    assert copy["raw"].genuine_takes[0].id == original["raw"].genuine_takes[0].id
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@data_formats
def test_real_signatures_keep_their_entropy(svc, tmp_path, format):
    writers = svc["11"], svc["26"]
    export(study_of(tmp_path, *writers), tmp_path / "out", format)
    copy = sigcap.load(tmp_path / "out")
    assert_same(copy, {writer.id: writer for writer in writers})
    for writer in writers:
        before, after = (sigcap.personal_entropy(w.genuine[:10]) for w in (writer, copy[writer.id]))
        assert after == pytest.approx(before, rel=0.005)


@data_formats
def test_the_names_alone_tell_genuine_from_forged(tidy, tmp_path, format):
    export(tidy, tmp_path, format)
    (tmp_path / "manifest.csv").unlink()
    assert not open_corpus(tmp_path).problems
    for copy, source in zip(
        sigcap.load(tmp_path).values(), sigcap.load(tidy).values(), strict=True
    ):
        assert list(map(len, copy.genuine)) == list(map(len, source.genuine))
        assert sorted(map(len, copy.forgeries)) == sorted(map(len, source.forgeries))


def test_the_manifest_describes_each_file(awkward, tmp_path):
    export(awkward, tmp_path)
    rows = table(tmp_path / "manifest.csv")
    for row in rows:
        assert hashlib.sha256((tmp_path / row["file"]).read_bytes()).hexdigest() == row["sha256"]
    assert (rows[0]["signer"], rows[0]["device"]) == ("'=1+1", "'=Pen, 2")
    assert {row["units"] for row in rows} == {"mm", "device"}
    assert rows[4]["channels"] == "x y"
    assert len({row["file"].casefold() for row in rows}) == len(rows)
    assert table(tmp_path / "signers.csv")[0]["genuine"] == "28"


def test_changed_missing_and_added_files_are_noticed(tidy, tmp_path):
    export(tidy, tmp_path)
    changed, missing, *_ = sorted((tmp_path / "W001" / "genuine").iterdir())
    changed.write_bytes(changed.read_bytes().rsplit(b"\n", 9)[0])
    missing.rename(missing.with_name("added.csv"))
    with pytest.warns(UnreadFilesWarning):
        corpus = sigcap.load(tmp_path)
    assert len(corpus["W001"].genuine) == 20
    for problem, cause in zip(corpus.problems, ("missing", "whose it is", "changed"), strict=True):
        assert cause in problem

    with (tmp_path / "manifest.csv").open("a") as manifest:
        manifest.write("W001/genuine/added.csv,W001\n")
    assert len(open_corpus(tmp_path)["W001"].genuine) == 21


def test_raw_samples_are_written_exactly(collected, tmp_path):
    study, _ = collected
    result = export(study, tmp_path / "out", raw=True)
    rows = table(tmp_path / "out" / "manifest.csv")
    assert result.raw == result.takes == len(rows)
    samples = study.takes.capture(rows[0]["take"]).recording.samples
    columns = np.genfromtxt(
        tmp_path / "out" / rows[0]["raw_file"], delimiter=",", names=True, dtype=None
    )
    assert columns[list(samples.dtype.names)].astype(samples.dtype).tolist() == samples.tolist()
    assert not open_corpus(tmp_path / "out").problems


def test_only_what_both_target_and_forger_allow_is_written(collected, tmp_path):
    study, codes = collected
    result = export(study, tmp_path / "out")
    assert_same(sigcap.load(tmp_path / "out"), study.corpus(published_only=True))
    assert (result.takes, result.left_out) == (10, 8)
    assert codes[1] not in "".join(f"{p}{p.read_text()}" for p in (tmp_path / "out").rglob("*.csv"))


def test_an_internal_export_stays_unpublishable_wherever_it_goes(collected, tmp_path):
    study, _ = collected
    result = export(study, tmp_path / "lab", internal=True)
    assert (result.takes, result.unpublished) == (18, 8)
    import_into(tmp_path / "other.sigcap", tmp_path / "lab")
    assert export(tmp_path / "lab", tmp_path / "a").left_out == 8
    assert export(tmp_path / "other.sigcap", tmp_path / "b").left_out == 8


def test_nothing_to_write_is_an_error_and_no_folder(tmp_path):
    with new_study(tmp_path) as study:
        with pytest.raises(SigcapError, match="no takes"):
            export(study, tmp_path / "out")
        collect(study, 1, Consent())
        with pytest.raises(SigcapError, match=r"No take has consent .*--internal"):
            export(study, tmp_path / "out")
    assert not list(tmp_path.glob("out*"))


def test_a_withdrawal_lists_the_exports_that_hold_the_signer(collected, tmp_path):
    study, codes = collected
    export(study, tmp_path / "public")
    export(study.path, tmp_path / "lab", "png", internal=True)
    assert [str(e.path) for e in withdraw(study, codes[1]).exports] == [str(tmp_path / "lab")]


def test_nothing_is_overwritten(tidy, tmp_path):
    (tmp_path / "notes").write_text("mine")
    for place in (tmp_path, tmp_path / "notes"):
        with pytest.raises(SigcapError, match="already exists"):
            export(tidy, place)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("name", ["", "new"])
def test_an_interrupted_export_leaves_nothing(tidy, tmp_path, name):
    def interrupt(done, total):
        assert list(tmp_path.rglob("*_g01.csv"))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        export(tidy, tmp_path / name, progress=interrupt)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_only_the_owner_can_read_it(collected, tmp_path):
    (tmp_path / "out").mkdir(0o755)
    export(collected[0], tmp_path / "out", raw=True)
    assert {path.stat().st_mode & 0o77 for path in tmp_path.glob("out/**/*")} == {0}
    assert (tmp_path / "out").stat().st_mode & 0o77 == 0


@pytest.fixture
def first(tidy, tmp_path):
    """The file that a format makes of the first take, and that take."""

    def exported(format):
        export(tidy, tmp_path, format)
        return next(tmp_path.rglob("W001_g01.*")), sigcap.load(tidy)["W001"].genuine[0]

    return exported


def test_an_svg_is_the_ink_at_true_size(first):
    path, signature = first("svg")
    svg = ElementTree.parse(path).getroot()
    ink_width = np.ptp(signature.x[signature.contact])
    assert float(svg.get("width").removesuffix("mm")) == pytest.approx(ink_width, rel=0.05)
    assert svg[0].get("d").count("M") == len(signature.strokes)


def test_a_png_has_ink_where_the_pen_touched_the_right_way_up(first):
    path, signature = first("png")
    with Image.open(path) as picture:
        pixels, per_mm = np.array(picture), picture.info["dpi"][0] / 25.4
    x, y = signature.x[signature.contact], signature.y[signature.contact]
    rows, columns = (np.array([y.max() - y, x - x.min()]) * per_mm + 20).astype(int)
    assert pixels[rows, columns].max() < 64
    assert (pixels == 255).mean() > 0.7


def test_handwriting_sample_reads_our_svc(first):
    peer = import_module("handwriting_sample")
    path, signature = first("svc")
    sample = peer.HandwritingSample.from_svc(str(path))
    assert_allclose(sample.y - sample.y[0], signature.y - signature.y[0], atol=1e-3)
    assert_allclose([sample.time, sample.pressure], [signature.t, signature.pressure], atol=1e-5)
    assert sample.pen_status.tolist() == signature.contact.tolist()


@only_on("linux", "universal-ink-library")
def test_universal_ink_library_reads_our_inkml(first):
    peer = import_module("uim.codec.parser.inkml")
    path, signature = first("inkml")
    model = peer.InkMLParser().parse(path)
    assert len(model.strokes) == len(signature.strokes)
    x, y, t, pressure, *_ = (c.values for c in model.sensor_data.sensor_data[0].data_channels)
    ours = np.array([signature.x / 1000, -signature.y / 1000, signature.t, signature.pressure])
    assert_allclose([x, y, t, pressure], ours[:, signature.strokes[0]], atol=1e-5)


def test_takes_from_outside_a_study_are_saved_as_unpublishable(tmp_path):
    pen = capture()
    corpus = Corpus.of("enrolment", [Writer("ann", (Take("a", pen.signature),))])
    with atomic_folder(tmp_path / "out") as destination:
        (destination / "verdict.json").write_bytes(b'{"x": 1, "y": 2}')
        write_corpus(corpus, destination, {"a": pen})
    assert_same(sigcap.load(tmp_path / "out"), corpus)
    assert not open_corpus(tmp_path / "out").problems
    with pytest.raises(SigcapError, match="consent"):
        export(tmp_path / "out", tmp_path / "public")


def test_a_withdrawal_names_the_folder_that_a_killed_export_leaves(tmp_path):
    path = study_of(tmp_path, *synthetic_corpus(3, genuine=2, forgeries=0).values())
    killed = (
        "import os, sys; from sigcap.exchange.exporting import export;"
        "export(*sys.argv[1:], progress=lambda *_: os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", killed, path, tmp_path / "out"]).returncode == 9
    (unfinished,) = tmp_path.glob("out.unfinished-*")
    with Study.open(path) as study:
        (left,) = withdraw(study, next(iter(study.corpus()))).exports
    assert left.advice == f"The unfinished copy at {unfinished} may hold their takes: delete it."


def test_an_export_that_fails_and_cleans_up_is_not_named(collected, tmp_path):
    study, codes = collected
    with pytest.raises(ZeroDivisionError):
        export(study, tmp_path / "out", progress=lambda *_: 1 / 0)
    assert withdraw(study, codes[0]).exports == []


@pytest.mark.parametrize("name", ["set/out", "set/new/../new/out", "set/empty"])
def test_a_data_set_is_not_exported_into_itself(tidy, tmp_path, name):
    folder = export(tidy, tmp_path / "set").folder
    (folder / "empty").mkdir()
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(SigcapError, match="inside the data set set"):
        export(folder, tmp_path / name)
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.skipif(os.name == "nt", reason="Making a link needs a privilege")
def test_a_data_set_reaches_as_far_as_its_links_and_a_single_file_nowhere(tmp_path):
    file = files.save(tmp_path / "disk", "a.svc", files.svc())
    (tmp_path / "set").mkdir()
    (tmp_path / "set" / "ann").symlink_to(file.parent)
    with pytest.raises(SigcapError, match="inside the data set"):
        export(tmp_path / "set", file.parent / "out")
    assert export(file, file.parent / "out").takes == 1


def test_a_loaded_data_set_is_exported_and_any_other_corpus_told_why_not(tidy, tmp_path):
    with sigcap.load(export(tidy, tmp_path / "set").folder) as whole, sigcap.load(tidy) as study:
        assert_same(sigcap.load(export(whole, tmp_path / "again").folder), whole)
        for corpus in (whole.subset(session=1), study):
            with pytest.raises(SigcapError, match="give the path of the study or folder"):
                export(corpus, tmp_path / "out")
