import json
from dataclasses import replace

import pytest
from scipy.stats import spearmanr

from sigcap import SigcapError
from sigcap.analysis.survey import survey
from sigcap.corpus import Corpus, Writer
from sigcap.engine.menagerie import Animal, Level
from sigcap.engine.norms import MEASURES, builtin_norms
from sigcap.engine.profile import profile_writer
from sigcap.synthetic import synthetic_corpus

PE, RE = MEASURES[:2]


@pytest.fixture(scope="module")
def writers():
    return list(synthetic_corpus(21, genuine=10, forgeries=10).values())


@pytest.fixture(scope="module")
def clustered(writers):
    return survey(Corpus.of("folder", writers), cluster=True, forgers=False)


def test_clustering_on_request_is_plain_ward(clustered):
    assert "21 writers of folder" in clustered.norms.origin
    for measure in (PE, RE):
        labels = dict(zip(clustered.profiles, clustered.clustering(measure).labels(3), strict=True))
        for number, names in enumerate(clustered.levels(measure).values()):
            assert {labels[name] for name in names} == {number}


def test_a_small_corpus_is_clustered_only_on_request(writers):
    corpus = Corpus.of("small", writers[:5])
    assert survey(corpus).norms == builtin_norms()
    assert survey(corpus, cluster=True).norms.name == "small"
    with pytest.raises(SigcapError, match="3 writers"):
        survey(Corpus.of("tiny", writers[:2]), cluster=True)


def test_what_is_missing_is_reported_and_nobody_is_dropped(writers):
    few = replace(writers[0], genuine_takes=writers[0].genuine_takes[:3])
    result = survey(Corpus.of("gaps", [few, replace(writers[1], forged_takes=()), Writer("none")]))
    printed = json.loads(json.dumps(result.as_json(), allow_nan=False))
    assert [len(writer["animals"]) for writer in printed["writers"]] == [0, 1, 0]
    assert printed["animals"]["dove"] == {"writers": 0, "share": 0}
    assert [note[:22] for note in result.notes[:2]] == [
        "2 of 3 writers: no cat",
        "1 of 3 writers: no Rel",
    ]
    assert printed["writers"][0]["personal_entropy"] > 0
    assert list(result.values(PE)) == [writers[1].id]
    assert result.clustering(PE) is None
    assert survey(Corpus.of("empty", [])).as_json()["writers"] == []


def test_a_folder_without_forgeries_keeps_the_built_in_re_boundaries(writers):
    result = survey(Corpus.of("genuine", [replace(each, forged_takes=()) for each in writers]))
    assert result.norms.re_boundaries(10) == builtin_norms().re_boundaries(10)
    assert result.norms.pe_boundaries(10) != builtin_norms().pe_boundaries(10)
    assert result.animals[Animal.LAMB] == []


def test_writers_with_five_forgeries_are_clustered_at_that_k(writers):
    cut = [replace(each, forged_takes=each.forged_takes[:6]) for each in writers]
    result = survey(Corpus.of("few", cut), cluster=True, forgers=False)
    assert result.norms.re_boundaries(5) == result.clustering(RE).boundaries
    assert result.norms.re_boundaries(10).low < result.norms.re_boundaries(5).low


def test_boundaries_for_five_cut_off_the_same_shares(writers, clustered):
    early = [profile_writer(w.genuine[:5], w.forgeries[:5], clustered.norms) for w in writers]
    for level, names in clustered.levels(RE).items():
        assert sum(profile.re_level is level for profile in early) == len(names)


def test_examples_and_correlations(clustered):
    for level in Level:
        assert set(clustered.examples(PE)[level]) <= set(clustered.levels(PE)[level])
    pe, complexity = (list(clustered.values(each).values()) for each in (PE, "complexity"))
    assert clustered.correlations[PE, "complexity"] == pytest.approx(spearmanr(pe, complexity)[0])


def test_real_signers_have_their_lambs(nfi):
    result = survey(nfi, forgers=False)
    assert 4 <= len(result.animals[Animal.LAMB]) <= 12
    assert sum(profile.unearned for profile in result.profiles.values()) <= 3
