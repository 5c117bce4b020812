from dataclasses import replace

import pytest

from sigcap import Corpus, SigcapError
from sigcap.analysis.scores import Scorer, ScoringPlan
from sigcap.engine.verifiers import VERIFIERS
from sigcap.synthetic import synthetic_corpus

CORPUS = synthetic_corpus(6)
WRITER = CORPUS["W001"]


def score(writer=WRITER, seed=0, corpus=CORPUS, **plan):
    scorer = Scorer(corpus, {"local": VERIFIERS["local"]}, ScoringPlan(**plan), seed)
    draws, scores = scorer.score(writer)
    return draws, scores["local"]


@pytest.mark.parametrize(
    ("genuine", "forged", "plan", "expected"),
    [
        (25, 25, {}, (50, 75, 5)),
        (7, 2, {}, (10, 10, 5)),
        (5, 9, {}, (0, 0, 0)),
        (5, 9, {"references": 1, "random_forgeries": 2}, (20, 45, 2)),
        (25, 25, {"references": 10, "first": True, "random_forgeries": 0}, (15, 25, 0)),
    ],
)
def test_the_plan_takes_as_many_probes_as_there_are(genuine, forged, plan, expected):
    takes = WRITER.genuine_takes[:genuine], WRITER.forged_takes[:forged]
    _, scores = score(replace(WRITER, genuine_takes=takes[0], forged_takes=takes[1]), **plan)
    assert (len(scores.genuine), len(scores.forged), len(scores.random)) == expected
    assert (scores.genuine > 0).all()  # No reference is its own probe.


def test_the_seed_alone_decides_the_skilled_draws():
    first, alone = score()[1], score(corpus=Corpus.of("one", [WRITER]))[1]
    assert first.forged.tolist() == alone.forged.tolist() != score(seed=1)[1].forged.tolist()
    assert first.random.tolist() == score()[1].random.tolist()


def test_first_references_are_the_first_and_random_forgers_are_the_other_writers():
    (draw,), _ = score(references=3, first=True)
    assert [take.id for take in draw.references] == [take.id for take in WRITER.genuine_takes[:3]]
    assert sorted(take.author for take in draw.random) == list(CORPUS)[1:]


@pytest.mark.parametrize("plan", [{"references": 0}, {"random_forgeries": -1}])
def test_an_impossible_plan_is_refused(plan):
    with pytest.raises(SigcapError):
        ScoringPlan(**plan)
