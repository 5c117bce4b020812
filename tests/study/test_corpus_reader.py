from concurrent.futures import ThreadPoolExecutor

from sigcap.study.signers import Consent
from tests.study.collecting import (
    collect,
)


def test_publishing_needs_the_consent_of_target_and_forger(study):
    first, private, third = collect(study, 3)
    study.signers.set_consent(private, Consent(forged=True))
    published = study.corpus(published_only=True)
    assert list(published) == [first, third]
    assert {take.forger for take in published[first].forged_takes} == {third}


def test_a_corpus_can_be_read_from_threads(study):
    corpus = collect(study, 4) and study.corpus()
    with ThreadPoolExecutor(4) as pool:
        counts = list(pool.map(lambda code: len(corpus[code].forgeries), list(corpus) * 10))
    assert counts == [4, 4, 2, 0] * 10
