import json
from dataclasses import replace

import numpy as np
import pytest

from sigcap import Corpus, SigcapError
from sigcap.analysis.error_rates import WriterScores, equal_error
from sigcap.analysis.evaluation import evaluate
from sigcap.analysis.survey import survey
from sigcap.engine.menagerie import Level
from sigcap.synthetic import synthetic_corpus
from tests.engine.traces import trace


@pytest.fixture(scope="module")
def corpus():
    short, unforged, *rest = synthetic_corpus(8, genuine=10, forgeries=10).values()
    short = replace(short, genuine_takes=short.genuine_takes[:3])
    return Corpus.of("uneven", [short, replace(unforged, forged_takes=()), *rest])


@pytest.fixture(scope="module")
def labels(corpus):
    return survey(corpus, cluster=True)


@pytest.fixture(scope="module")
def result(corpus, labels):
    return evaluate(corpus, labels=labels)


def test_writers_who_cannot_be_scored_are_reported(result):
    assert result.left_out == {"W001": "fewer than 6 genuine signatures", "W002": "no forgeries"}
    assert "1 of 8 writers has no forgeries, and so no EER." in result.notes
    assert {each.overall.writers for each in result.verifiers.values()} == {6}
    assert {each.random.writers for each in result.verifiers.values()} == {7}


def test_dots_and_copies_change_no_score_and_are_counted(corpus):
    def spoilt(writer):
        first = writer.genuine_takes[0]
        dot = replace(first, id="dot", signature=trace([0, 0, 0], [0, 0, 0]))
        return replace(
            writer, genuine_takes=(dot, *writer.genuine_takes, replace(first, id="copy"))
        )

    clean = evaluate(corpus, verifiers=["local"])
    found = evaluate(Corpus.of("uneven", map(spoilt, corpus.values())), verifiers=["local"])
    assert found.as_json()["verifiers"] == clean.as_json()["verifiers"]
    assert "Not scored, being dots, lines, fragments or copies: 16 takes." in found.notes


def test_by_default_the_labels_are_a_surveys(corpus):
    surveyed = evaluate(corpus, verifiers=["local"], labels=survey(corpus, forgers=False))
    assert evaluate(corpus, verifiers=["local"]).as_json() == surveyed.as_json()


def test_each_animal_is_measured_on_its_own_writers(result, labels):
    local = result.verifiers["local"]
    for animal, names in labels.animals.items():
        group = [local.scores[name] for name in names if name not in result.left_out]
        pooled = [[score for w in group for score in getattr(w, k)] for k in ("genuine", "forged")]
        expected = equal_error(*map(np.array, pooled))[0] if group else None
        assert (local.by_animal[animal].writers, local.by_animal[animal].eer) == (
            len(group),
            expected,
        )


def test_rejections_by_category_count_writers_who_were_never_forged(result, labels):
    tuned, level = result.verifiers["tuned"], labels.profiles["W002"].pe_level
    names = labels.levels("personal_entropy")[level]
    genuine = np.concatenate([tuned.scores[name].genuine for name in names])
    expected = (genuine > tuned.thresholds[:, None]).mean(axis=1)
    np.testing.assert_allclose(tuned.frr_by_pe[level], expected, atol=1e-12)


def test_outside_scores_are_assessed_like_built_in_ones(corpus, labels, result):
    local = result.verifiers["local"]
    doubled = {name: WriterScores(s.genuine * 2, s.forged * 2) for name, s in local.scores.items()}
    both = evaluate(corpus, verifiers=["local"], scores={"mine": doubled}, labels=labels)
    assert both.verifiers["mine"].overall.eer == local.overall.eer
    assert (both.agreements[-1].first, both.agreements[-1].kappa) == ("local", 1)
    with pytest.raises(SigcapError, match="taken"):
        evaluate(corpus, scores={"local": doubled})


@pytest.mark.parametrize("count", [0, 1, 2, 3])
def test_a_tiny_corpus_says_so(corpus, count):
    steps = []
    tiny = Corpus.of("tiny", list(corpus.values())[:count])
    result = evaluate(tiny, lambda done, total: steps.append((done, total)))
    document = json.loads(json.dumps(result.as_json(), allow_nan=False))
    assert (document["verifiers"]["tuned"]["eer"] is None) == (count < 3)
    assert "three writers" in result.notes[-1]
    assert steps == [(done + 1, count) for done in range(count)]


def test_svc2004_gives_the_known_rates(svc):
    verifiers = evaluate(svc).verifiers
    local, holistic, tuned = (each.overall.eer for each in verifiers.values())
    assert local == pytest.approx(0.22, abs=0.02)
    assert tuned < 0.03 < holistic < 0.15
    assert all(each.random.eer < each.overall.eer for each in verifiers.values())
    by_re = verifiers["local"].by_re
    assert by_re[Level.HIGH].eer_per_writer < by_re[Level.LOW].eer_per_writer
