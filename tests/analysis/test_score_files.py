import csv
from dataclasses import replace

import numpy as np
import pytest

import sigcap
from sigcap import Corpus, SigcapError
from sigcap.analysis.evaluation import evaluate
from sigcap.analysis.score_files import read_scores, write_scores
from sigcap.analysis.scores import ScoringPlan
from sigcap.synthetic import synthetic_corpus
from tests.analysis.test_error_rates import sklearn_eer

GOOD = "writer,label,score\n007,genuine,0.5\n007,forgery,2.5\n007,genuine,0.75\nB,forgery,3\n"


def read(tmp_path, text, writers=("007", "B"), **options):
    (tmp_path / "scores.csv").write_text(text)
    (found,) = read_scores(tmp_path / "scores.csv", writers, **options).values()
    return {name: (each.genuine.tolist(), each.forged.tolist()) for name, each in found.items()}


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        GOOD.replace("007", "7").replace(",", ";").replace(".", ","),
        GOOD.replace("writer,label,score", "User,Type,Distance").replace("forgery", "Skilled"),
    ],
    ids=["plain", "spreadsheet", "other words"],
)
def test_a_table_of_scores_is_read(tmp_path, text):
    assert read(tmp_path, text) == {"007": ([0.5, 0.75], [2.5]), "B": ([], [3])}


@pytest.mark.parametrize("mark", ".,")
def test_thousands_marks_are_read_as_in_a_table_of_points(tmp_path, mark):
    text = f"writer;label;score\nB;genuine;998\nB;forgery;1{mark}130\n"
    assert read(tmp_path, text) == {"B": ([998], [1130])}
    with pytest.raises(SigcapError, match="could be thousands or a fraction"):
        read(tmp_path, text.replace("130", "131"))


def test_similarities_are_read_only_when_declared(tmp_path):
    text = "writer,label,score\nB,genuine,9\nB,forgery,1\n"
    with pytest.raises(SigcapError, match="add --higher-is-closer"):
        read(tmp_path, text)
    assert read(tmp_path, text, higher_is_closer=True) == {"B": ([-9], [-1])}
    with pytest.raises(SigcapError, match="leave out --higher-is-closer"):
        read(tmp_path, GOOD, higher_is_closer=True)


@pytest.mark.parametrize(
    ("row", "cause"),
    [("C,genuine,1", "no writer"), ("B,1,1", "genuine or forgery"), ("B,genuine,nan", "number")],
)
def test_a_bad_row_is_named_by_its_line(tmp_path, row, cause):
    with pytest.raises(SigcapError, match=f"line 6.*{cause}"):
        read(tmp_path, GOOD + row)


def test_an_id_that_could_be_two_writers_is_not_guessed(tmp_path):
    with pytest.raises(SigcapError, match="no writer"):
        read(tmp_path, GOOD.replace("007", "7"), writers=("007", "07", "B"))


@pytest.fixture(scope="module")
def corpus():
    writers = synthetic_corpus(5, genuine=8, forgeries=4).values()
    ids = "=1+1", "007", "a,b", "Zoë", "-5"
    return Corpus.of("odd ids", [replace(w, id=i) for w, i in zip(writers, ids, strict=True)])


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("plan", [ScoringPlan(), ScoringPlan(1, first=True)], ids=str)
def test_a_written_file_gives_the_same_rates_here_and_in_scikit_learn(corpus, tmp_path, plan):
    path, result = tmp_path / "all.csv", evaluate(corpus, plan=plan)
    assert write_scores(corpus, result, path) == 0
    again, rows = evaluate(corpus, verifiers=[], scores=read_scores(path, corpus)), rows_of(path)
    for name, ours in result.verifiers.items():
        assert again.verifiers[f"{path}:{name}"].as_json() == ours.as_json()
        genuine, skilled, random = (
            np.array(
                [float(r["score"]) for r in rows if (r["verifier"], r["label"]) == (name, label)]
            )
            for label in ("genuine", "skilled", "random")
        )
        assert ours.overall.eer == pytest.approx(sklearn_eer(genuine, skilled), abs=1e-9)
        assert ours.random.eer == pytest.approx(sklearn_eer(genuine, random), abs=1e-9)
    assert not any(cell.startswith(("=", "-")) for row in rows for cell in row.values())


def test_each_row_names_the_takes_that_gave_its_score(tmp_path):
    corpus = synthetic_corpus(3, genuine=7, forgeries=2)
    write_scores(corpus, evaluate(corpus, verifiers=["local"]), tmp_path / "all.csv")
    takes = {t.id: t.signature for w in corpus.values() for t in w.genuine_takes + w.forged_takes}
    for row in rows_of(tmp_path / "all.csv"):
        template = sigcap.enroll([takes[name] for name in row["references"].split("|")], "local")
        assert float(row["score"]) == template.score(takes[row["probe"]])
        assert (row["author"] == row["writer"]) == (row["label"] == "genuine")


def test_nothing_is_overwritten(corpus, tmp_path):
    result = evaluate(corpus.subset([]))
    (tmp_path / "all.csv").write_text("mine")
    with pytest.raises(SigcapError, match="exists already"):
        write_scores(corpus, result, tmp_path / "all.csv")
    with pytest.raises(SigcapError, match="not a folder"):
        write_scores(corpus, result, tmp_path / "missing" / "all.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
