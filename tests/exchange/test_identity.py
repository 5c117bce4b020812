"""A take is known by its source, and a person by one id, however a data set is reached."""

import hashlib
import os

import pytest

import sigcap
from sigcap import SigcapError
from sigcap.corpus import Corpus, Take, Writer
from sigcap.exchange.exporting import export, write_corpus
from sigcap.exchange.importing import import_into
from tests.formats.files import save

A, B = "a" * 32, "b" * 32


def points(peak=1000):
    rows = (f"{10 * n},{n},{n * n % 17},{peak - n}\n" for n in range(40))
    return "t_ms,x,y,pressure\n" + "".join(rows)


def uids(path):
    writers = sigcap.load(path).values()
    return [take.uid for writer in writers for take in writer.genuine_takes + writer.forged_takes]


def test_a_take_is_known_by_its_file_whatever_its_name_line_endings_and_neighbours(tmp_path):
    save(tmp_path, "one/ann/1.csv", points().encode())
    save(tmp_path, "two/bo/forgeries/7.csv", points().replace("\n", "\r\n").encode())
    save(tmp_path, "two/bo/forgeries/8.csv", points(1100))
    digest = hashlib.sha256(points().encode()).hexdigest()[:32]
    assert uids(tmp_path / "one") == uids(tmp_path / "two")[:1] == [digest]


def test_an_export_keeps_a_takes_uid_in_any_format(tmp_path):
    take = Take("a", sigcap.read(save(tmp_path, "a.csv", points())), uid=A, refiled=2)
    (tmp_path / "out").mkdir()
    write_corpus(Corpus.of("lab", [Writer("ann", (take,))]), tmp_path / "out", {})
    export(tmp_path / "out", tmp_path / "iso", "iso", internal=True)
    (copy,) = sigcap.load(tmp_path / "iso")["ann"].genuine_takes
    assert (copy.uid, copy.refiled) == (A, 2)


@pytest.mark.parametrize(("column", "is_uid"), [("sha256", True), ("device", False)])
def test_the_first_release_wrote_the_uid_as_the_take(tmp_path, column, is_uid):
    save(tmp_path, "a.csv", points())
    save(tmp_path, "manifest.csv", f"file,signer,take,{column}\na.csv,ann,{A},\n")
    assert (uids(tmp_path) == [A]) == is_uid


@pytest.fixture
def exported(tmp_path):
    for file in ("x/genuine/1.csv", "x/forgeries/y/1.csv", "x2/1.csv", "raw/x/1.csv", "new/1.csv"):
        save(tmp_path, file, points())
    rows = f"x/genuine/1.csv,Ann,,{A}\nx/forgeries/y/1.csv,Ann,Bo,{B}\nx2/1.csv,Cy,,\n"
    save(tmp_path, "manifest.csv", "file,signer,forger,uid\n" + rows)
    save(tmp_path, "signers.csv", f"signer,published,uid\nAnn,0,{B}\nBo,1,{A}\nCy,1,\n")
    return tmp_path


@pytest.mark.parametrize(
    ("inside", "takes"), [("x", [A, B]), ("x/forgeries", [B]), ("x/genuine/1.csv", [A])]
)
def test_a_part_of_an_export_is_read_through_its_tables(exported, inside, takes):
    corpus = sigcap.load(exported / inside)
    assert (list(corpus), corpus.problems, uids(exported / inside)) == (["Ann"], (), takes)
    assert (corpus.unpublished, corpus.uids) == ({"Ann"}, {"Ann": B, "Bo": A})
    with pytest.raises(SigcapError, match="consent"):
        export(exported / inside, exported / "public")


def test_raw_samples_are_no_way_round_a_refusal_but_another_folder_is_its_own(exported):
    with pytest.raises(SigcapError):
        sigcap.load(exported / "raw" / "x")
    assert list(sigcap.load(exported / "new")) == ["new"]


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such names")
def test_ids_lose_the_space_around_them_and_stay_apart(tmp_path):
    for number, name in enumerate(["ann", "ann ", " bo\u00a0", " ", "c\ny"]):
        save(tmp_path, f"set/{name}/1.csv", points(900 + number))
    ids = ["ann", "ann (2)", "bo", "c\ny", "unnamed"]
    assert list(sigcap.load(tmp_path / "set")) == ids
    import_into(tmp_path / "s.sigcap", tmp_path / "set")
    export(tmp_path / "s.sigcap", tmp_path / "out")
    assert list(sigcap.load(tmp_path / "out")) == ids
