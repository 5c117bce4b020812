"""Folder layouts, stray files and bad files."""

import os

import pytest

import sigcap
from sigcap import SigcapError
from sigcap.exchange import dataset
from sigcap.exchange.loading import UnreadFilesWarning
from tests.formats import files
from tests.formats.files import EXAMPLES, save
from tests.study.collecting import collect, new_study

pytestmark = pytest.mark.filterwarnings(
    "error::sigcap.exchange.loading.UnreadFilesWarning",
    "ignore::sigcap.exchange.loading.DoubtfulLabelsWarning",
)


@pytest.fixture
def folder(tmp_path):
    def fill(format, *names):
        for name in names:
            save(tmp_path / "set", name, EXAMPLES[format][1])
        return tmp_path / "set"

    return fill


def outline(corpus):
    """For each writer, the sessions of the genuine takes and the forgers of the forged ones."""
    return {
        name: ([t.session for t in writer.genuine_takes], [t.forger for t in writer.forged_takes])
        for name, writer in corpus.items()
    }


def test_svc2004_is_in_numeric_order_in_any_case_and_folder(folder):
    names = "U10S1.TXT", "u2s11.txt", "U2S2.TXT", "U2S21.TXT", "more/USER3_40.txt"
    corpus = sigcap.load(folder("svc2004", *names))
    assert list(outline(corpus).items()) == [
        ("2", ([1, 2], [None])),
        ("3", ([], [None])),
        ("10", ([1], [])),
    ]
    assert [take.id for take in corpus["2"].genuine_takes] == ["U2S2", "u2s11"]


def test_the_two_tasks_of_svc2004_stay_apart(folder):
    corpus = sigcap.load(folder("svc2004", "svc/Task1/U1S1.TXT", "svc/Task2/U1S1.TXT"))
    assert list(corpus) == ["Task1/1", "Task2/1"]


def test_the_whole_of_svc2004(svc):
    assert list(svc) == [str(number) for number in range(1, 41)]
    assert list(outline(svc).values()) == [([1] * 10 + [2] * 10, [None] * 20)] * 40
    assert not svc.problems


def test_sigcomp2009_names_its_forgers(folder):
    top = folder("sigcomp2009", "genuines/NFI-00101001.hwr", "forgeries/nfi-00702001.HWR")
    assert outline(sigcap.load(top)) == {"001": ([1], ["007"])}
    folder("sigcomp2009", "train/NISDCC-001_001_002.hwr", "train/NISDCC-051_001_005.hwr")
    assert outline(sigcap.load(top)) == {
        "NFI/001": ([1], ["NFI/007"]),
        "NISDCC/001": ([1], ["NISDCC/051"]),
    }


def test_mcyt_has_a_forger_for_each_run_of_five(folder):
    names = ["0000/0000v00.fpg", *(f"0001/0001f{n:02}.fpg" for n in (0, 4, 5, 24))]
    assert outline(sigcap.load(folder("mcyt", *names))) == {
        "0000": ([1], []),
        "0001": ([], ["0001-f1", "0001-f1", "0001-f2", "0001-f5"]),
    }


def test_deepsign_numbers_start_again_in_each_split(folder):
    top = folder(
        "deepsign",
        "Development/stylus/u0001_g_u1013s0003_sg0001.txt",
        "Development/stylus/u0001_s_0100f00.txt",
        "Development/finger/u0001_g_a.txt",
        "Evaluation/stylus/u0001_g_0100v00.txt",
    )
    save(top, "Comparison_Files/4vs1.txt", "u0001_g_a.txt u0001_s_b.txt 1\n")
    assert outline(sigcap.load(top)) == {
        "Development/finger/0001": ([1], []),
        "Development/stylus/0001": ([3], [None]),
        "Evaluation/stylus/0001": ([1], []),
    }
    assert list(sigcap.load(top / "Evaluation")) == ["0001"]


@pytest.mark.parametrize(
    "names",
    [
        ["ann/genuine/a.csv", "ann/Session 2/Genuine/b.csv", "ann/forgeries/bo/c.csv"],
        ["genuine/ann/a.csv", "genuine/ann/session2/b.csv", "FORGED/ann/bo/c.csv"],
        ["lab/ann/a.csv", "lab/ann/0_session2.csv", "lab/ann/forgery/bo/c.csv"],
        ["ann_1.csv", "session_2/ann_2.csv", "ann/forgeries/bo/c.csv"],
    ],
)
def test_peoples_own_layouts(folder, names):
    assert outline(sigcap.load(folder("csv", *names))) == {"ann": ([1, 2], ["bo"])}


def test_one_writers_folder_or_a_part_of_it(folder):
    top = folder("svc", "ann/genuine/1.svc", "ann/forgeries/bo/1.svc", "cy/forged_1.svc")
    assert outline(sigcap.load(top / "ann")) == {"ann": ([1], ["bo"])}
    assert outline(sigcap.load(top / "ann" / "genuine" / "1.svc")) == {"ann": ([1], [])}
    assert outline(sigcap.load(top / "cy")) == {"cy": ([], [None])}


def test_a_manifest_of_ones_own_labels_any_files(folder):
    top = folder("inkml", "a.xml", "in/b.xml")
    save(top, "manifest.csv", "File;Writer;Forger;Session\na.xml;Zoë;;2\nin\\b.xml;Zoë;Bo;\n")
    assert outline(sigcap.load(top)) == {"Zoë": ([2], ["Bo"])}
    save(top, "manifest.csv", "file,signer,role\na.xml,Zoë,true\n")
    with pytest.raises(SigcapError, match="line 2: the role 'true' must be genuine or forgery"):
        sigcap.load(top)


@pytest.mark.parametrize(("format", "name"), [("svc2004", "U1S1.TXT"), ("csv", "1/a.csv")])
def test_stray_files_are_passed_over(folder, format, name):
    top = folder(format, name)
    for stray in ("README.txt", "1/Thumbs.db", "._U1S2.TXT", "__MACOSX/U1S3.TXT", "1/scan.png"):
        save(top, stray, b"\0\5\26\7")
    for stray in ("people.csv", "manifest.csv", "notes.txt"):
        save(top, stray, "name,age\nAnn,30\n")
    save(top, "about.txt", "Columns are x y and time.\nMade in 2024.\n")
    if os.name != "nt":
        os.mkfifo(top / "pipe")
        (top / "loop").symlink_to(top)
    assert outline(sigcap.load(top)) == {"1": ([1], [])}


@pytest.mark.parametrize(
    ("format", "good", "bad", "content", "cause"),
    [
        ("svc2004", "U1S1.TXT", "U2S1.TXT", "2\n1 1 0 1\n1 ? 9 1", "line 3: '?' is not a number"),
        ("svc2004", "U1S1.TXT", "U1S2 (copy).TXT", files.svc2004(), "could be svc2004 or"),
        ("csv", "1/a.csv", "1/b.csv", "", "the file is empty"),
    ],
    ids=["damaged", "ambiguous", "empty"],
)
def test_a_bad_file_is_named_and_does_not_stop_the_rest(folder, format, good, bad, content, cause):
    top = folder(format, good)
    save(top, bad, content)
    with pytest.warns(UnreadFilesWarning, match="1 of the files"):
        corpus = sigcap.load(top)
    assert outline(corpus) == {"1": ([1], [])}
    (problem,) = corpus.problems
    assert problem.startswith(str(top / bad))
    assert cause in problem


def test_an_ambiguous_folder_names_the_candidates_until_told(folder):
    top = folder("svc", "ann/1.txt", "ann/2.txt")
    with pytest.raises(SigcapError, match=r"None of 2 files .* svc2004 or deepsign or svc"):
        sigcap.load(top)
    assert sigcap.load(top, "svc")["ann"].genuine[1].x[0] == 40


def test_a_folder_with_nothing_to_read_says_so(tmp_path):
    with pytest.raises(SigcapError, match="holds no signature files"):
        sigcap.load(tmp_path)
    with pytest.raises(SigcapError, match="no study or folder"):
        sigcap.load(tmp_path / "absent")


def test_writers_beyond_the_memory_budget_are_read_again(folder, monkeypatch):
    monkeypatch.setattr(dataset, "_MAX_CACHED_POINTS", 200)
    corpus = sigcap.load(folder("svc2004", "U1S1.TXT", "U2S1.TXT"))
    assert corpus["1"] is corpus["1"]
    assert corpus["2"] is not corpus["2"]
    assert corpus["2"].genuine[0].x.tolist() == corpus["1"].genuine[0].x.tolist()


def test_what_a_killed_export_left_is_not_taken_for_a_data_set(folder):
    with pytest.raises(SigcapError, match="export that was stopped half way"):
        sigcap.load(folder("csv", "out.unfinished-x1/ann/genuine/a.csv"))


def test_a_study_is_known_under_any_name_and_another_file_is_not_taken_for_one(tmp_path):
    with new_study(tmp_path, passphrase="a long phrase") as study:
        codes = collect(study, 1)
    assert (
        list(sigcap.load(study.path.rename(tmp_path / "copy.bak"), None, "a long phrase")) == codes
    )
    with pytest.raises(SigcapError, match="none of the formats"):
        sigcap.load(save(tmp_path, "set.zip", b"PK\3\4" + bytes(2000)))
