"""A whole synthetic database, organised like MCYT."""

from functools import lru_cache, partial

import numpy as np

from sigcap.capture.samples import Source
from sigcap.corpus import Corpus, ForgeryKind, Take, Writer
from sigcap.synthetic.signer import SyntheticSigner

DEVICE_NAME = "Synthetic pen"
_FORGERIES_PER_SET = 5


def synthetic_corpus(
    writers: int, seed: int = 0, *, genuine: int = 25, forgeries: int = 25
) -> Corpus:
    """Make a corpus of synthetic writers who forge one another.

    As in MCYT, each writer is forged in sets of five by the writers who follow. The first writers
    forge the last, so only a lone writer has no forgeries. Signatures are generated on access.

    Parameters
    ----------
    writers : int
        How many writers. Their ids are W001, W002 and so on.
    seed : int
        The same seed gives the same corpus.
    genuine, forgeries : int
        How many genuine signatures and forgeries each writer has.

    Returns
    -------
    Corpus

    Examples
    --------
    >>> from sigcap.synthetic import synthetic_corpus
    >>> corpus = synthetic_corpus(3, genuine=5, forgeries=10)
    >>> list(corpus)
    ['W001', 'W002', 'W003']
    >>> len(corpus["W001"].genuine), len(corpus["W001"].forgeries)
    (5, 10)
    """
    people = synthetic_people(writers, seed)
    ids = list(people)
    synthetic_take = partial(Take, session=1, device=DEVICE_NAME, source=Source.SYNTHETIC.value)

    def make_writer(writer_id: str) -> Writer:
        target, _ = people[writer_id]
        genuine_takes = (
            synthetic_take(f"{writer_id}-g{take + 1}", signature)
            for take, signature in enumerate(target.sign(genuine))
        )
        index = ids.index(writer_id)
        followers = ids[index + 1 :] + ids[:index]
        forged = []
        for take in range(forgeries if followers else 0):
            forger_id = followers[take // _FORGERIES_PER_SET % len(followers)]
            forger, skill = people[forger_id]
            signature = forger.imitation(target, skill, take).signature()
            name = f"{writer_id}-f{take + 1}"
            forged.append(
                synthetic_take(name, signature, forger=forger_id, kind=ForgeryKind.SYNTHETIC)
            )
        return Writer(writer_id, tuple(genuine_takes), tuple(forged))

    return Corpus("Synthetic signers", ids, lru_cache(maxsize=64)(make_writer))


def synthetic_people(count: int, seed: int = 0) -> dict[str, tuple[SyntheticSigner, float]]:
    """The people behind `synthetic_corpus`, with their true skill as forgers.

    Parameters
    ----------
    count : int
        How many people.
    seed : int
        The seed of the corpus.

    Returns
    -------
    dict of str to (SyntheticSigner, float)
        By writer id, the signer and their skill, which is uniform between 0.1 and 0.9.

    Examples
    --------
    >>> from sigcap.synthetic import synthetic_people
    >>> signer, skill = synthetic_people(3)["W002"]
    >>> signer, round(skill, 2)
    (SyntheticSigner(2), 0.32)
    """
    skills = np.random.default_rng(seed).uniform(0.1, 0.9, count)
    return {
        f"W{number:03}": (SyntheticSigner(seed * 1_000_000 + number), float(skill))
        for number, skill in enumerate(skills, 1)
    }
