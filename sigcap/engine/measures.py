"""The five measures of a writer's signatures.

Personal Entropy, instability and Relative Entropy come from the writer model, through `FittedSet`.
Complexity and variability come from the trace. The functions measure all the signatures that they
are given; `writer_sets` chooses K of them, as the app does.
"""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from sigcap.arguments import checks_arguments
from sigcap.engine import kernels
from sigcap.engine.dtw import Series, mutual_distances
from sigcap.engine.model import PooledPoints, WriterModel
from sigcap.engine.usable import (
    centred_points,
    kept_points,
    radius_of,
)
from sigcap.errors import SigcapError
from sigcap.signature import Signature

_JITTER_RADII = 0.02  # Complexity ignores smaller wiggles.
_CUSP_RAD = math.radians(120)
_QUARTER_TURN_RAD = math.radians(90)


@checks_arguments
def personal_entropy(genuine: Iterable[Signature]) -> float:
    """Personal Entropy (PE). High means a short signature that is hard to recognise.

    A writer model of N states is fitted, and Viterbi assigns each point z to a state. Over the
    points S_i of state i, pooled from all K signatures, the densities p(z) are normalised to sum
    to 1. With T_k the duration of signature k::

        H_i = -Σ_(z in S_i) p(z) log2 p(z)
        PE  = (1 / K) Σ_k Σ_i H_i / (N T_k)

    Parameters
    ----------
    genuine : iterable of Signature
        One writer's signatures. Dots, lines, fragments and copies are left out.

    Returns
    -------
    float
        Bits a second. The built-in norms call it low under 2.8 and high from 5.4.

    Raises
    ------
    SigcapError
        If no signature is usable.

    References
    ----------
    Garcia-Salicetti, Houmani and Dorizzi (2008), "A Client-Entropy Measure for On-line
    Signatures", doi:10.1109/BSYM.2008.4655527.

    Houmani and Garcia-Salicetti (2016), "On Hunting Animals of the Biometric Menagerie for Online
    Signature", doi:10.1371/journal.pone.0151691, equations 3 to 5.

    Examples
    --------
    >>> import sigcap
    >>> from sigcap.synthetic import SyntheticSigner
    >>> round(sigcap.personal_entropy(SyntheticSigner(2, duration=3).sign(10)), 1)
    2.2
    """
    return _fit_genuine(genuine).personal_entropy


@checks_arguments
def instability(genuine: Iterable[Signature]) -> float:
    """How much a writer's signatures scatter, relative to their size. Higher is worse.

    This is sigcap's own measure. With b_i(z) the density of point z in its Viterbi state i, and
    S_i the points of that state::

        instability = mean_i mean_(z in S_i) -log2 b_i(z) - log2(var x + var y)

    Parameters
    ----------
    genuine : iterable of Signature
        One writer's signatures. Dots, lines, fragments and copies are left out.

    Returns
    -------
    float
        Bits, usually negative. It falls as signatures are added, so compare writers on equal
        numbers of them.

    Raises
    ------
    SigcapError
        If no signature is usable.

    Examples
    --------
    >>> import sigcap
    >>> from sigcap.synthetic import SyntheticSigner
    >>> genuine = SyntheticSigner(2, duration=3).sign(10)
    >>> round(sigcap.instability(genuine[:5]), 1), round(sigcap.instability(genuine), 1)
    (-2.7, -3.5)
    """
    return _fit_genuine(genuine).instability


@checks_arguments
def relative_entropy(genuine: Iterable[Signature], forgeries: Iterable[Signature]) -> float:
    """Relative Entropy (RE) between genuine signatures and forgeries. Low means easy to forge.

    A writer model is fitted to each set. For one signature, p(z) and q(z) are its points' densities
    in their Viterbi states under the two models, each normalised to sum to 1 over that signature.
    D is their symmetric Kullback-Leibler divergence::

        D  = ½ Σ_z (p(z) - q(z)) log2(p(z) / q(z))
        RE = ½ (mean of D over the genuine signatures + mean of D over the forgeries)

    Parameters
    ----------
    genuine, forgeries : iterable of Signature
        In the same units. Dots, lines, fragments and copies are left out. RE grows as the sets
        shrink, so give equal numbers of each.

    Returns
    -------
    float
        Bits, 0 or more. What is low depends on how the forgers were prepared: for 10 a side, under
        1.2 if they watched a replay, and under 2.5 if they saw a still image.

    Raises
    ------
    SigcapError
        If either set has no usable signature.

    References
    ----------
    Houmani and Garcia-Salicetti (2016), "On Hunting Animals of the Biometric Menagerie for Online
    Signature", doi:10.1371/journal.pone.0151691, equations 6 to 10.

    Examples
    --------
    >>> import sigcap
    >>> from sigcap.synthetic import SyntheticSigner
    >>> writer = SyntheticSigner(2, duration=3)
    >>> forgeries = SyntheticSigner(3).forge(writer, skill=0.7, count=10)
    >>> round(sigcap.relative_entropy(writer.sign(10), forgeries), 1)
    1.1
    """
    fitted = _fit_genuine(genuine)
    genuine_duration_s = float(np.median(fitted.pooled.durations))
    forged = PooledPoints.of_usable(forgeries, "forgeries", genuine_duration_s)
    return fitted.relative_entropy(FittedSet(forged))


def complexity(genuine: Sequence[Signature]) -> float:
    """The Euclidean norm of the five ShapeCounts, averaged over the signatures."""
    if not genuine:
        raise SigcapError("Complexity needs at least one signature.")
    return fmean(math.hypot(*shape_counts(signature)) for signature in genuine)


def variability(genuine: Sequence[Signature]) -> float:
    """The mean DTW distance between two of the signatures, over their mean radius."""
    points = [centred_points(signature) for signature in genuine]
    if len(points) < 2 or not (radius := fmean(map(radius_of, points))):
        raise SigcapError("Variability needs at least two signatures that are more than dots.")
    distances = mutual_distances([Series(xy.T / radius) for xy in points])
    return float(distances.sum()) / (len(points) * (len(points) - 1))


class FittedSet:
    """A set of signatures with its writer model, and each point's Viterbi state and density."""

    def __init__(self, pooled: PooledPoints) -> None:
        self.pooled = pooled
        self.model = WriterModel.fit(pooled)
        self._states, self._log_density = self.model.decode(pooled, self.model.training_bands)

    @property
    def personal_entropy(self) -> float:
        # With p = density / total in each state, -Σ p log2 p = log2 total - Σ p log2 density.
        density = np.exp2(self._log_density)
        totals = np.bincount(self._states, density)
        entropies = (
            np.log2(totals) - np.bincount(self._states, density * self._log_density) / totals
        )
        return float(entropies.mean() * (1 / self.pooled.durations).mean())

    @property
    def instability(self) -> float:
        # Positions are in units of the pooled radius, so the size is already divided out.
        by_state = np.bincount(self._states, self._log_density) / np.bincount(self._states)
        return -float(by_state.mean())

    def relative_entropy(self, other: "FittedSet") -> float:
        return (self._divergence_under(other.model) + other._divergence_under(self.model)) / 2

    def _divergence_under(self, model: WriterModel) -> float:
        """The mean over these signatures of ½ Σ (p - q) log2(p / q), with q from `model`."""
        logs = np.array((self._log_density, model.decode(self.pooled)[1]))
        starts, lengths = self.pooled.starts[:-1], self.pooled.lengths
        logs -= np.maximum.reduceat(logs, starts, axis=1).repeat(lengths, axis=1)
        shares = np.exp2(logs)
        shares /= np.add.reduceat(shares, starts, axis=1).repeat(lengths, axis=1)
        # The logs lack their normalisers, which cancel because p - q sums to 0 in each signature.
        total = float(((shares[0] - shares[1]) * (logs[0] - logs[1])).sum())
        return max(total, 0.0) / 2 / len(starts)


class ShapeCounts(NamedTuple):
    """The five parts of one signature's complexity."""

    extrema_of_y: int
    cusps: int
    crossings: int
    length: float  # Of the ink, in radii.
    changes_of_direction: float  # The total turning, in quarter turns.


def shape_counts(signature: Signature) -> ShapeCounts:
    """Count on the ink alone, simplified by Douglas-Peucker so that jitter adds nothing."""
    points = centred_points(signature)
    x, y = points / (radius_of(points) or 1.0)
    contact = signature.contact[kept_points(signature)]
    step_is_inked = contact[:-1] & contact[1:]
    corner = np.ones(len(x), bool)
    corner[1:-1] = step_is_inked[:-1] != step_is_inked[1:]
    kernels.shape.mark_corners(x, y, _JITTER_RADII, corner)

    x, y, inked = x[corner], y[corner], step_is_inked[corner[:-1]]
    steps = x[1:] - x[:-1] + 1j * (y[1:] - y[:-1])
    turns = np.abs(np.angle(steps[1:] * steps[:-1].conj()))[inked[1:] & inked[:-1]]
    # A level step neither rises nor falls; a lift of the pen ends the run.
    rises = (steps.imag * inked)[~inked | (np.abs(steps.imag) > _JITTER_RADII)]
    return ShapeCounts(
        extrema_of_y=int(np.count_nonzero(rises[1:] * rises[:-1] < 0)),
        cusps=int(np.count_nonzero(turns > _CUSP_RAD)),
        crossings=kernels.shape.count_crossings(x, y, inked),
        length=float(np.abs(steps[inked]).sum()),
        changes_of_direction=float(turns.sum()) / _QUARTER_TURN_RAD,
    )


def _fit_genuine(genuine: Iterable[Signature]) -> FittedSet:
    return FittedSet(PooledPoints.of_usable(genuine, "genuine signatures"))
