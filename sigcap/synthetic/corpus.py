"""A whole synthetic database, collected as MCYT was."""

from functools import lru_cache

import numpy as np

from sigcap.capture.samples import Source
from sigcap.corpus import Corpus, ForgeryKind, Take, Writer
from sigcap.synthetic.signer import SyntheticSigner

DEVICE_NAME = "Synthetic pen"
_SET = 5


def synthetic_people(count: int, seed: int = 0) -> dict[str, tuple[SyntheticSigner, float]]:
    """The people of `synthetic_corpus` by id, each with their skill as a forger."""
    skills = np.random.default_rng(seed).uniform(0.1, 0.9, count)
    return {
        f"W{number:03}": (SyntheticSigner(seed * 1_000_000 + number), float(skill))
        for number, skill in enumerate(skills, 1)
    }


def synthetic_corpus(
    writers: int, seed: int = 0, *, genuine: int = 25, forgeries: int = 25
) -> Corpus:
    """Writers W001, W002, ..., each forged in sets of five by those who follow them.

    The first writers forge the last, so nobody lacks forgeries unless they are alone.
    """
    people = synthetic_people(writers, seed)
    ids = list(people)
    origin = {"device": DEVICE_NAME, "source": Source.SYNTHETIC.value}

    def fetch(writer_id: str) -> Writer:
        target, _ = people[writer_id]
        own = (
            Take(f"{writer_id}-g{take + 1}", signature, 1, None, None, **origin)
            for take, signature in enumerate(target.sign(genuine))
        )
        at = ids.index(writer_id)
        followers = ids[at + 1 :] + ids[:at]
        forged = []
        for take in range(forgeries if followers else 0):
            forger_id = followers[take // _SET % len(followers)]
            forger, skill = people[forger_id]
            signature = forger.imitation(target, skill, take).signature()
            name = f"{writer_id}-f{take + 1}"
            forged.append(Take(name, signature, 1, forger_id, ForgeryKind.SYNTHETIC, **origin))
        return Writer(writer_id, tuple(own), tuple(forged))

    return Corpus("Synthetic signers", ids, lru_cache(maxsize=64)(fetch))
