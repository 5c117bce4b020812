"""The writer model: a left-to-right hidden Markov model of where the pen is."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Self

import numpy as np

from sigcap.arrays import Floats, Ints
from sigcap.engine import kernels
from sigcap.engine.usable import centred_points, points_and_flaws, radius_of
from sigcap.errors import SigcapError
from sigcap.signature import RATE_HZ, Signature

if TYPE_CHECKING:
    from sigcap.engine.hmmlearn_model import LeftToRightHMM

POINTS_PER_STATE = 120
ITERATIONS = 20
TOLERANCE = 1e-3  # Bits a point.


@dataclass(frozen=True, eq=False)
class PooledPoints:
    """Several signatures' centred points end to end; signature k begins at `starts[k]`."""

    points: Floats
    starts: Ints

    @classmethod
    def of_points(cls, points: Sequence[Floats]) -> Self:
        starts = np.array([0, *accumulate(each.shape[1] for each in points)], np.int64)
        return cls(np.concatenate(points, axis=1), starts)

    @classmethod
    def of_usable(
        cls, signatures: Iterable[Signature], what: str = "signatures", target_s: float = math.inf
    ) -> Self:
        """Leaves out degenerate signatures, and refuses a set that has no others."""
        signatures = list(signatures)
        if not signatures:
            raise SigcapError(f"No {what} were given: a writer model needs at least one.")
        points, found = points_and_flaws(signatures, target_s)
        if all(found):
            reasons = " or ".join(dict.fromkeys(flaw.description for flaw in found if flaw))
            raise SigcapError(f"None of the {what} can be modelled: each is {reasons}.")
        return cls.of_points([xy for xy, flaw in zip(points, found, strict=True) if not flaw])

    @cached_property
    def lengths(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]

    @property
    def durations(self) -> Floats:
        return (self.lengths - 1) / RATE_HZ

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __hash__(self) -> int:
        return hash(self.starts.tobytes())

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, PooledPoints)
            and np.array_equal(self.starts, other.starts)
            and np.array_equal(self.points, other.points)
        )


@dataclass(frozen=True, eq=False)
class WriterModel:
    """States in a row, each a mixture of four diagonal Gaussians over centred (x, y).

    A path starts in the first state, skips none and ends in the last; a signature with fewer
    points than states gets as far as it can. `components[state, Gaussian]` is (weight, mean x,
    mean y, variance x, variance y) in units of `radius`, the training points' RMS radius.
    `advance[state]` is the chance of moving on at each point.
    """

    components: Floats
    advance: Floats
    radius: float
    training_bands: Ints  # Where in the trellis each training signature's posterior lies.

    @classmethod
    def fit(
        cls, pool: PooledPoints, iterations: int = ITERATIONS, tolerance: float = TOLERANCE
    ) -> Self:
        total = pool.points.shape[1]
        states = max(1, min(total // POINTS_PER_STATE, int(pool.lengths.min())))
        radius = radius_of(pool.points)
        padded = np.zeros((2, total + kernels.posterior.LANES))
        np.divide(pool.points, radius, out=padded[:, :total])
        components, advance, bands = kernels.hmm.fit(
            padded[0], padded[1], pool.starts, states, int(iterations), float(tolerance)
        )
        return cls(components, advance, radius, bands)

    @property
    def states(self) -> int:
        return len(self.advance)

    def decode(self, pool: PooledPoints, bands: Ints | None = None) -> tuple[Ints, Floats]:
        """Each point's Viterbi state, and its log2 density there in units of `radius`.

        The whole trellis is searched, unless the training pool comes with its `bands`.
        """
        if bands is None:
            bands = np.full((len(pool), self.states, 2), (0, pool.starts[-1]), np.int64)
        x, y = pool.points / self.radius
        return kernels.viterbi.decode(self._gaussians, self.advance, x, y, pool.starts, bands)

    def viterbi(self, signature: Signature) -> Ints:
        """The most likely state of each kept point."""
        return self.decode(PooledPoints.of_points([centred_points(signature)]))[0]

    def log_likelihood(self, signature: Signature) -> float:
        """The natural log of the signature's density, in its own units, over all paths."""
        points = centred_points(signature)
        in_radii = _sweep(*self._trellis(points))[-1, -1]
        return float(in_radii - 2 * points.shape[1] * math.log(self.radius))

    def posteriors(self, signature: Signature) -> Floats:
        """The probability of each state at each kept point, shape (points, states)."""
        points = centred_points(signature)
        density, stay, enter = self._trellis(points)
        joint = _sweep(density, stay, enter) - density
        joint += _sweep(density[::-1, ::-1], stay[::-1], enter[::-1])[::-1, ::-1]
        posteriors = np.zeros((points.shape[1], self.states))
        for state, row in enumerate(joint):
            posteriors[state : state + len(row), state] = np.exp(row - joint[-1, -1])
        posteriors /= posteriors.sum(axis=1, keepdims=True)
        return posteriors

    def to_hmmlearn(self) -> "LeftToRightHMM":
        """The same model as an hmmlearn GMMHMM over centred (x, y) in the signatures' units."""
        try:
            from sigcap.engine.hmmlearn_model import export
        except ModuleNotFoundError as error:
            raise SigcapError("to_hmmlearn() needs hmmlearn: pip install hmmlearn.") from error
        return export(self.components, self.advance, self.radius)

    @cached_property
    def _gaussians(self) -> Floats:
        return kernels.hmm.as_gaussians(self.components)

    def _trellis(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """Natural logs of the density by [state, wait], of staying, and of moving on."""
        x, y = points / self.radius
        states = min(self.states, len(x))
        density = np.empty((states, len(x) - states + 1))
        for state, row in enumerate(density):
            run = slice(state, state + len(row))
            kernels.mixture.log_densities(self._gaussians, state, x[run], y[run], row)
        density *= math.log(2)
        return density, np.log1p(-self.advance[:states]), np.log(self.advance[: states - 1])


def fit_writer_model(
    signatures: Iterable[Signature], iterations: int = ITERATIONS, tolerance: float = TOLERANCE
) -> WriterModel:
    """Fit one writer's model by Baum-Welch, from a deterministic start.

    There is a state for every 120 points. Fitting stops once an iteration gains less than
    `tolerance` bits a point; 0 runs every iteration. Degenerate signatures are left out.
    """
    if iterations < 0 or not tolerance >= 0:
        raise SigcapError(
            f"iterations and tolerance must be 0 or more, not {iterations} and {tolerance}."
        )
    return WriterModel.fit(PooledPoints.of_usable(signatures), iterations, tolerance)


def _sweep(density: Floats, stay: Floats, enter: Floats) -> Floats:
    """The log probability of all paths from the first cell to each cell, with no pruning."""
    reached = np.empty(density.shape)
    entering = np.full(density.shape[1], -np.inf)
    entering[0] = 0.0
    for state, row in enumerate(density):
        if state:
            entering = reached[state - 1] + enter[state - 1]
        through = np.cumsum(row + stay[state])
        reached[state] = through + np.logaddexp.accumulate(entering + row - through)
    return reached
