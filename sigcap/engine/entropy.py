"""Personal Entropy, instability and Relative Entropy: what a writer model says of its hand."""

from collections.abc import Iterable

import numpy as np

from sigcap.engine.model import Pool, WriterModel
from sigcap.signature import Signature


class Hand:
    """A set of signatures with its fitted model, from which every measure follows."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.model = WriterModel.fit(pool)
        self._states, self._log_density = self.model.decode(pool, self.model.training_bands)

    @property
    def personal_entropy(self) -> float:
        density = np.exp2(self._log_density)
        totals = np.bincount(self._states, density)
        entropies = (
            np.log2(totals) - np.bincount(self._states, density * self._log_density) / totals
        )
        return float(entropies.mean() * (1 / self.pool.durations).mean())

    @property
    def instability(self) -> float:
        # Densities are in units of the pooled radius, which takes the size out already.
        by_state = np.bincount(self._states, self._log_density) / np.bincount(self._states)
        return -float(by_state.mean())

    def relative_entropy(self, other: "Hand") -> float:
        return (self._divergence_under(other.model) + other._divergence_under(self.model)) / 2

    def _divergence_under(self, model: WriterModel) -> float:
        """The mean over these signatures of ½ Σ (p - q) log2(p / q)."""
        logs = np.array((self._log_density, model.decode(self.pool)[1]))
        starts, lengths = self.pool.starts[:-1], self.pool.lengths
        logs -= np.maximum.reduceat(logs, starts, axis=1).repeat(lengths, axis=1)
        shares = np.exp2(logs)
        shares /= np.add.reduceat(shares, starts, axis=1).repeat(lengths, axis=1)
        # The logs lack their normalisers, which cancel because p - q sums to 0 in each signature.
        return (
            max(float(((shares[0] - shares[1]) * (logs[0] - logs[1])).sum()), 0.0) / 2 / len(starts)
        )


def personal_entropy(genuine: Iterable[Signature]) -> float:
    """Personal Entropy in bits a second. High means a short signature that is hard to recognise.

    The densities of each state's points are normalised to sum to 1. PE is the mean over states
    of that distribution's entropy, over each signature's duration, averaged over signatures.
    """
    return _genuine_hand(genuine).personal_entropy


def instability(genuine: Iterable[Signature]) -> float:
    """The hand's scatter relative to the signature's size, in bits. Higher is worse.

    It falls as signatures are added, so compare writers on equal numbers of them.
    """
    return _genuine_hand(genuine).instability


def relative_entropy(genuine: Iterable[Signature], forgeries: Iterable[Signature]) -> float:
    """The symmetric Kullback-Leibler divergence of the two sets' models, in bits.

    Low means easy to forge. It grows as the sets shrink, so give equal numbers of each.
    """
    hand = _genuine_hand(genuine)
    target_s = float(np.median(hand.pool.durations))
    return hand.relative_entropy(Hand(Pool.of_usable(forgeries, "forgeries", target_s)))


def _genuine_hand(genuine: Iterable[Signature]) -> Hand:
    return Hand(Pool.of_usable(genuine, "genuine signatures"))
