from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr

from sigcap.analysis.forgers import ForgeryTrial, rank_forgers, trials_of
from sigcap.analysis.survey import survey
from sigcap.corpus import Corpus, ForgeryKind, Take, Writer
from sigcap.engine.writer_sets import WriterSets
from sigcap.signature import Signature
from sigcap.synthetic import SyntheticSigner, synthetic_corpus, synthetic_people
from tests.analysis.ranking import ranking_repeats


def ring(skills, targets_each=5, noise=0.1):
    """Each forger attacks their predecessors, whose RE differs far more than the forgers do."""
    rng = np.random.default_rng(0)
    ease = rng.lognormal(0, 0.6, len(skills))
    return [
        ForgeryTrial(
            f"T{target}", f"F{forger}", None, *ease[target] / skill * rng.lognormal(0, noise, 2)
        )
        for forger, skill in enumerate(skills)
        for target in (forger - np.arange(1, targets_each + 1)) % len(skills)
    ]


def test_synthetic_forgers_come_out_in_the_order_of_their_skill():
    forgers, people = survey(synthetic_corpus(14, genuine=5)).forgers, synthetic_people(14, 0)
    truth = [people[each.id][1] for each in forgers]
    assert spearmanr(truth, [each.skill for each in forgers]).statistic > 0.9
    assert spearmanr(truth, [each.re_skill for each in forgers]).statistic > 0.8
    assert spearmanr(truth, [each.tuned_skill for each in forgers]).statistic > 0.9
    assert all(people[each.id][1] > np.median(truth) for each in forgers if each.wolf)


def test_a_forger_among_strong_rivals_is_not_marked_down():
    skills = np.linspace(0.6, 1.6, 15)
    ranked = [int(each.id[1:]) for each in rank_forgers(ring(skills, noise=0))]
    assert spearmanr(ranked, range(15)).statistic < -0.95


def test_skill_rests_on_both_measures():
    measured = {"both": (1, 1), "by score": (2, 1), "by RE": (1, 2), "neither": (2, 2)}
    ranks = rank_forgers([ForgeryTrial("T", name, None, *each) for name, each in measured.items()])
    assert [each.id for each in ranks] == list(measured)
    assert ranks[1].re_skill < 1 < ranks[1].skill < ranks[1].tuned_skill


def test_haste_counts_against_a_forger_as_slowness_does():
    signer = SyntheticSigner(3, duration=2)
    attempts = signer.sign(3, start=10)
    forged = [
        Take("", Signature.from_points(each.t * factor, each.x, each.y, each.pressure), forger=name)
        for name, factor in {"hasty": 0.6, "even": 1, "slow": 1 / 0.6}.items()
        for each in attempts
    ]
    writer = Writer("T", tuple(Take("", each) for each in signer.sign(3)), tuple(forged))
    trials = trials_of(writer, WriterSets(writer.genuine, writer.forgeries))
    assert [each.pace for each in trials] == pytest.approx([1 / 0.6, 1, 1 / 0.6], rel=0.1)
    by_pace_alone = [replace(each, relative_entropy=1, tuned_score=1) for each in trials]
    assert rank_forgers(by_pace_alone)[0].id == "even"


def test_the_ranking_repeats_between_halves_of_the_targets_on_nfi(nfi):
    repeats = ranking_repeats(nfi, splits=20)
    assert repeats["skill", "skill"] > 0.7
    assert repeats["skill", "tuned_skill"] > repeats["tuned_skill", "tuned_skill"]


def test_wolves_are_those_who_stand_out():
    ranks = rank_forgers(ring([1, 1, 2, 1, 1, 0.5, 1, 2, 1, 0.5, 1, 1]))
    assert {each.id for each in ranks if each.wolf} == {"F2", "F7"}


def test_there_are_no_wolves_without_evidence():
    equals, two_targets = ring([1] * 10, noise=0.3), ring([1, 1, 2, 1, 0.5, 1], targets_each=2)
    alone = ring([1, 1, 2, 1, 0.5, 1], targets_each=1)
    for trials in (equals, two_targets, alone, ring([1, 2, 1, 0.5], targets_each=3)):
        ranks = rank_forgers(trials)
        assert ranks
        assert not any(each.wolf for each in ranks)


def test_kinds_are_ranked_even_from_few_attempts_by_unnamed_forgers():
    skills = {ForgeryKind.STILL: 0.1, ForgeryKind.TRACED: 0.95, ForgeryKind.REPLAY: 0.5}

    def writer(seed):
        signer = SyntheticSigner(seed, duration=2)
        forged = (
            Take("", signature, kind=kind)
            for number, (kind, skill) in enumerate(skills.items())
            for signature in SyntheticSigner(50 + number).forge(signer, skill, 3)
        )
        return Writer(str(seed), tuple(Take("", each) for each in signer.sign(4)), tuple(forged))

    result = survey(Corpus.of("kinds", map(writer, range(6))))
    assert [each.id for each in result.kinds] == ["traced", "replay", "still"]
    assert result.forgers == []
