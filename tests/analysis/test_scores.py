from dataclasses import replace

import pytest

from sigcap import SigcapError
from sigcap.analysis.scores import protocol_scores, read_scores
from sigcap.engine.verifiers import VERIFIERS
from sigcap.synthetic import synthetic_corpus

WRITER = synthetic_corpus(6)["W001"]
GOOD = "writer,label,score\n007,genuine,0.5\n007,forgery,2.5\n007,genuine,0.75\nB,forgery,3\n"


def read(tmp_path, text, writers=("007", "B"), **options):
    (tmp_path / "scores.csv").write_text(text)
    found = read_scores(tmp_path / "scores.csv", writers, **options)
    return {name: (each.genuine.tolist(), each.forged.tolist()) for name, each in found.items()}


@pytest.mark.parametrize(
    ("genuine", "forged", "expected"), [(25, 25, (50, 75)), (7, 2, (10, 10)), (5, 9, (0, 0))]
)
def test_the_protocol_takes_as_many_probes_as_there_are(genuine, forged, expected):
    takes = WRITER.genuine_takes[:genuine], WRITER.forged_takes[:forged]
    writer = replace(WRITER, genuine_takes=takes[0], forged_takes=takes[1])
    scores = protocol_scores(writer, VERIFIERS["local"], seed=0)
    assert (len(scores.genuine), len(scores.forged)) == expected
    assert (scores.genuine > 0).all()  # No reference is its own probe.


def test_the_seed_alone_decides_the_draws():
    first, again, other = (protocol_scores(WRITER, VERIFIERS["local"], seed) for seed in (0, 0, 1))
    assert first.forged.tolist() == again.forged.tolist() != other.forged.tolist()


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
